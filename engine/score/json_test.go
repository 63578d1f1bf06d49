package score_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/test/testkit"
)

func TestLargeIntegersKeepTheirDigits(t *testing.T) {
	got, err := score.DecodeJSON([]byte(`[9007199254740992, 9007199254740993, -9007199254740993, 1e20, 100000000000000000000]`))
	if diff := cmp.Diff([]any{9007199254740992.0, "9007199254740993", "-9007199254740993", 1e20, "100000000000000000000"}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func jsonValue(depth int) *rapid.Generator[any] {
	choices := []*rapid.Generator[any]{rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.Float64Range(-1e15, 1e15).AsAny(), rapid.String().AsAny()}
	if depth > 0 {
		inner := jsonValue(depth - 1)
		choices = append(choices, rapid.SliceOfN(inner, 0, 4).AsAny(), rapid.MapOfN(rapid.String(), inner, 0, 4).AsAny())
	}
	return rapid.OneOf(choices...)
}

func TestDecodingReversesEncoding(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		want := jsonValue(3).Draw(t, "value")
		text, _ := json.Marshal(want, jsontext.Multiline(rapid.Bool().Draw(t, "spaces")), jsontext.EscapeForHTML(true))
		got, err := score.DecodeJSON(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}

func TestOnlyValidJSONIsRead(t *testing.T) {
	pieces := []string{`{`, `}`, `[`, `]`, `"a":`, `"\u0061":`, `"b"`, `,`, ` `, `1`, `-`, `null`, `"`, "\xff", `{"a":1`, `[0`}
	testkit.Property(t, func(t *rapid.T) {
		for range 50 {
			text := jsontext.Value(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "pieces"), ""))
			if _, err := score.ParseJSON(text); (err == nil) != text.IsValid() {
				t.Fatalf("%s: %v", text, err)
			}
		}
	})
}

func TestEveryFieldOfAnObjectIsFound(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		object := rapid.MapOfN(rapid.String(), rapid.Float64Range(0, 9), 10, 40).Draw(t, "object")
		text, _ := json.Marshal(object)
		data, _ := score.ParseJSON(text)
		for name, want := range object {
			quoted, _ := jsontext.AppendQuote(nil, name)
			_, twice := score.ParseJSON(fmt.Appendf(nil, "{%s:1,%s", quoted, text[1:]))
			if field := data.Field(name); field.Kind() != score.Number || field.Number() != want || twice == nil {
				t.Fatalf("%q is %v, and given twice: %v", name, field.Any(), twice)
			}
		}
	})
}

func TestAListGivesWhatItsCompaniesGiveAlone(t *testing.T) {
	companies := []string{
		`{"name":"A","national_id":"1"}`, `{ "name":"\u0042","national_id":"2","members":null}`, `{"name":"C"}`, `7`,
		`{"name":"D","national_id":"3","x":{"y":1,"y":2}}`, `{"name":"E","national_id":"4","x":[1e999]}`,
	}
	testkit.Property(t, func(t *rapid.T) {
		texts := rapid.SliceOf(rapid.SampledFrom(companies)).Draw(t, "companies")
		var got, want []string
		for company, err := range score.ParseCompanies([]byte("[" + strings.Join(texts, rapid.SampledFrom([]string{",", " ,\n"}).Draw(t, "comma")) + "]")) {
			got = append(got, described(company, err, ""))
		}
		for i, text := range texts {
			company, err := score.ParseCompany([]byte(text))
			want = append(want, described(company, err, fmt.Sprintf("[%d].", i)))
		}
		if !slices.Equal(got, want) {
			t.Fatal(cmp.Diff(want, got))
		}
	})
}

func described(company *score.Company, err error, place string) string {
	if err != nil {
		fault := score.DiagnosticsOf(err)[0]
		return strings.TrimSuffix(place+fault.Field, ".") + fault.Message
	}
	return fmt.Sprint(company.Subject, company.Snapshot, company.Data.Any())
}

func TestAnEvaluationIsWrittenAsTheLibraryWould(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		evaluation := testkit.AnyEvaluation(t)
		if len(evaluation.Runs) > 0 { // one of the usual kind
			run := &evaluation.Runs[0]
			run.Error, run.Log = nil, nil
		}
		got, err := evaluation.JSON()
		if want, _ := json.Marshal(evaluation, json.Deterministic(true)); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("%v\n got %s\nwant %s", err, got, want)
		}
	})
}
