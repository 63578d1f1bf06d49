package score

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// JSON is [Evaluation.AppendJSON] in memory of its own.
func (e *Evaluation) JSON() (jsontext.Value, error) {
	return e.AppendJSON(make([]byte, 0, e.UsualSize()))
}

// UsualSize is room for the JSON, unless the runs have long contexts, logs or answers.
func (e *Evaluation) UsualSize() int {
	const top, run, call = 704, 400, 200
	size := top + len(e.Company)
	for i := range e.Runs {
		size += run + call*len(e.Runs[i].Calls)
	}
	return size
}

// AppendJSON writes what json.Marshal would, in a sixth of the time, since every decision is written at least once.
// It does not check the snapshot, the contexts and the answers again,
// so they must be as this package and the engine made them.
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

// run leaves to the library one that has an error, a log or no result.
func (w writer) run(r *Run) (writer, error) {
	if r.Error != nil || len(r.Log) > 0 || r.Result == "" {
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
	if len(r.Calls) > 0 {
		w = append(w, `,"calls":[`...)
		for i := range r.Calls {
			w = w.item(i).call(&r.Calls[i])
		}
		w = append(w, ']')
	}
	if len(r.ListVersions) > 0 {
		w = append(w, `,"list_versions":{`...)
		for i, name := range slices.Sorted(maps.Keys(r.ListVersions)) {
			w = w.item(i).text("", name).int(":", r.ListVersions[name])
		}
		w = append(w, '}')
	}
	return append(w, '}'), nil
}

func (w writer) call(c *Call) writer {
	w = w.text(`{"kind":`, string(c.Kind)).textIfAny(`,"target":`, c.Target).textIfAny(`,"subject":`, c.Subject).
		rawIfAny(`,"params":`, c.Params).rawIfAny(`,"body":`, c.Body).
		rawIfAny(`,"answer":`, c.Answer).rawIfAny(`,"cleared":`, c.Cleared).
		textIfAny(`,"error":`, c.Error).float(`,"duration_ms":`, c.DurationMS)
	return append(w, '}')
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

func (w writer) rawIfAny(label string, value jsontext.Value) writer {
	if value == nil {
		return w
	}
	return w.raw(label, value)
}

func (w writer) textIfAny(label, value string) writer {
	if value == "" {
		return w
	}
	return w.text(label, value)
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
