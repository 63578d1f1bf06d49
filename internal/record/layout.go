package record

import (
	"maps"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine/score"
)

// This file is the layout of a stored evaluation: its fields in order, with no names. The same functions write and
// read, so the two cannot disagree. Any change to them is a new [Version].

// These are stored by position.
var (
	statuses = []score.Status{
		score.Waiting, score.Processing, score.Processed, score.TimedOut, score.Failed, score.ErasedRun,
	}
	results   = []score.Result{"", score.Positive, score.Negative, score.Inconclusive}
	decisions = []score.Decision{"", score.Approve, score.Review, score.Decline}
)

// subject repeats a little of the snapshot, for the readers of many evaluations. A tombstone may lack it.
func (c *coder) subject(s *score.Subject) {
	text(c, &s.Name)
	text(c, &s.NationalID)
	text(c, &s.Country)
}

// facts is absent unless the evaluation repeats the facts of another.
func (c *coder) facts(id *ID) {
	if !c.flag(!id.IsZero()) {
		return
	}
	raw := string(id[:])
	text(c, &raw)
	copy(id[:], raw)
}

func (c *coder) summary(e *score.Evaluation) {
	c.time(&e.CreatedAt)
	c.timing(&e.StartedAt, &e.FinishedAt, &e.DurationMS)
	c.float(&e.PositiveScore)
	c.float(&e.NegativeScore)
	c.float(&e.TrustScore)
	c.int(&e.AlgorithmsSelected)
	c.int(&e.AlgorithmsConcluded)
	c.bool(&e.Complete)
	c.int(&e.Release)
	text(c, &e.RetryOf)
	c.time(&e.AsOf)
	c.time(&e.ErasedAt)
	if c.upgraded {
		if e.Policy, e.Cause = score.DefaultPolicy, score.CauseSubmission; e.RetryOf != "" {
			e.Cause = score.CauseRetry
		}
		return
	}
	textOr(c, &e.Policy, score.DefaultPolicy)
	c.int(&e.PolicyVersion)
	choice(c, &e.Decision, decisions)
	textOr(c, &e.Cause, score.CauseSubmission)
	text(c, &e.SubmittedBy)
	if text(c, &e.Previous); e.Previous != "" {
		c.sequel(&e.Sequel)
	}
}

func (c *coder) sequel(s *score.Sequel) {
	choice(c, &s.PreviousDecision, decisions)
	optional(c, &s.Changed, (*coder).bool)
	c.bool(&s.SetAside)
	text(c, &s.AnswersOf)
	c.int(&s.ListRelease)
	optional(c, &s.Baseline, func(c *coder, baseline *score.Baseline) {
		text(c, &baseline.Digest)
		list(c, &baseline.Concluded, text)
		list(c, &baseline.Failed, text)
	})
}

// body is the part that is compressed.
func (c *coder) body(e *score.Evaluation) {
	c.jsonOrNull(&e.Company)
	list(c, &e.Runs, (*coder).run)
	list(c, &e.NotSelected, (*coder).version)
	if c.upgraded {
		return
	}
	text(c, &e.DecisionReason)
	c.int(&e.PolicyRuntime)
	optional(c, &e.PolicyError, (*coder).diagnostic)
	list(c, &e.PolicyLog, text)
}

func (c *coder) run(r *score.Run) {
	c.version(&r.AlgorithmVersion)
	c.timing(&r.StartedAt, &r.FinishedAt, &r.DurationMS)
	c.jsonOrNull(&r.Context)
	text(c, &r.Reason)
	c.float(&r.Weight)
	c.int(&r.Runtime)
	choice(c, &r.Status, statuses)
	choice(c, &r.Result, results)
	optional(c, &r.Error, (*coder).diagnostic)
	list(c, &r.Log, text)
	list(c, &r.Calls, (*coder).call)
	c.listVersions(&r.ListVersions)
	if c.upgraded {
		return
	}
	optional(c, &r.Points, (*coder).float)
}

func (c *coder) version(v *score.AlgorithmVersion) {
	text(c, &v.Name)
	c.int(&v.Version)
}

func (c *coder) timing(started, finished **time.Time, milliseconds *float64) {
	optional(c, started, (*coder).time)
	optional(c, finished, (*coder).time)
	c.duration(milliseconds)
}

func (c *coder) diagnostic(d *score.Diagnostic) {
	text(c, &d.Message)
	text(c, &d.File)
	c.int(&d.Line)
	c.int(&d.Column)
	text(c, &d.Field)
	text(c, &d.Limit)
}

func (c *coder) call(call *score.Call) {
	text(c, &call.Kind)
	text(c, &call.Target)
	text(c, &call.Subject)
	c.json(&call.Params)
	c.json(&call.Body)
	c.json(&call.Answer)
	text(c, &call.Error)
	c.duration(&call.DurationMS)
	if c.upgraded {
		return
	}
	c.json(&call.Cleared)
}

func (c *coder) listVersions(versions *map[string]int) {
	var names []string
	if len(*versions) > 0 {
		names = slices.Sorted(maps.Keys(*versions))
	}
	if list(c, &names, text); c.reading && names != nil {
		*versions = map[string]int{}
	}
	for _, name := range names {
		version := (*versions)[name]
		if c.int(&version); c.reading {
			(*versions)[name] = version
		}
	}
}
