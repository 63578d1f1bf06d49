package model

import (
	"net/http"
	"testing"

	"github.com/assay-engine/assay/test/servertest"
)

// These stories state their outcomes in plain numbers, so they hold even if the model is wrong. An evaluation scores
// 1 for size, 2 unless the registry is down, and 9 or -9 for sanctions.

var innocent, sanctioned = people[0], people[3]

func example(t *testing.T) *world {
	t.Parallel()
	return newWorld(t, 0)
}

func aurora(country string, members ...member) []facts {
	return []facts{{Name: "Aurora", NationalID: "70010001", Country: country, Employees: 10, Members: members}}
}

func (w *world) wantCompany(key string, score float64, complete bool) {
	w.t.Helper()
	got := servertest.Get[companyScore](w.server.Caller, "/companies/"+key)
	same(w, key, summary{Score: score, Complete: complete}, summary{Score: got.TrustScore, Complete: got.Complete})
}

func (w *world) wantBoard(name string, scores ...float64) {
	w.t.Helper()
	same(w, "the board "+name, scores, each(w.boardPage(name).Items, func(row boardRow) float64 { return row.Score }))
}

func TestARetryOfOlderFactsDoesNotClearASanctionedCompany(t *testing.T) {
	w := example(t)
	w.toggleOutage()
	failed := w.submit(aurora("GB"))[0]
	w.toggleOutage()
	w.submit(aurora("GB", sanctioned))
	retried := w.retry(failed)

	w.server.Call("GET /score_evaluations/"+retried.id, nil).Want(http.StatusOK, `"trust_score":12`, `"complete":true`)
	w.wantCompany("GB:70010001", -6, true)
	w.wantBoard("riskiest", -6)
}

func TestErasingAnInnocentMemberBringsBackNoOlderScore(t *testing.T) {
	w := example(t)
	w.submit(aurora("GB"))
	current := w.submit(aurora("GB", innocent, sanctioned))[0]
	w.erase(party{document: innocent.Document})

	w.server.Call("GET /score_evaluations/"+current.id, nil).Want(http.StatusOK, `"company":null`)
	w.wantCompany("GB:70010001", -6, true)
	w.wantBoard("riskiest", -6)
	w.wantBoard("british", -6)
	w.wantBoard("largest", 10)
}

func TestAnOutageHidesNoSanctionedCompanyFromABoard(t *testing.T) {
	w := example(t)
	w.submit(aurora("GB"))
	w.wantBoard("complete", 12)
	w.toggleOutage()
	w.submit(aurora("GB", sanctioned))

	w.wantCompany("GB:70010001", -8, false)
	w.wantBoard("riskiest", -8)
	w.server.Call("GET /leaderboards/riskiest", nil).Want(http.StatusOK, `"complete":false`)
	w.wantBoard("complete")
}

func TestAnOutageSetsNoRecord(t *testing.T) {
	w := example(t)
	w.toggleOutage()
	failed := w.submit(aurora("GB", sanctioned))[0]
	w.wantBoard("worst-large", -8)
	w.toggleOutage()
	w.retry(failed)
	w.wantBoard("worst-large", -6)
}

func TestOneNationalIDInTwoCountriesIsTwoCompanies(t *testing.T) {
	w := example(t)
	w.submit(aurora("GB"))
	w.submit(aurora("BR", sanctioned))

	found := list[companyScore](w, "/companies?name=aurora&order=trust_score")
	keys := each(found, func(c companyScore) company { return c.Company })
	same(w, "the search", []company{"BR:70010001", "GB:70010001"}, keys)
	w.wantBoard("riskiest", -6, 12)
}

func TestEverySpellingOfACountryIsOneCompany(t *testing.T) {
	w := example(t)
	w.submit(aurora("GB"))
	w.submit(aurora("UK"))
	w.submit(aurora("GBR", sanctioned))

	w.wantCompany("GB:70010001", -6, true)
	w.wantCompany("UK:70010001", -6, true)
	w.wantBoard("british", -6)
	w.server.Call("POST /admin/leaderboards", board{Name: "uk", Size: 1, Where: `company.country == "UK"`}).
		Want(http.StatusUnprocessableEntity, "where", "GB")
	hook := map[string]string{"name": "uk", "url": w.server.URL, "where": `company.country == "UK"`}
	w.server.Call("POST /admin/webhooks", hook).Want(http.StatusUnprocessableEntity, "where", "GB")
}
