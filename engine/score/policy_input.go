package score

import (
	"slices"
	"strings"
)

// PolicyInput is the evaluation as a policy sees it. It holds nothing that a replay could not repeat, such as a time.
// Most policies read little of it, so each part is made when it is first read. Only one goroutine may read it.
func (e *Evaluation) PolicyInput() Data {
	var o object
	o.number("trust_score", e.TrustScore)
	o.number("positive_score", e.PositiveScore)
	o.number("negative_score", e.NegativeScore)
	o.number("algorithms_selected", float64(e.AlgorithmsSelected))
	o.number("algorithms_concluded", float64(e.AlgorithmsConcluded))
	o.bool("complete", e.Complete)
	o.later("results", e.resultsInput)
	o.later("runs", e.runsInput)
	return o.data()
}

func (e *Evaluation) resultsInput() Data {
	var o object
	for i := range e.Runs {
		if run := &e.Runs[i]; run.Result != "" {
			o.text(run.Name, string(run.Result))
		}
	}
	return o.data()
}

func (e *Evaluation) runsInput() Data {
	var o object
	for i := range e.Runs {
		o.later(e.Runs[i].Name, e.Runs[i].policyInput)
	}
	return o.data()
}

// policyInput gives nothing of a run without a result but its status: what a fault leaves behind may not repeat.
func (r *Run) policyInput() Data {
	var o object
	o.text("status", string(r.Status))
	o.number("weight", r.Weight)
	if r.Result == "" {
		return o.data()
	}
	o.text("result", string(r.Result))
	o.text("reason", r.Reason)
	o.number("points", r.points())
	o.later("context", func() Data {
		context, _ := ParseJSON(r.Context) // the run read it to reach its result
		return context
	})
	return o.data()
}

// object builds [Data] one field at a time.
type object struct {
	strings  strings.Builder
	fields   []node
	deferred []deferredValue
}

func (o *object) keep(text string) span {
	o.strings.WriteString(text)
	return spanOf(o.strings.Len()-len(text), o.strings.Len())
}

func (o *object) add(name string, field node) {
	if o.fields == nil {
		const usualFields, usualBytes = 8, 128
		o.fields = make([]node, 0, usualFields+1)
		o.strings.Grow(usualBytes)
	}
	field.name = o.keep(name)
	o.fields = append(o.fields, field)
}

func (o *object) text(name, value string)           { o.add(name, node{kind: Text, body: o.keep(value)}) }
func (o *object) number(name string, value float64) { o.add(name, node{kind: Number, number: value}) }

func (o *object) bool(name string, value bool) {
	if value {
		o.add(name, node{kind: True})
	} else {
		o.add(name, node{kind: False})
	}
}

func (o *object) later(name string, value func() Data) {
	o.add(name, node{kind: deferred, body: spanOf(len(o.deferred), 0)})
	o.deferred = append(o.deferred, deferredValue{make: value})
}

func (o *object) data() Data {
	text := o.strings.String()
	if len(o.fields) > maxUnsorted {
		slices.SortFunc(o.fields, func(a, b node) int { return strings.Compare(a.name.of(text), b.name.of(text)) })
	}
	nodes := append(o.fields, node{kind: Object, body: spanOf(0, len(o.fields))})
	return Data{&document{text: text, nodes: nodes, deferred: o.deferred}, &nodes[len(nodes)-1]}
}
