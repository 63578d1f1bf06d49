package server_test

import (
	"net/http"
	"testing"

	. "github.com/assay-engine/assay/test/servertest"
)

func TestEverySpellingOfACountryIsOneCompany(t *testing.T) {
	s := Start(t, Options{})
	script := func(selector string) string {
		return `return { name = "british", should_run_for = '` + selector + `',
			generate_context = function() return {} end, evaluate_context = function() return "positive" end }`
	}
	s.Deploy(script(`company.country == "GB"`))
	for _, country := range []string{"GB", "uk", "GBR", "United Kingdom"} {
		if got := s.Score(`{"name":"A","national_id":"1","country":"` + country + `"}`)[0]; got.TrustScore != 1 {
			t.Errorf("%s escaped the rule", country)
		}
	}
	s.Call("GET /companies/uk:1", nil).Want(http.StatusOK, "GB")

	const where, advice = `company.country == "UK"`, `write \"GB\"`
	for route, body := range map[string]map[string]any{
		"POST /admin/algorithms":   {"source": script(where)},
		"POST /admin/leaderboards": {"name": "a", "size": 1, "where": where},
		"POST /admin/webhooks":     {"name": "a", "url": s.URL, "where": where},
	} {
		s.Call(route, body).Want(http.StatusUnprocessableEntity, advice)
	}
}
