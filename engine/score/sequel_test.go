package score

import "testing"

func TestWhatSetsARecheckAside(t *testing.T) {
	source, outage := []Call{{Request: Request{Kind: Get}}}, []Call{{Request: Request{Kind: Get}, Error: "503"}}
	runs := map[string]Run{
		"positive":                   {Status: Processed, Result: Positive},
		"inconclusive":               {Status: Processed, Result: Inconclusive, Calls: []Call{{Request: Request{Kind: Owners}}}},
		"inconclusive on an answer":  {Status: Processed, Result: Inconclusive, Calls: source},
		"inconclusive for an outage": {Status: Processed, Result: Inconclusive, Calls: outage},
		"failed":                     {Status: Failed, Error: &Diagnostic{}},
		"failed on an answer":        {Status: Failed, Error: &Diagnostic{}, Calls: source},
		"stopped by the clock":       {Status: Failed, Error: &Diagnostic{Limit: ClockLimit}},
		"timed out":                  {Status: TimedOut},
	}
	for _, test := range []struct {
		before, after string
		setAside      bool
	}{
		{"failed", "positive", false},
		{"positive", "inconclusive", false},
		{"positive", "inconclusive on an answer", true},
		{"absent", "inconclusive on an answer", false},
		{"inconclusive for an outage", "inconclusive for an outage", true},
		{"positive", "failed", true},
		{"absent", "failed", false},
		{"absent", "failed on an answer", true},
		{"failed on an answer", "failed on an answer", false},
		{"failed", "stopped by the clock", true},
		{"timed out", "timed out", true},
	} {
		previous, next := new(Evaluation), &Evaluation{Status: Processed, Runs: []Run{runs[test.after]}}
		if run, ran := runs[test.before]; ran {
			previous.Runs = []Run{run}
		}
		next.Follow(previous, CauseRecheck)
		if next.CompareWithPrevious(); next.SetAside != test.setAside {
			t.Errorf("%s, and then %s: got %v", test.before, test.after, next.SetAside)
		}
	}
}
