package score

// ScriptKind tells a script that scores from one that decides.
type ScriptKind string

// A script with `decide` is a policy.
const (
	KindAlgorithm ScriptKind = "algorithm"
	KindPolicy    ScriptKind = "policy"
)

// Declaration is what a script's table says about it, apart from its functions.
type Declaration struct {
	Name        string     `json:"name"`
	Kind        ScriptKind `json:"kind"`
	Description string     `json:"description"`

	// Of an algorithm.
	Selector string   `json:"should_run_for"`
	Weight   float64  `json:"weight"`
	Sources  []string `json:"sources"`
	Lists    []string `json:"lists"`
	Links    bool     `json:"links"`
	Counts   []string `json:"counts,omitempty"` // paths of fields, as in "contact.email"

	// Of a policy.
	Algorithms       []string `json:"algorithms,omitempty"` // those that it runs; none stands for all that are live
	Optional         []string `json:"optional,omitempty"`   // those that may fail without forcing a review
	RecheckAfterDays int      `json:"recheck_after_days,omitzero"`
	SecondPerson     bool     `json:"second_person,omitzero"` // it takes two analysts to resolve a case
}

// IsPolicy reports whether the script decides.
func (d *Declaration) IsPolicy() bool { return d.Kind == KindPolicy }

// CallsOut reports whether a run may wait on a source.
func (d Declaration) CallsOut() bool { return len(d.Sources) > 0 }

// ReadsHistory reports whether a run may ask about other stored companies.
func (d Declaration) ReadsHistory() bool { return d.Links || len(d.Counts) > 0 }
