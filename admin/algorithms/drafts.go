package algorithms

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/verify"
)

// Trial is a draft, and either a company or a stored evaluation to try it on.
type Trial struct {
	Source  string            `json:"source"`
	Modules map[string]string `json:"modules,omitempty"` // as in an [Upload]

	Company jsontext.Value `json:"company,omitzero"`
	Now     string         `json:"now,omitempty"` // a date or a time; the present if empty

	// Live lets the draft ask sources what changes nothing there. Only an admin may: a source's credentials
	// are otherwise lent only to scripts that somebody has reviewed.
	Live bool `json:"live,omitzero"`

	// EvaluationID gives the company, the time and the answers that an evaluation recorded.
	EvaluationID string `json:"evaluation_id,omitempty"`
}

const maxTrialTime = 45 * time.Second

// Try runs a draft with a trace, and stores nothing. A request that got no answer is named in the warning.
func (a *Algorithms) Try(ctx context.Context, who auth.Identity, trial Trial) (*Explanation, error) {
	if err := who.Require(auth.Author); err != nil {
		return nil, err
	}
	if trial.Live && !who.Has(auth.Admin) {
		return nil, fault.Forbidden.Errorf(
			"only an admin may let a draft call live sources; try it on a stored evaluation, or in a test")
	}
	modules, err := a.available(ctx, trial.Modules)
	if err != nil {
		return nil, err
	}
	draft, err := engine.CompileNew(trial.Source, 0, modules.Code()...)
	switch {
	case err != nil:
		return nil, err
	case (trial.EvaluationID == "") == (len(trial.Company) == 0):
		return nil, score.Invalid("", "give a company or an evaluation_id")
	case trial.EvaluationID == "":
		return a.tryCompany(ctx, who, draft, trial)
	case trial.Live || trial.Now != "":
		return nil, score.Invalid("evaluation_id", "brings its own time and answers, so it goes with neither now nor live")
	}
	return a.tryRecording(ctx, who, draft, trial.EvaluationID)
}

func (a *Algorithms) tryRecording(
	ctx context.Context, who auth.Identity, draft *engine.Algorithm, id string,
) (*Explanation, error) {
	past, err := a.past(ctx, id)
	if err != nil {
		return nil, err
	}
	if draft.IsPolicy() {
		return a.tryPolicyOnRecording(ctx, who, draft, past)
	}
	recording, trace := engine.RecordingOf(past.Evaluation, past.company, draft.Name), &sandbox.Trace{}
	if recording.Lists, err = a.queue.Catalog.ListsFor(ctx, draft, past.ListsFrom()); err != nil {
		return nil, err
	}
	counts, err := a.queue.NewRecounter(ctx, draft)
	if err != nil {
		return nil, err
	}
	recording.Recount = counts.For(ctx, past.Evaluation, past.company, &err)
	var run *score.Run
	rerun := draft.Rerun(recording, trace)
	if err != nil {
		return nil, err
	}
	if rerun.Selected {
		run = &rerun.Run
	}
	explanation := explanationOf(who, draft, past.company, run, trace)
	explanation.Warning = unanswered(rerun.Unrecorded)
	return explanation, nil
}

func unanswered(request *score.Request) string {
	if request == nil {
		return ""
	}
	return verify.Shorten(verify.Describe(*request)) + " got no answer here, so a real run may go another way"
}

func (a *Algorithms) tryCompany(
	ctx context.Context, who auth.Identity, draft *engine.Algorithm, trial Trial,
) (*Explanation, error) {
	company, now, err := trial.subject()
	if err != nil {
		return nil, err
	}
	tooSlow := score.Invalid("", "the draft ran past the limit of %v", maxTrialTime)
	ctx, cancel := context.WithTimeoutCause(ctx, maxTrialTime, tooSlow)
	defer cancel()
	world := &draftWorld{catalog: a.queue.Catalog, company: company, live: trial.Live}
	if world.release, err = catalog.CurrentRelease(ctx, a.queue.DB); err != nil {
		return nil, err
	}
	live, err := a.queue.Catalog.BareRelease(ctx, world.release.Number)
	if err != nil {
		return nil, err
	}
	var explanation *Explanation
	err = a.queue.WithOutside(ctx, now, func(ctx context.Context, outside engine.Outside) {
		ask := func(request score.Request) (jsontext.Value, error) { return world.answer(ctx, outside, request) }
		if draft.IsPolicy() {
			explanation = tryPolicy(who, draft, live, company, now, ask)
			return
		}
		trace := &sandbox.Trace{}
		explanation = explanationOf(who, draft, company, draft.Try(company, now, ask, trace), trace)
	})
	if err != nil {
		return nil, err
	}
	if world.broken != nil {
		return nil, world.broken
	}
	explanation.Warning = unanswered(world.refused)
	return explanation, nil
}

func (t Trial) subject() (company *score.Company, now time.Time, err error) {
	if now = score.Now(); t.Now != "" {
		if now, err = score.ParseTime(t.Now); err != nil {
			return nil, now, score.Invalid("now", "%v", err)
		}
	}
	if company, err = score.ParseSubmission(t.Company); err != nil {
		faults := score.DiagnosticsOf(err)
		for i := range faults {
			faults[i].Field = strings.TrimSuffix("company."+faults[i].Field, ".")
		}
		return nil, now, faults
	}
	return company, now, nil
}

// draftWorld is as much of the real world as a script that nobody has reviewed may have.
type draftWorld struct {
	catalog *catalog.Catalog
	release *catalog.Release
	company *score.Company
	live    bool

	refused *score.Request // the first
	broken  error          // of Assay's own, which is not for the script to see
}

func (w *draftWorld) answer(
	ctx context.Context, outside engine.Outside, request score.Request,
) (jsontext.Value, error) {
	switch {
	case request.ReadsList():
		return w.readList(ctx, request)
	case request.ReadsHistory():
		return outside(ctx, w.company, request)
	case !w.live:
		return w.refuse(request, "a draft calls no source unless an admin tries it live")
	}
	config, err := w.catalog.Source(ctx, request.Target)
	if err != nil {
		return w.fail(err)
	}
	if config != nil && !config.Safe(request) {
		return w.refuse(request, "a draft sends no POST but those in the source's safe_posts")
	}
	return outside(ctx, w.company, request)
}

func (w *draftWorld) readList(ctx context.Context, request score.Request) (jsontext.Value, error) {
	version, uploaded := w.release.Lists[request.Target]
	if !uploaded {
		return w.refuse(request, fmt.Sprintf("the list %q has not been uploaded", request.Target))
	}
	list, err := w.catalog.List(ctx, request.Target, version)
	if err != nil {
		return w.fail(err)
	}
	return list.Answer(request)
}

func (w *draftWorld) refuse(request score.Request, why string) (jsontext.Value, error) {
	w.refused = cmp.Or(w.refused, &request)
	return nil, errors.New(why)
}

func (w *draftWorld) fail(err error) (jsontext.Value, error) {
	w.broken = err
	return nil, err
}
