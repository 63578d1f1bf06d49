package files

import (
	"slices"
	"strconv"
	"time"

	"github.com/assay-engine/assay/engine/score"
)

// Results is the columns in which a table gives what was decided, and what each algorithm found.
type Results struct {
	Algorithms []string
	Decisions  bool // a policy decides, so its decision and each algorithm's points are shown
}

// Columns names them.
func (r Results) Columns() (names []string) {
	if r.Decisions {
		names = append(names, "policy", "decision", "decision_reason")
	}
	for _, algorithm := range r.Algorithms {
		if names = append(names, algorithm+"_result", algorithm+"_reason"); r.Decisions {
			names = append(names, algorithm+"_points")
		}
	}
	return names
}

// Cells fills them.
func (r Results) Cells(e *score.Evaluation) (cells []Cell) {
	if r.Decisions {
		cells = Texts(e.Policy, string(e.Decision), e.DecisionReason)
	}
	for _, algorithm := range r.Algorithms {
		var result, reason, points Cell
		if run := e.Run(algorithm); run != nil {
			result.Text, reason.Text, points = run.Verdict(), run.Explanation(), Cell{run.PointsText(), run.Points != nil}
		}
		if cells = append(cells, result, reason); r.Decisions {
			cells = append(cells, points)
		}
	}
	return cells
}

// WholeColumns are those of a table that has nothing but evaluations.
func (r Results) WholeColumns() []string {
	return append([]string{
		"id", "name", "national_id", "country", "status", "created_at", "trust_score", "positive_score",
		"negative_score", "complete",
	}, r.Columns()...)
}

// WholeCells fills them.
func (r Results) WholeCells(e *score.Evaluation, company score.Subject) []Cell {
	return slices.Concat(
		Texts(e.ID, company.Name, company.NationalID, company.Country, string(e.Status), e.CreatedAt.Format(time.RFC3339)),
		[]Cell{Number(e.TrustScore), Number(e.PositiveScore), Number(e.NegativeScore)},
		Texts(strconv.FormatBool(e.Complete)),
		r.Cells(e),
	)
}
