package history

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/record"
)

// CompanyChanges is all that differs between two evaluations of a company.
type CompanyChanges struct {
	From       CompanyScore  `json:"from"`
	To         CompanyScore  `json:"to"`
	Company    []ValueChange `json:"company"`
	Algorithms []RunChange   `json:"algorithms"` // the largest effect first
}

// RunChange is what differs in one algorithm's part. From or To is nil where the algorithm did not run.
type RunChange struct {
	Name    string         `json:"algorithm_name"`
	Effect  float64        `json:"effect"` // on the trust score: above 0 is better
	From    *RunSummary    `json:"from"`
	To      *RunSummary    `json:"to"`
	Lists   []ListChange   `json:"lists"`
	Answers []AnswerChange `json:"answers"`
	Context []ValueChange  `json:"context"`
}

// RunSummary is a run without its data.
type RunSummary struct {
	Version int          `json:"algorithm_version"`
	Weight  float64      `json:"weight"`
	Status  score.Status `json:"status"`
	Result  score.Result `json:"resulting_score"`
	Trust   float64      `json:"trust"`  // what the run adds to the trust score
	Reason  string       `json:"reason"` // or the error of a run that failed
}

// ListChange is a list of which two runs had different versions; 0 stands for none.
type ListChange struct {
	Name string `json:"name"`
	From int    `json:"from"`
	To   int    `json:"to"`
}

// AnswerChange is a question that was answered differently, or that only one of two runs asked.
// Its paths begin with "answer" or "error".
type AnswerChange struct {
	Request score.Request `json:"request"`
	Changes []ValueChange `json:"changes"`
}

// Between compares two finished evaluations of a company, given by id. Without to it takes the current one under
// a policy, and without from the one that would be current in its place but for to and those after it.
func (h *History) Between(
	ctx context.Context, company score.CompanyKey, policy, from, to string,
) (*CompanyChanges, error) {
	later, err := h.pick(ctx, company, "to", to,
		func() (*record.Record, error) { return h.currentAt(ctx, company, policy, time.Time{}) })
	if err != nil {
		return nil, err
	}
	earlier, err := h.pick(ctx, company, "from", from, func() (*record.Record, error) {
		filter := Filter{Company: new(record.RefOf(company)), Policy: later.Policy}
		return h.Foremost(ctx, filter, func(found record.Record) bool {
			return bytes.Compare(found.Precedence(), later.precedence) < 0
		})
	})
	if err != nil {
		return nil, err
	}
	return &CompanyChanges{
		From: *scoreOf(company, earlier.Summary), To: *scoreOf(company, later.Summary),
		Company:    changedValues("", earlier.Company, later.Company),
		Algorithms: changedRuns(earlier.Evaluation, later.Evaluation),
	}, nil
}

type picked struct {
	record.Summary
	precedence []byte
}

// pick reads the evaluation with an id, or else the one that byDefault finds.
func (h *History) pick(
	ctx context.Context, company score.CompanyKey, field, id string, byDefault func() (*record.Record, error),
) (*picked, error) {
	var err error
	found := new(record.Record)
	if id == "" {
		found, err = byDefault()
	} else {
		*found, err = h.Record(ctx, id)
	}
	switch {
	case err != nil:
		return nil, err
	case found == nil:
		return nil, noEvaluation(company, " to compare "+field)
	case !found.Status().Finished():
		return nil, fault.Conflict.Errorf("the evaluation %s has not finished yet", id)
	}
	whole, err := found.Whole()
	switch {
	case err != nil:
		return nil, err
	case whole.Erased():
		return nil, engine.ErrErased
	case whole.Subject.Key() != company:
		return nil, score.Invalid(field, "is an evaluation of another company")
	}
	return &picked{whole, found.Precedence()}, nil
}

func changedRuns(earlier, later *score.Evaluation) (changes []RunChange) {
	names := map[string]bool{}
	for _, run := range slices.Concat(earlier.Runs, later.Runs) {
		names[run.Name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		from, to := earlier.Run(name), later.Run(name)
		change := RunChange{Name: name, From: summaryOfRun(from), To: summaryOfRun(to)}
		change.Effect = to.Trust() - from.Trust() + 0
		if from != nil && to != nil {
			change.Lists = changedLists(from.ListVersions, to.ListVersions)
			change.Answers = changedAnswers(from.Calls, to.Calls)
			change.Context = changedValues("", from.Context, to.Context)
			if *change.From == *change.To && len(change.Lists)+len(change.Answers)+len(change.Context) == 0 {
				continue
			}
		}
		changes = append(changes, change)
	}
	slices.SortStableFunc(changes, func(a, b RunChange) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Effect), math.Abs(a.Effect)), b.turned()-a.turned())
	})
	return changes
}

// turned is 1 if the verdict differs, as when a run has failed. That may move no score, and still the decision.
func (c RunChange) turned() int {
	if c.From != nil && c.To != nil && c.From.Status == c.To.Status && c.From.Result == c.To.Result {
		return 0
	}
	return 1
}

func summaryOfRun(run *score.Run) *RunSummary {
	if run == nil {
		return nil
	}
	return &RunSummary{
		Version: run.Version, Weight: run.Weight, Status: run.Status, Result: run.Result, Trust: run.Trust() + 0,
		Reason: run.Explanation(),
	}
}

func changedLists(from, to map[string]int) (changes []ListChange) {
	for _, name := range keysOfBoth(from, to) {
		if from[name] != to[name] {
			changes = append(changes, ListChange{Name: name, From: from[name], To: to[name]})
		}
	}
	return changes
}

func changedAnswers(from, to []score.Call) (changes []AnswerChange) {
	earlier, later, seen := byQuestion(from), byQuestion(to), map[score.Question]bool{}
	for _, call := range slices.Concat(to, from) {
		question := call.Question()
		if seen[question] {
			continue
		}
		seen[question] = true
		a, b := earlier[question], later[question]
		values := append(changedValues("answer", a.Answer, b.Answer),
			changedValues("error", quoted(a.Error), quoted(b.Error))...)
		if len(values) > 0 {
			changes = append(changes, AnswerChange{Request: call.Request, Changes: values})
		}
	}
	return changes
}

func byQuestion(calls []score.Call) map[score.Question]score.Call {
	found := make(map[score.Question]score.Call, len(calls))
	for _, call := range calls {
		found[call.Question()] = call
	}
	return found
}

func quoted(text string) (value jsontext.Value) {
	if text != "" {
		value, _ = jsontext.AppendQuote(nil, text) // it came from JSON
	}
	return value
}
