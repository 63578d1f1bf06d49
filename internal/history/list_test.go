package history_test

import (
	"cmp"
	"fmt"
	mathrand "math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	. "github.com/assay-engine/assay/test/servertest"
)

func allOf[T any](s *Server, path string) (all []T) {
	for cursor := new(""); cursor != nil; {
		page := Get[db.Page[T]](s.Caller, path+"&cursor="+url.QueryEscape(*cursor))
		all, cursor = append(all, page.Items...), page.Next
	}
	return all
}

// listed is what both lists show of an evaluation.
type listed struct {
	ID         string  `json:"id"`
	Evaluation string  `json:"evaluation_id"`
	TrustScore float64 `json:"trust_score"`
}

type submitted struct {
	listed
	company, country, verdict string
}

// TestFiltersGiveWhatAFullScanWould has matches that are few, and come from the index, and ones that are too many for it.
func TestFiltersGiveWhatAFullScanWould(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(Threshold("size", 5))
	random := mathrand.New(mathrand.NewPCG(1, 2))
	countries := append(slices.Repeat([]string{"GB"}, 12), "uk", "BR", "")
	verdicts := append(slices.Repeat([]string{"negative"}, 12), "positive", "positive", "failed")
	var all []submitted
	var bodies []string
	for range 3000 {
		next := submitted{country: countries[random.IntN(len(countries))], verdict: verdicts[random.IntN(len(verdicts))]}
		id, employees := strconv.Itoa(random.IntN(4000)), map[string]string{"positive": "9", "negative": "1", "failed": `"many"`}
		bodies = append(bodies, fmt.Sprintf(`{"name":"C","national_id":%q,"country":%q,"employees":%s}`, id, next.country, employees[next.verdict]))
		next.country = strings.Replace(next.country, "uk", "GB", 1)
		next.company = next.country + ":" + id
		all = append(all, next)
	}
	current := map[string]string{}
	for i, evaluation := range s.Score(bodies...) {
		all[i].listed, current[all[i].company] = listed{ID: evaluation.ID, TrustScore: evaluation.TrustScore}, evaluation.ID
	}
	slices.Reverse(all)

	for query, passes := range map[string]func(submitted) bool{
		"country=gbr":                        func(e submitted) bool { return e.country == "GB" },
		"country=Brazil":                     func(e submitted) bool { return e.country == "BR" },
		"country=FR":                         func(submitted) bool { return false },
		"complete=false":                     func(e submitted) bool { return e.verdict == "failed" },
		"complete=true&country=BR":           func(e submitted) bool { return e.verdict != "failed" && e.country == "BR" },
		"result=size:negative":               func(e submitted) bool { return e.verdict == "negative" },
		"result=size:positive":               func(e submitted) bool { return e.verdict == "positive" },
		"result=size:failed&result=x:failed": func(submitted) bool { return false },
	} {
		var evaluations, companies []string
		for _, evaluation := range all {
			if passes(evaluation) {
				evaluations = append(evaluations, evaluation.ID)
			}
			if passes(evaluation) && current[evaluation.company] == evaluation.ID {
				companies = append(companies, evaluation.ID)
			}
		}
		limit := "&limit=" + strconv.Itoa(max(len(evaluations)/3, 1))
		var got []string
		for _, item := range allOf[listed](s, "/score_evaluations?"+query+limit) {
			got = append(got, item.ID)
		}
		if !slices.Equal(got, evaluations) {
			t.Errorf("%s gives %d evaluations, want %d, newest first", query, len(got), len(evaluations))
		}
		wantCompanies(t, allOf[listed](s, "/companies?order=trust_score&"+query+limit), companies, query)
		highest := allOf[listed](s, "/companies?"+query+limit)
		slices.Reverse(highest)
		wantCompanies(t, highest, companies, query)
	}
}

func wantCompanies(t *testing.T, got []listed, want []string, query string) {
	t.Helper()
	var ids []string
	for _, company := range got {
		ids = append(ids, company.Evaluation)
	}
	inOrder := slices.IsSortedFunc(got, func(a, b listed) int { return cmp.Compare(a.TrustScore, b.TrustScore) })
	if !inOrder || !slices.Equal(slices.Sorted(slices.Values(ids)), slices.Sorted(slices.Values(want))) {
		t.Errorf("%s gives %d companies, want %d; in order: %v", query, len(ids), len(want), inOrder)
	}
}

func TestAListMergesOpenEvaluationsInTheirPlaces(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	var all, ofOne []string
	for i := range 12 {
		submit := s.Score
		if i%5 < 3 {
			submit = s.Submit
		}
		if all = slices.Insert(all, 0, submit(Company(i % 2))[0].ID); i%2 == 1 {
			ofOne = slices.Insert(ofOne, 0, all[0])
		}
	}
	for path, want := range map[string][]string{
		"/score_evaluations?limit=1": all, "/score_evaluations?limit=5": all, "/companies/GB:00000001/evaluations?limit=2": ofOne,
	} {
		var got []string
		for _, item := range allOf[listed](s, path) {
			got = append(got, item.ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
}

func TestSearchFindsANameHoweverItIsTyped(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	for i, name := range []string{
		"Aurora", "Padaria Aurora Ltda", "Auroral Labs", "ООО «Ромашка»", "株式会社山田製作所", "365", "365 Holdings", "AT&T Inc", "Near OR Not",
	} {
		s.Score(fmt.Sprintf(`{"name":%q,"national_id":"%d"}`, name, i))
	}
	for typed, want := range map[string]string{
		"aurora":         "Aurora; Padaria Aurora Ltda; Auroral Labs",
		"LTDA aurora":    "Padaria Aurora Ltda",
		"aurora pad":     "Padaria Aurora Ltda",
		"padaira ltda":   "Padaria Aurora Ltda",
		"ромашка":        "ООО «Ромашка»",
		"рамашка":        "ООО «Ромашка»",
		"山田":             "株式会社山田製作所",
		"365":            "365; 365 Holdings",
		"366":            "",
		"att":            "AT&T Inc",
		`"not" OR near*`: "Near OR Not",
		"'&|!:*":         "",
	} {
		var names []string
		for _, company := range allOf[history.CompanyScore](s, "/companies?limit=2&name="+url.QueryEscape(typed)) {
			names = append(names, company.Name)
		}
		if got := strings.Join(names, "; "); got != want {
			t.Errorf("%q finds %q, want %q", typed, got, want)
		}
	}
}
