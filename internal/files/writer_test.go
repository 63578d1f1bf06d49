package files

import (
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/engine/score"
)

func sampleEvaluation() *score.Evaluation {
	return &score.Evaluation{
		ID: "e1", Status: score.Processed, Company: []byte(`{"name":"A"}`), CreatedAt: time.Date(2024, 1, 31, 10, 0, 0, 0, time.UTC),
		Scores: score.Scores{NegativeScore: 1.5, TrustScore: -1.5},
		Runs: []score.Run{
			{AlgorithmVersion: score.AlgorithmVersion{Name: "age"}, Status: score.Processed, Result: score.Negative, Reason: "-2 years, or so"},
			{AlgorithmVersion: score.AlgorithmVersion{Name: "registry"}, Status: score.Failed, Error: &score.Diagnostic{Line: 3, Message: "no reply"}},
		},
	}
}

func written(t *testing.T, format string, companies ...score.Subject) string {
	t.Helper()
	w, err := NewWriter(format, []string{"age", "filings", "registry"})
	if err != nil {
		t.Fatal(err)
	}
	out := w.Header()
	for _, company := range companies {
		if out, err = w.Append(out, sampleEvaluation(), company); err != nil {
			t.Fatal(err)
		}
	}
	return string(out)
}

func TestWriteCSV(t *testing.T) {
	const rest = `processed,2024-01-31T10:00:00Z,-1.5,0,1.5,false,negative,"'-2 years, or so",,,failed,line 3: no reply` + "\n"
	want := "id,name,national_id,country,status,created_at,trust_score,positive_score,negative_score,complete," +
		"age_result,age_reason,filings_result,filings_reason,registry_result,registry_reason\n" +
		"e1,'=1+1,007,BR," + rest + "e1,,,," + rest
	if diff := cmp.Diff(want, written(t, CSV, score.Subject{Name: "=1+1", NationalID: "007", Country: "BR"}, score.Subject{})); diff != "" {
		t.Error(diff)
	}
}

func TestFormulasStayText(t *testing.T) {
	for text, want := range map[string]string{
		"@SUM(A1)": "'@SUM(A1)", "\t +1": "'\t +1", "＝1": "'＝1", "a;=1": "a;'=1", "a\n\"-1": "a\n'\"-1", "A-B = C": "A-B = C",
	} {
		if got := inert(text); got != want {
			t.Errorf("inert(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWriteTable(t *testing.T) {
	got := written(t, Table, score.Subject{Name: "A\x1b[2J\nB\u202e", NationalID: "1"}, score.Subject{Name: strings.Repeat("株", 30), NationalID: "2"}, score.Subject{})
	want := `NAME                                  NATIONAL ID            SCORE  COMPLETE  FINDINGS
A�[2J B�                              1                       -1.5  no        negative: age; failed: registry (line 3: no reply)
株株株株株株株株株株株株株株株株株…   2                       -1.5  no        negative: age; failed: registry (line 3: no reply)
(erased)                                                      -1.5  no        negative: age; failed: registry (line 3: no reply)
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWriteJSONLines(t *testing.T) {
	lines := strings.Split(written(t, JSONLines, score.Subject{}, score.Subject{}), "\n")
	if len(lines) != 3 || lines[0] != lines[1] || lines[2] != "" {
		t.Fatalf("want two equal lines, got %q", lines)
	}
	var got score.Evaluation
	if err := json.Unmarshal([]byte(lines[0]), &got); err != nil || got.TrustScore != -1.5 || got.Run("registry").Error.Line != 3 {
		t.Errorf("read back %+v, %v", got, err)
	}
}

func TestUnknownFormat(t *testing.T) {
	if _, err := NewWriter("xml", nil); err == nil {
		t.Error("xml was accepted")
	}
}
