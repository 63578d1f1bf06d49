package links

import (
	"context"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/internal/record"
)

// Offline scores companies with no server, as if they were one request: each sees all the others, as pending.
type Offline struct {
	release *engine.Release
	policy  string
	sources engine.Outside

	memory    *Memory
	byCompany map[*score.Company]*offlineEntry
	byID      map[record.ID]*offlineEntry
}

type offlineEntry struct {
	asker *Asker
	seen  *Company

	begin      sync.Once
	evaluation *score.Evaluation // from when it is begun until it is handed out
}

// NewOffline takes all the companies, and a policy that the release has.
func NewOffline(
	release *engine.Release, policy string, sources engine.Outside, companies []*score.Company, now time.Time,
) *Offline {
	o := &Offline{
		release: release, policy: policy, sources: sources,
		memory:    NewMemory(keys.FieldsOf(release.AlgorithmsUnder(policy)...)),
		byCompany: make(map[*score.Company]*offlineEntry, len(companies)),
		byID:      make(map[record.ID]*offlineEntry, len(companies)),
	}
	o.memory.score = func(ctx context.Context, v *View, id record.ID) { o.begin(ctx, v, o.byID[id]) }
	for _, company := range companies {
		entry := &offlineEntry{}
		entry.asker, entry.seen = o.memory.Add(company, now)
		o.byCompany[company], o.byID[entry.asker.ID] = entry, entry
	}
	return o
}

// Evaluate scores some of the companies, each at most once. Several calls may be under way together.
func (o *Offline) Evaluate(ctx context.Context, companies []*score.Company) (evaluations []*score.Evaluation) {
	v := o.memory.View()
	for _, company := range companies {
		entry := o.byCompany[company]
		o.begin(ctx, v, entry)
		if !entry.evaluation.Status.Finished() {
			o.run(ctx, v, entry, true)
			o.release.Settle(entry.evaluation, company)
		}
		evaluations, entry.evaluation = append(evaluations, entry.evaluation), nil
	}
	return evaluations
}

// begin makes the runs that use no links, when the company's turn comes or a neighbour first needs its score.
func (o *Offline) begin(ctx context.Context, v *View, entry *offlineEntry) {
	entry.begin.Do(func() {
		entry.evaluation = score.NewEvaluation(entry.asker.Company, entry.asker.Now)
		entry.evaluation.Policy = o.policy
		o.release.Begin(entry.evaluation, entry.asker.Company)
		o.run(ctx, v, entry, false)
		entry.seen.setPending(withoutLinks(o.release, entry.evaluation.Runs))
	})
}

func (o *Offline) run(ctx context.Context, v *View, entry *offlineEntry, withLinks bool) {
	outside := func(ctx context.Context, company *score.Company, request score.Request) (jsontext.Value, error) {
		if request.ReadsHistory() {
			return v.Answer(ctx, entry.asker, request)
		}
		return o.sources(ctx, company, request)
	}
	for i := range entry.evaluation.Runs {
		run := &entry.evaluation.Runs[i]
		if run.Status == score.Waiting && o.release.Algorithm(run.Name).Links == withLinks {
			o.release.Run(ctx, run, entry.asker.Company, entry.asker.Now, outside)
		}
	}
}
