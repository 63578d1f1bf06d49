package score

// Declaration is what an algorithm's table says about it, apart from its two functions.
type Declaration struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Selector    string   `json:"should_run_for"`
	Weight      float64  `json:"weight"`
	Sources     []string `json:"sources"`
	Lists       []string `json:"lists"`
	Links       bool     `json:"links"`
}

// CallsOut reports whether a run may wait on something outside its process.
func (d Declaration) CallsOut() bool { return len(d.Sources) > 0 || d.Links }
