package testkit

import (
	"cmp"
	"reflect"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/assay-engine/assay/engine/score"
)

// AnyEvaluation fills fields by reflection, so that a test meets a new one without being told of it.
func AnyEvaluation(t *rapid.T) *score.Evaluation {
	evaluation := new(score.Evaluation)
	fill(t, reflect.ValueOf(evaluation).Elem(), "")
	evaluation.Policy = cmp.Or(evaluation.Policy, score.DefaultPolicy)
	if evaluation.Previous == "" {
		evaluation.Sequel = score.Sequel{}
	}
	return evaluation
}

func fill(t *rapid.T, place reflect.Value, name string) {
	some := func() int { return rapid.IntRange(0, 2).Draw(t, name) }
	switch value := place.Addr().Interface().(type) {
	case *time.Time:
		if some() > 0 {
			*value = time.UnixMicro(rapid.Int64Range(0, 1<<52).Draw(t, name)).UTC()
		}
	case *jsontext.Value:
		*value = jsontext.Value(rapid.SampledFrom([]string{`null`, `{"a":[1.5,"é<"]}`}).Draw(t, name))
	case *score.Status:
		*value = rapid.SampledFrom(
			[]score.Status{score.Waiting, score.Processing, score.Processed, score.TimedOut, score.Failed, score.ErasedRun},
		).Draw(t, name)
	case *score.Result:
		*value = rapid.SampledFrom([]score.Result{"", score.Positive, score.Negative, score.Inconclusive}).Draw(t, name)
	case *score.Decision:
		*value = rapid.SampledFrom(append([]score.Decision{""}, score.Decisions...)).Draw(t, name)
	case *score.Cause:
		*value = rapid.SampledFrom(score.Causes).Draw(t, name)
	case *float64:
		if *value = rapid.Float64Range(-1e22, 1e22).Draw(t, name); name == "DurationMS" {
			*value = score.Milliseconds(time.Duration(rapid.Int64Range(0, int64(time.Hour)).Draw(t, name)))
		}
	case *int:
		*value = rapid.Int().Draw(t, name)
	case *bool:
		*value = some() > 0
	case *map[string]int:
		if some() == 2 {
			*value = rapid.MapOfN(rapid.String(), rapid.Int(), 1, 3).Draw(t, name)
		}
	default:
		fillByKind(t, place, name, some())
	}
}

func fillByKind(t *rapid.T, place reflect.Value, name string, count int) {
	switch place.Kind() {
	case reflect.String:
		place.SetString(rapid.String().Draw(t, name))
	case reflect.Struct:
		for field, value := range place.Fields() {
			fill(t, value, field.Name)
		}
	case reflect.Pointer:
		if count == 2 {
			place.Set(reflect.New(place.Type().Elem()))
			fill(t, place.Elem(), name)
		}
	case reflect.Slice:
		for i := range count {
			place.Set(reflect.Append(place, reflect.Zero(place.Type().Elem())))
			fill(t, place.Index(i), name)
		}
	default:
		t.Fatalf("no way to fill %s, a %s", name, place.Type())
	}
}
