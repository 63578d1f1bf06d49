package labels

// Counts sets what was flagged against how it turned out.
type Counts struct {
	Caught      int `json:"caught"`       // bad, and flagged
	Missed      int `json:"missed"`       // bad, and not flagged
	FalseAlarms int `json:"false_alarms"` // good, and flagged
	Passed      int `json:"passed"`       // good, and not flagged
}

// Add counts some companies that fared alike.
func (c *Counts) Add(outcome Outcome, flagged bool, companies int) {
	switch {
	case outcome == Bad && flagged:
		c.Caught += companies
	case outcome == Bad:
		c.Missed += companies
	case flagged:
		c.FalseAlarms += companies
	default:
		c.Passed += companies
	}
}

// Bad is the companies that there were to catch.
func (c Counts) Bad() int { return c.Caught + c.Missed }

// Good is those that there were to pass.
func (c Counts) Good() int { return c.FalseAlarms + c.Passed }

// Flagged is those of either kind that did not pass.
func (c Counts) Flagged() int { return c.Caught + c.FalseAlarms }
