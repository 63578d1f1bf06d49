package console_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/internal/auth"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

var (
	rowName  = regexp.MustCompile(`<th><a class="plain[^>]*>([^<]*)</a>`)
	nextPage = regexp.MustCompile(`rel="next" href="([^"]*)"`)
)

// listed gives the names on every page of a list.
func listed(person *visitor, path string) (names []string) {
	for {
		page := person.get(path).want(http.StatusOK).body
		for _, row := range rowName.FindAllStringSubmatch(page, -1) {
			names = append(names, html.UnescapeString(row[1]))
		}
		next := nextPage.FindStringSubmatch(page)
		if next == nil {
			return names
		}
		path = html.UnescapeString(next[1])
	}
}

func TestOneBoxFindsNamesAndIdentifiers(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	addUser(server, "lia", auth.Client)
	const cooperative = "Cooperativa de Crédito de Livre Admissão de Associados do Vale "
	var companies, cooperatives []string
	add := func(name, country, nationalID string) {
		companies = append(companies, fmt.Sprintf(`{"name":%q,"country":%q,"national_id":%q}`, name, country, nationalID))
	}
	for i := range 60 {
		cooperatives = append(cooperatives, fmt.Sprint(cooperative, "Norte ", i))
		add(cooperatives[i], "BR", fmt.Sprint(9000+i))
	}
	add("Padaria Aurora Ltda", "BR", "1")
	add("ООО «Ромашка»", "RU", "2")
	add("株式会社山田商事", "JP", "3")
	add("Thames Freight", "GB", "04410298")
	add("株式会社ABC物産", "JP", "6")
	add("Namesake in Ireland", "IE", "04410298")
	add("365 Holdings", "US", "4")
	add("Numbered", "US", "365")
	server.Score(companies...)

	lia := signedIn(t, server, "lia")
	for text, want := range map[string][]string{
		"Aurora": {"Padaria Aurora Ltda"}, "aurora padaria": {"Padaria Aurora Ltda"}, "Auorra": {"Padaria Aurora Ltda"},
		"Ромашка": {"ООО «Ромашка»"}, "ромошка": {"ООО «Ромашка»"}, "山田": {"株式会社山田商事"},
		"GB 04410298": {"Thames Freight"}, "gb:04410298": {"Thames Freight"}, "United Kingdom 0441-0298": {"Thames Freight"},
		"abc":      {"株式会社ABC物産"},
		"04410298": {"Namesake in Ireland", "Thames Freight"}, "FR 04410298": nil, "??": nil,
		"365":                    {"365 Holdings", "Numbered"},
		cooperative:              cooperatives,
		cooperative + "Norte 7":  {cooperatives[7]},
		cooperative + "Notre 12": {cooperatives[12]},
	} {
		for _, page := range []string{"companies", "evaluations"} {
			found := listed(lia, "/console/"+page+"?q="+url.QueryEscape(text))
			if slices.Sort(found); !slices.Equal(found, slices.Sorted(slices.Values(want))) {
				t.Errorf("%s: %q finds %q", page, text, found)
			}
		}
	}
	server.Call("GET /companies?q=GB+04410298", nil).Want(http.StatusOK, "Thames Freight")
}

func TestListsFilterSortAndExportWhatTheyShow(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	addUser(server, "lia", auth.Client)
	server.Deploy(Threshold("size", 5), Threshold("large", 50))
	server.Score(Company(1, `"employees":70`), Company(2, `"employees":1`), Company(3, `"employees":7`),
		Company(4, `"employees":"many"`), `{"name":"Abroad","national_id":"5","country":"FR","employees":2}`)
	lia := signedIn(t, server, "lia")
	for query, want := range map[string]string{
		"companies?country=uk&complete=true&order=trust_score":        "Company 2,Company 3,Company 1",
		"companies?complete=false&result=&decision=":                  "Company 4",
		"companies?result=size:positive&result=large:negative":        "Company 3",
		"companies?q=company&result=size:positive&order=-trust_score": "Company 1,Company 3",
		"evaluations?complete=false":                                  "Company 4",
		"evaluations?country=France":                                  "Abroad",
		"evaluations?q=company&result=size:negative":                  "Company 2",
	} {
		if found := strings.Join(listed(lia, "/console/"+query), ","); found != want {
			t.Errorf("%s lists %s", query, found)
		}
		names := strings.Split(want, ",")
		file := lia.get("/console/"+query+"&format=csv").want(http.StatusOK, names...).body
		if strings.Count(file, "\n") != 1+len(names) {
			t.Errorf("%s exports %s", query, file)
		}
		lia.get("/console/"+query+"&format=xlsx").want(http.StatusOK, "xl/workbook.xml")
	}
	lia.get("/console/companies?order=name").want(http.StatusUnprocessableEntity, "Something needs correcting")
}

func TestWhatChangedComparesAnyTwoAndLeadsWithTheLargestCause(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	addUser(server, "lia", auth.Client)
	server.Deploy(Threshold("a_small", 5), strings.Replace(Threshold("z_heavy", 50), "name =", "weight = 4, name =", 1))
	var ids []string
	for _, employees := range []string{"1", "7", "70"} {
		ids = append(ids, server.Score(Company(1, `"employees":`+employees))[0].ID)
	}
	lia := signedIn(t, server, "lia")
	const page = "/console/companies/GB:00000001"
	risen := lia.get(page+"?from="+ids[0]+"&to="+ids[2]).want(http.StatusOK, `positive">&#43;8, better`, "2, better").body
	if strings.Index(risen, "z_heavy <span") > strings.Index(risen, "a_small <span") {
		t.Error("the smaller cause is first")
	}
	lia.get(page+"?from="+ids[2]+"&to="+ids[1]).want(http.StatusOK, `negative">−8, worse`)
}

func TestTheAuditLogShowsWholeDetailsAndFilters(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	addUser(server, "root", auth.Admin)
	server.As("ana", auth.Author).Upload(Threshold("size", 5))
	all := []auth.Role{auth.Client, auth.Author, auth.Reviewer, auth.Admin}
	server.Call("PATCH /admin/users/ana", access.UserChange{Roles: all}).Want(http.StatusOK)
	root := signedIn(t, server, "root")
	for query, want := range map[string]int{
		"actor=ana": 1, "action=key.create&q=ANA": 1, "action=user&q=reviewer": 1, "action=use": 0, "q=%25": 0,
		"to=2001-01-01": 0, "actor=ana&from=2001-01-01": 1,
	} {
		if found := strings.Count(root.get("/console/audit?"+query).want(http.StatusOK).body, "<time"); found != want {
			t.Errorf("%s finds %d entries", query, found)
		}
	}
	granted := root.get("/console/audit?action=user&q=reviewer").body
	if !regexp.MustCompile(`<dd>[^<]*admin[^<]*</dd>`).MatchString(granted) {
		t.Errorf("the grant is not shown: %s", granted)
	}
	server.Call("GET /admin/audit?actor=nobody", nil).Want(http.StatusOK, `"items":[]`)
}

func TestErasureHoldsAndRetentionHaveTheirPages(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	addUser(server, "root", auth.Admin)
	server.Score(Company(1), Company(2))
	root := signedIn(t, server, "root")
	erase := func(nationalID, figure string) {
		t.Helper()
		started := root.post("/console/erasures", "country", "GB", "national_id", nationalID, "erase", "1", "sure", "on")
		page := started.want(http.StatusSeeOther).Header.Get("Location")
		testkit.Eventually(t, "the erasure ends", func() bool { return !strings.Contains(root.get(page).body, "data-poll") })
		root.get(page).want(http.StatusOK, figure+"</dt><dd>1<")
	}
	root.post("/console/holds", "country", "GB", "national_id", "00000001", "reason", "Dispute 7").want(http.StatusSeeOther)
	holds := root.get("/console/holds").want(http.StatusOK, "covers 1 evaluation", "Dispute 7").body
	erase("00000001", "Under a hold")
	root.post(regexp.MustCompile(`/console/holds/[^"]+`).FindString(holds)).want(http.StatusSeeOther)
	server.Call("GET /admin/holds", nil).Want(http.StatusOK, `"items":[]`)

	root.post("/console/erasures", "country", "GB", "national_id", "00000002").want(http.StatusOK, "changing nothing")
	root.post("/console/erasures", "country", "GB", "national_id", "00000002", "erase", "1").
		want(http.StatusUnprocessableEntity, "cannot be undone")
	server.Call("GET /companies/GB:00000002", nil).Want(http.StatusOK)
	erase("00000002", "Evaluations erased")
	server.Call("GET /companies/GB:00000002", nil).Want(http.StatusNotFound)

	root.post("/console/retention", "days", "3O").want(http.StatusUnprocessableEntity, "whole number")
	root.post("/console/retention", "days", "400", "minimum_days", "30").want(http.StatusSeeOther)
	root.get("/console/retention").want(http.StatusOK, "after 400 days", "before 30 days")
}
