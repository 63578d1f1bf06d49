package score

import (
	"math"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Status is how far an evaluation or a run has come.
type Status string

// Only a run can be Failed.
const (
	Waiting    Status = "waiting"
	Processing Status = "processing"
	Processed  Status = "processed"
	TimedOut   Status = "timed_out"
	Failed     Status = "failed"
)

// Finished reports whether the status is final.
func (s Status) Finished() bool { return s != Waiting && s != Processing }

// Evaluation is the record of one decision, with all that is needed to replay it.
type Evaluation struct {
	ID      string         `json:"id,omitempty"` // given when it is stored
	Status  Status         `json:"status"`
	Company jsontext.Value `json:"company"` // null once erased

	CreatedAt  time.Time  `json:"created_at"`
	StartedAt  *time.Time `json:"started_at"`
	FinishedAt *time.Time `json:"finished_at"`
	DurationMS float64    `json:"duration_ms"`

	Scores
	Ruling

	Cause       Cause  `json:"cause"`
	SubmittedBy string `json:"submitted_by"` // a user, or "app:" and a key's name; empty if that is not known

	Release     int                `json:"release"`
	Runs        []Run              `json:"runs"`
	NotSelected []AlgorithmVersion `json:"not_selected"`

	RetryOf  string    `json:"retry_of,omitempty"` // the evaluation whose unconcluded runs this one repeats
	AsOf     time.Time `json:"as_of,omitzero"`     // in a retry or a re-screen, the fixed time of the first evaluation
	ErasedAt time.Time `json:"erased_at,omitzero"`

	Sequel
}

// Scores is what the runs of an evaluation add up to.
type Scores struct {
	PositiveScore       float64 `json:"positive_score"`
	NegativeScore       float64 `json:"negative_score"`
	TrustScore          float64 `json:"trust_score"`
	AlgorithmsSelected  int     `json:"algorithms_selected"`
	AlgorithmsConcluded int     `json:"algorithms_concluded"`
	Complete            bool    `json:"complete"`
}

// NewEvaluation is a waiting evaluation of a company, as of now and under the default policy.
func NewEvaluation(company *Company, now time.Time) *Evaluation {
	return &Evaluation{
		Status: Waiting, Company: company.Snapshot, CreatedAt: now,
		Ruling: Ruling{Policy: DefaultPolicy}, Cause: CauseSubmission,
	}
}

// AlgorithmVersion names one version of one algorithm.
type AlgorithmVersion struct {
	Name    string `json:"algorithm_name"`
	Version int    `json:"algorithm_version"`
}

// FixedTime is what scripts see as the present.
func (e *Evaluation) FixedTime() time.Time {
	if e.AsOf.IsZero() {
		return e.CreatedAt
	}
	return e.AsOf
}

// Erased reports whether the personal data is gone, which leaves nothing to replay.
func (e *Evaluation) Erased() bool { return !e.ErasedAt.IsZero() }

// NeverBegan reports whether the evaluation timed out before any algorithm was selected.
func (e *Evaluation) NeverBegan() bool { return e.Status == TimedOut && e.StartedAt == nil }

// Run finds the run of an algorithm, or nil if it was not selected.
func (e *Evaluation) Run(algorithm string) *Run {
	for i := range e.Runs {
		if e.Runs[i].Name == algorithm {
			return &e.Runs[i]
		}
	}
	return nil
}

// Start marks the moment at which selection began.
func (e *Evaluation) Start(now time.Time) {
	e.Status, e.StartedAt = Processing, &now
}

// Settle adds up the runs, and finishes the evaluation if none is left open.
func (e *Evaluation) Settle(now time.Time) {
	e.Tally()
	for i := range e.Runs {
		if !e.Runs[i].Status.Finished() {
			return
		}
	}
	e.finish(Processed, now)
}

// TimeOut closes the evaluation and its open runs. Finished runs still count.
func (e *Evaluation) TimeOut(now time.Time) {
	for i := range e.Runs {
		if !e.Runs[i].Status.Finished() {
			e.Runs[i].Status = TimedOut
		}
	}
	e.Tally()
	e.finish(TimedOut, now)
}

func (e *Evaluation) finish(status Status, now time.Time) {
	e.Status, e.FinishedAt = status, &now
	if e.StartedAt != nil {
		e.DurationMS = Milliseconds(now.Sub(*e.StartedAt))
	}
}

// Tally works out the scores and counts from the runs.
func (e *Evaluation) Tally() {
	var positive, negative float64
	e.AlgorithmsSelected, e.AlgorithmsConcluded = len(e.Runs), 0
	for i := range e.Runs {
		run := &e.Runs[i]
		switch run.Result {
		case Positive:
			positive += run.Trust()
		case Negative:
			negative -= run.Trust()
		default:
			continue
		}
		e.AlgorithmsConcluded++
	}
	e.PositiveScore, e.NegativeScore, e.TrustScore = rounded(positive), rounded(negative), rounded(positive-negative)
	e.Complete = e.AlgorithmsSelected > 0 && e.AlgorithmsConcluded == e.AlgorithmsSelected
}

// rounded keeps six decimals, so that weights of 0.1 and 0.2 cancel one of 0.3. Adding zero turns -0 into 0.
func rounded(sum float64) float64 { return math.Round(sum*1e6)/1e6 + 0 }
