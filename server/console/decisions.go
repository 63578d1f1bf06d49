package console

import "github.com/assay-engine/assay/engine/score"

// The look of each decision: a class of the style sheet, and an icon.
var (
	decisionTones = map[score.Decision]string{score.Approve: "good", score.Review: "warn", score.Decline: "bad"}
	decisionIcons = map[score.Decision]string{
		score.Approve: "positive", score.Review: "inconclusive", score.Decline: "negative",
	}
)

func decisionTone(decision score.Decision) string { return decisionTones[decision] }
func decisionIcon(decision score.Decision) string { return decisionIcons[decision] }
