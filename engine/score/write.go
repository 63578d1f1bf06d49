package score

import (
	"math"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// JSON is [Evaluation.AppendJSON] in memory of its own.
func (e *Evaluation) JSON() (jsontext.Value, error) {
	return e.AppendJSON(make([]byte, 0, e.UsualSize()))
}

// UsualSize is room for the JSON, unless the runs have long contexts, logs or calls.
func (e *Evaluation) UsualSize() int {
	const top, run = 704, 400
	return top + len(e.Company) + run*len(e.Runs)
}

// AppendJSON writes what json.Marshal would, in a sixth of the time, since every decision is written at least once.
// It does not check the snapshot and the contexts again, so they must be as this package and the engine made them.
func (e *Evaluation) AppendJSON(text []byte) (_ []byte, err error) {
	w := writer(append(text, '{'))
	if e.ID != "" {
		w = append(w.text(`"id":`, e.ID), ',')
	}
	w = w.text(`"status":`, string(e.Status)).
		raw(`,"company":`, e.Company).
		time(`,"created_at":`, &e.CreatedAt).
		timing(e.StartedAt, e.FinishedAt, e.DurationMS).
		float(`,"positive_score":`, e.PositiveScore).
		float(`,"negative_score":`, e.NegativeScore).
		float(`,"trust_score":`, e.TrustScore).
		int(`,"algorithms_selected":`, e.AlgorithmsSelected).
		int(`,"algorithms_concluded":`, e.AlgorithmsConcluded)
	w = writer(strconv.AppendBool(append(w, `,"complete":`...), e.Complete))
	if w, err = w.ruling(&e.Ruling); err != nil {
		return text, err
	}
	w = w.text(`,"cause":`, string(e.Cause)).text(`,"submitted_by":`, e.SubmittedBy).int(`,"release":`, e.Release)
	w = append(w, `,"runs":[`...)
	for i := range e.Runs {
		if w, err = w.item(i).run(&e.Runs[i]); err != nil {
			return text, err
		}
	}
	w = append(w, `],"not_selected":[`...)
	for i, version := range e.NotSelected {
		w = append(w.item(i).version(version), '}')
	}
	w = append(w, ']')
	if e.RetryOf != "" {
		w = w.text(`,"retry_of":`, e.RetryOf)
	}
	if !e.AsOf.IsZero() {
		w = w.time(`,"as_of":`, &e.AsOf)
	}
	if e.Erased() {
		w = w.time(`,"erased_at":`, &e.ErasedAt)
	}
	if e.Previous != "" {
		sequel, err := json.Marshal(&e.Sequel)
		if err != nil {
			return text, err
		}
		return append(append(w, ','), sequel[1:]...), nil
	}
	return append(w, '}'), nil
}

// writer's methods each add a label, which is JSON already, and a value.
type writer []byte

// run leaves to the library one that has more than a context and a result.
func (w writer) run(r *Run) (writer, error) {
	if r.Error != nil || len(r.Log)+len(r.Calls)+len(r.ListVersions) > 0 || r.Result == "" {
		text, err := json.Marshal(r, json.Deterministic(true), jsontext.AllowDuplicateNames(true))
		return append(w, text...), err
	}
	w = w.version(r.AlgorithmVersion).
		float(`,"weight":`, r.Weight).
		int(`,"runtime_version":`, r.Runtime).
		text(`,"status":`, string(r.Status)).
		timing(r.StartedAt, r.FinishedAt, r.DurationMS).
		raw(`,"context_data":`, r.Context).
		text(`,"resulting_score":`, string(r.Result)).
		text(`,"reason":`, r.Reason)
	if r.Points != nil {
		w = w.float(`,"points":`, *r.Points)
	}
	return append(w, '}'), nil
}

// ruling leaves to the library one that has an error or a log.
func (w writer) ruling(r *Ruling) (writer, error) {
	if r.PolicyError != nil || len(r.PolicyLog) > 0 {
		text, err := json.Marshal(r)
		if err != nil {
			return w, err
		}
		return append(append(w, ','), text[1:len(text)-1]...), nil
	}
	w = w.text(`,"policy":`, r.Policy).int(`,"policy_version":`, r.PolicyVersion)
	if r.Decision == "" {
		w = w.raw(`,"decision":`, nil)
	} else {
		w = w.text(`,"decision":`, string(r.Decision))
	}
	if w = w.text(`,"decision_reason":`, r.DecisionReason); r.PolicyRuntime != 0 {
		w = w.int(`,"policy_runtime_version":`, r.PolicyRuntime)
	}
	return w, nil
}

// version opens an object.
func (w writer) version(v AlgorithmVersion) writer {
	return w.text(`{"algorithm_name":`, v.Name).int(`,"algorithm_version":`, v.Version)
}

func (w writer) timing(started, finished *time.Time, milliseconds float64) writer {
	return w.time(`,"started_at":`, started).time(`,"finished_at":`, finished).float(`,"duration_ms":`, milliseconds)
}

// item begins the item of a list that has this position.
func (w writer) item(i int) writer {
	if i > 0 {
		return append(w, ',')
	}
	return w
}

func (w writer) raw(label string, value jsontext.Value) writer {
	if w = append(w, label...); len(value) == 0 {
		return append(w, "null"...)
	}
	return append(w, value...)
}

func (w writer) text(label, value string) writer {
	w, _ = jsontext.AppendQuote(append(w, label...), value) // which mends invalid UTF-8 as it reports it
	return w
}

func (w writer) int(label string, value int) writer {
	return strconv.AppendInt(append(w, label...), int64(value), 10)
}

func (w writer) float(label string, value float64) writer {
	if value >= 1 && value < MaxExactInteger && value == math.Trunc(value) {
		return w.int(label, int(value))
	}
	return jsontext.AppendFloat(append(w, label...), value, 64)
}

func (w writer) time(label string, value *time.Time) writer {
	if value == nil {
		return w.raw(label, nil)
	}
	return append(value.AppendFormat(append(append(w, label...), '"'), time.RFC3339Nano), '"')
}
