package labels_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/admin/labels"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func policy(name string, least int) string {
	return fmt.Sprintf(`return { name = %q, decide = function(evaluation)
  return evaluation.trust_score >= %d and "approve" or "review"
end }`, name, least)
}

func staffed(number, employees int) string {
	return Company(number, fmt.Sprint(`"employees":`, employees))
}

func label(number int, outcome labels.Outcome, date ...time.Time) labels.NewLabel {
	made := labels.NewLabel{Country: "uk", NationalID: fmt.Sprintf("%08d", number), Label: outcome}
	if date != nil {
		made.Date = date[0].Format(time.RFC3339Nano)
	}
	return made
}

func send(server *Server, sent ...labels.NewLabel) labels.Receipt {
	server.T.Helper()
	return Decode[labels.Receipt](server.Call("POST /labels", sent).Want(http.StatusOK))
}

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateApprox(0, 1e-12)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func decisions(server *Server, query string) labels.Counts {
	return Get[labels.Quality](server.Caller, "/quality"+query).Decisions.Counts
}

func TestNothingIsJudgedWithHindsight(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	server.Deploy(Threshold("size", 5), policy("default", 1))
	approved := server.Score(staffed(1, 9))[0]
	defaulted := time.Now()
	server.Score(staffed(1, 0), staffed(2, 0))

	receipt := send(server, label(2, labels.Bad, defaulted), label(1, labels.Bad, defaulted), label(3, labels.Good))
	same(t, "the receipt", labels.Receipt{Recorded: 1, Unmatched: []int{0, 2}}, receipt)
	same(t, "the evaluation", approved.ID, Get[labels.Label](server.Caller, "/labels/GB:00000001").Evaluations["default"].String())
	same(t, "the counts", labels.Counts{Missed: 1}, decisions(server, ""))

	for _, again := range []labels.NewLabel{label(1, labels.Bad), label(1, labels.Bad, defaulted.AddDate(9, 0, 0))} {
		same(t, "the label sent again", labels.Receipt{Unchanged: 1}, send(server, again))
	}
	send(server, label(1, labels.Good))
	same(t, "the corrected counts", labels.Counts{FalseAlarms: 1}, decisions(server, ""))
	send(server, label(1, labels.Bad), label(1, labels.Good, defaulted.Add(-time.Hour)), label(1, labels.Bad, defaulted))
	same(t, "the counts of a history", labels.Counts{Missed: 1}, decisions(server, ""))
	same(t, "a later time", labels.Counts{}, decisions(server, "?from="+defaulted.UTC().Format(time.RFC3339Nano)))

	server.Call("DELETE /labels/GB:00000001", nil).Want(http.StatusNoContent)
	server.Call("GET /labels/GB:00000001", nil).Want(http.StatusNotFound)
}

func TestEachPolicyIsJudgedOnItsOwnDecisions(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	server.Deploy(Threshold("size", 5), policy("strict", 2))
	server.Score(staffed(1, 9))
	server.Call("POST /score_evaluations?wait=1m&policy=strict", List(staffed(1, 9))).Want(http.StatusOK)
	send(server, label(1, labels.Bad))
	same(t, "strict", labels.Counts{Caught: 1}, decisions(server, "?policy=strict"))
	quality := Get[labels.Quality](server.Caller, "/quality")
	if quality.Undecided != 1 || quality.Decisions.Bad() != 0 || quality.Score.AUC != nil || len(quality.Policies) != 2 {
		t.Errorf("with no default policy, and no good company, the quality is %+v", quality)
	}
}

func TestAFaultyLabelIsNamedAndNoneIsStored(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	server.Score(Company(1))
	for want, faulty := range map[string]labels.NewLabel{
		"[1].label":         label(2, "ugly"),
		"[1].national_id":   {NationalID: " - ", Label: labels.Bad},
		"[1].date":          {NationalID: "2", Label: labels.Bad, Date: "03/04/2026"},
		"both bad and good": label(1, labels.Good),
	} {
		reply := server.Call("POST /labels", []labels.NewLabel{label(1, labels.Bad), faulty}).Want(http.StatusUnprocessableEntity)
		if !strings.Contains(string(reply.Body), want) {
			t.Errorf("the refusal lacks %q: %s", want, reply.Body)
		}
	}
	server.Call("GET /labels/GB:00000001", nil).Want(http.StatusNotFound)
}

func TestALabelGoesWithItsCompany(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	server.Score(Company(1), Company(2))
	send(server, label(1, labels.Bad), label(2, labels.Good))
	server.Call("POST /admin/erasures", map[string]string{"country": "GB", "national_id": "00000001"}).Want(http.StatusAccepted)
	testkit.Eventually(t, "one label is left", func() bool {
		left, err := db.All[labels.Outcome](t.Context(), server.DB, "SELECT label FROM labels")
		return err == nil && len(left) == 1 && left[0] == labels.Good
	})
	same(t, "the erased company's label", labels.Receipt{Unmatched: []int{0}}, send(server, label(1, labels.Bad)))
}

func TestAFileGivesTheSameLabelsHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	want := []labels.NewLabel{
		{Country: "GB", NationalID: "007", Label: labels.Bad, Date: "2026-03-25"},
		{Country: "NA", NationalID: "8", Label: labels.Good},
	}
	for _, text := range []string{
		"country,national_id,label,date\nGB,007,bad,2026-03-25\nNA,8,good,\n",
		"\ufeffBook of 2026\r\n\r\nCompany Number;Loss;Country;Outcome;Outcome Date\r\n007;1,234;GB;BAD ;25/03/2026\r\n;;;;\r\n8;;NA;Good;n/a\r\n9;;GB;;\r\n",
		"Country\tNational ID\tLabel\tDate\nGB\t007\t1\t25 Mar 2026\nNA\t8\t0\t\n",
		`{"country":"GB","national_id":"007","label":1,"date":"2026-03-25"}` + "\n" + `{"country":"NA","national_id":"8","label":0,"name":"x"}`,
	} {
		file, err := labels.ReadFile(strings.NewReader(text), files.Options{}, labels.Spellings{Bad: []string{"1"}, Good: []string{"0"}})
		if err != nil {
			t.Errorf("%q: %v", text, err)
			continue
		}
		same(t, text, want, file.Labels)
	}
	for text, want := range map[string]string{
		"national_id,label\n1,bad\n2,1\n":            `line 3: label: must be bad or good, and is "1"`,
		"national_id,label,date\n1,bad,03/04/2026\n": "--date-order",
		"national_id,label,date\n1,bad,20260304\n":   "line 2: date",
		"national_id,default\n1,1\n":                 "--map label=COLUMN",
		"national_id,label\n1.2E+11,bad\n":           "spreadsheet",
		"national_id,label\n1,bad\n2,good\n1,good\n": "both bad and good",
		"national_id,label\n":                        "no row",
	} {
		if _, err := labels.ReadFile(strings.NewReader(text), files.Options{}, labels.Spellings{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func backtest(server *Server, change string) backtests.Backtest {
	found := Decode[backtests.Backtest](server.Call("POST /admin/backtests", change).Want(http.StatusAccepted))
	testkit.Eventually(server.T, "the backtest finishes", func() bool {
		found = Get[backtests.Backtest](server.Caller, "/admin/backtests/"+found.ID)
		return found.Status.Finished()
	})
	return found
}

func TestABacktestCountsACompanyOnceAndWithoutHindsight(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	server.Deploy(Threshold("size", 5), policy("default", 1), policy("strict", 1))
	server.Call("POST /score_evaluations?wait=1m&policy=strict", List(staffed(1, 7))).Want(http.StatusOK)
	server.Score(staffed(1, 7), staffed(2, 9), staffed(3, 7))
	send(server, label(1, labels.Bad), label(2, labels.Good))
	server.Score(staffed(1, 0))
	server.Upload(Threshold("size", 8))
	server.Upload(policy("strict", 2))
	server.Upload(strings.NewReplacer("function(company)", `function(company, world) world.get("registry", "/")`,
		`name = "size",`, `name = "size", sources = { "registry" },`).Replace(Threshold("size", 5)))

	before := labels.Counts{Missed: 1, Passed: 1}
	for change, want := range map[string]backtests.Labels{
		`{"versions": {"size": 2}}`:   {Before: before, After: labels.Counts{Caught: 1, Passed: 1}},
		`{"versions": {"strict": 2}}`: {Before: before, After: labels.Counts{Caught: 1, Passed: 1}},
		`{"versions": {"size": 3}}`:   {Unknown: 2},
		`{"versions": {"size": 2}, "where": "company.employees > 8"}`: {
			Before: labels.Counts{Passed: 1}, After: labels.Counts{Passed: 1},
		},
		`{"versions": {"size": 2}, "from": "` + time.Now().Add(time.Millisecond).Format(time.RFC3339Nano) + `"}`: {},
	} {
		same(t, change, want, backtest(server, change).Labels)
	}
}

func TestAnAnalystsApprovalOverturnsWhatFlaggedTheCompany(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	server.Deploy(Threshold("large", 50), Threshold("size", 5), policy("default", 1))
	server.Score(staffed(1, 1), staffed(2, 9), staffed(3, 9))
	resolve := func(open cases.Case, decision string) {
		body := map[string]any{"evaluation_id": open.Evaluation, "decision": decision, "reason": "looked into it"}
		server.Call(fmt.Sprintf("POST /cases/%d/resolve", open.ID), body).Want(http.StatusOK)
	}
	for _, open := range Get[db.Page[cases.Case]](server.Caller, "/cases?status=open").Items {
		switch open.Key {
		case "GB:00000001": // only the last word counts
			resolve(open, "approve")
			server.Call(fmt.Sprintf("POST /cases/%d/reopen", open.ID), `{"reason": "too hasty"}`).Want(http.StatusOK)
			resolve(open, "decline")
		case "GB:00000002":
			resolve(open, "approve")
		}
	}
	got := Get[labels.Quality](server.Caller, "/quality")
	same(t, "the policy", labels.Performance{Reviewed: 2, Overturned: 1}, got.Decisions)
	same(t, "the algorithms", []labels.AlgorithmQuality{
		{Name: "large", Performance: labels.Performance{Reviewed: 2, Overturned: 1}},
		{Name: "size", Performance: labels.Performance{Reviewed: 1}},
	}, got.Algorithms)
}

func TestABacktestFindsALabelsEvaluationUnderThePolicyConcerned(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	naming := func(name, algorithm string) string {
		return strings.Replace(policy(name, 1), "decide", fmt.Sprintf("algorithms = { %q }, decide", algorithm), 1)
	}
	server.Deploy(Threshold("size", 5), Threshold("staff", 5), naming("default", "size"), naming("loans", "staff"))
	server.Call("POST /score_evaluations?wait=1m&policy=loans", List(staffed(1, 7))).Want(http.StatusOK)
	server.Score(staffed(1, 7))
	send(server, label(1, labels.Good))
	server.Upload(Threshold("staff", 8))

	want := backtests.Labels{Before: labels.Counts{Passed: 1}, After: labels.Counts{FalseAlarms: 1}}
	for _, change := range []string{`{"versions": {"staff": 2}}`, `{"versions": {"staff": 2}, "where": "policy == 'loans'"}`} {
		same(t, change, want, backtest(server, change).Labels)
	}
}
