package console_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/admin/webhooks"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/server/console"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestEveryRouteNeedsASessionAndEveryChangeItsToken(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	addUser(server, "root", auth.Admin)
	root, other, stranger := signedIn(t, server, "root"), signedIn(t, server, "root"), newVisitor(t, server)
	own := url.Values{"csrf": {root.token}}
	for line, public := range console.Routes() {
		method, path, _ := strings.Cut(line, " ")
		path = "/console" + regexp.MustCompile(`:\w+`).ReplaceAllString(path, "1")
		if method == http.MethodPost {
			root.send(method, path, own, "Sec-Fetch-Site", "same-site").want(http.StatusForbidden, "another site")
			root.send(method, path, own, "Origin", "https://example.com").want(http.StatusForbidden, "another site")
		}
		switch {
		case public:
		case method == http.MethodPost:
			stranger.post(path).want(http.StatusUnauthorized)
			root.send(method, path, nil).want(http.StatusForbidden, "another site")
			root.send(method, path, url.Values{"csrf": {other.token}}).want(http.StatusForbidden, "another site")
		default:
			stranger.get(path).want(http.StatusSeeOther)
		}
	}
}

func TestARoleReadsInTheConsoleWhatItReadsInTheAPI(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	server.Deploy(Threshold("size", 5))
	for _, role := range auth.Roles {
		api, person := addUser(server, "a-"+string(role), role), signedIn(t, server, "a-"+string(role))
		for page, route := range map[string]string{
			"/evaluations": "/score_evaluations", "/leaderboards": "/leaderboards", "/notifications": "/me/notifications",
			"/algorithms": "/admin/algorithms", "/algorithms/size": "", "/algorithms/size/versions/1": "",
			"/backtests/1": "", "/backtests/1/changes/1": "", "/comments/1": "", "/lists": "", "/lists/a": "/admin/lists/a/versions",
			"/sources": "", "/sources/a": "", "/webhooks": "", "/webhooks/a": "", "/users": "", "/keys": "", "/audit": "",
			"/companies": "/companies", "/batches": "/batches", "/erasures": "", "/holds": "", "/retention": "",
		} {
			if route == "" {
				route = "/admin" + page
			}
			person.get("/console" + page).want(api.Call("GET "+route, nil).Status)
		}
	}
}

// furnish gives every page something to show, with markup wherever a user's text goes.
func furnish(t *testing.T, server *Server) {
	ana := server.As("ana", auth.Author)
	server.Deploy(echo(5), strings.Replace(Threshold("broken", 1), "context.employees >=", "context.missing >=", 1))
	server.Score(marked(1, 3), marked(2, 7), Company(3))
	server.Score(marked(1, 8))
	ana.Call("POST /admin/algorithms", algorithms.Upload{Source: echo(10), Message: markup}).Want(http.StatusCreated)
	const version = "POST /admin/algorithms/size/versions/2/"
	backtest := Decode[backtests.Backtest](ana.Call(version+"backtests", nil).Want(http.StatusAccepted))
	ana.Call(version+"review_request", review.NewReviewRequest{Note: markup})
	ana.Call(version+"comments", comments.NewComment{Body: markup, Line: 2}).Want(http.StatusCreated)
	server.Call(version+"approve", review.NewApproval{Note: markup})
	server.Call("POST /admin/leaderboards", leaderboards.NewLeaderboard{Name: "top", Size: 5}).Want(http.StatusCreated)
	server.Call("PUT /admin/lists/watch", fmt.Sprintf(`[{"name":%q}]`, markup)).Want(http.StatusCreated)
	server.Call("PUT /admin/sources/self", fmt.Sprintf(`{"kind":"http","base_url":%q,"description":%q}`, server.URL, markup)).Want(http.StatusOK)
	server.Call("POST /admin/webhooks", webhooks.NewWebhook{Name: "self", URL: server.URL}).Want(http.StatusCreated)
	testkit.Eventually(t, "the backtest ends", func() bool {
		return Get[backtests.Backtest](server.Caller, "/admin/backtests/"+backtest.ID).Status.Finished()
	})
}

var anchor = regexp.MustCompile(`<a [^>]*href="([^"#]+)`)

// crawl follows every link from the start, and gives the pages by their addresses.
func crawl(person *visitor) map[string]string {
	pages := map[string]string{}
	for waiting := []string{"/console/evaluations"}; len(waiting) > 0; waiting = waiting[1:] {
		if _, seen := pages[waiting[0]]; seen {
			continue
		}
		page := person.get(waiting[0])
		if pages[waiting[0]] = ""; page.StatusCode == http.StatusSeeOther || strings.HasSuffix(waiting[0], "/json") ||
			page.StatusCode == http.StatusOK && page.Header.Get("Content-Disposition") != "" {
			continue
		}
		pages[waiting[0]] = page.want(http.StatusOK, "</html>").body
		for _, link := range anchor.FindAllStringSubmatch(page.body, -1) {
			target, err := page.Request.URL.Parse(html.UnescapeString(link[1]))
			Check(person.t, err)
			waiting = append(waiting, target.RequestURI())
		}
	}
	return pages
}

func TestEveryLinkShownToARoleOpensAndTextStaysText(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	addUser(server, "newcomer", auth.Admin)
	crawl(signedIn(t, server, "newcomer")) // every page while it is empty
	furnish(t, server)
	for _, role := range auth.Roles {
		addUser(server, "a-"+string(role), role)
		pages := crawl(signedIn(t, server, "a-"+string(role)))
		if !strings.Contains(pages["/console/companies/GB:1"], html.EscapeString(markup)) {
			t.Errorf("%s did not reach the company", role)
		}
		for address, page := range pages {
			if strings.Contains(page, "<img src=x") || strings.Contains(page, "ZgotmplZ") {
				t.Errorf("%s holds markup of a user's, or a value that the template refused", address)
			}
			if role == auth.Client && strings.Contains(page, "evaluate_context") {
				t.Errorf("%s shows a script to a client", address)
			}
		}
	}
}

func TestFormsThatSetThingsUp(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	addUser(server, "root", auth.Admin)
	root := signedIn(t, server, "root")
	server.Deploy(Threshold("size", 5))
	id := server.Score(Company(1, `"employees":7`))[0].ID

	root.post("/console/sources", "settings", `{"name": "a", "knid": 1}`).want(http.StatusUnprocessableEntity, "nid</span>: is not a known field")
	root.post("/console/sources", "settings", `{"name": `).want(http.StatusUnprocessableEntity, "JSON")
	root.post("/console/leaderboards", "name", "top", "size", "5", "where", "trust_scor > 0").want(http.StatusUnprocessableEntity, "trust_score")
	for _, step := range []struct {
		path         string
		fields       []string
		route, holds string
	}{
		{"/sources", []string{"settings", fmt.Sprintf(`{"name":"self","kind":"http","base_url":%q}`, server.URL)}, "/admin/sources", `"self"`},
		{"/sources/self/delete", nil, "/admin/sources", `"items":[]`},
		{"/leaderboards", []string{"name", "top", "size", "5", "order", "asc"}, "/leaderboards/top", `"order":"asc"`},
		{"/leaderboards/top/delete", nil, "/leaderboards", `"items":[]`},
		{"/webhooks", []string{"name", "self", "url", server.URL}, "/admin/webhooks", `"self"`},
		{"/webhooks/self/url", []string{"url", server.URL + "/moved"}, "/admin/webhooks", "/moved"},
		{"/webhooks/self/redeliver", []string{"evaluation", id}, "/admin/audit", "webhook.redeliver"},
		{"/webhooks/self/delete", nil, "/admin/webhooks", `"items":[]`},
		{"/users", []string{"name", "ana", "roles", "author", "roles", "reviewer"}, "/admin/users/ana", `["author","reviewer"]`},
		{"/users/ana/roles", []string{"roles", "client"}, "/admin/users/ana", `["client"]`},
		{"/users/ana/delete", nil, "/admin/audit", "user.delete"},
		{"/keys", []string{"name", "app", "role", "client"}, "/admin/keys", `"app"`},
		{"/keys/app/revoke", nil, "/admin/audit?limit=1", "key.revoke"},
		{"/algorithms/size/retire", nil, "/release", `"algorithms":[]`},
	} {
		if reply := root.post("/console"+step.path, step.fields...); reply.StatusCode != http.StatusOK {
			reply.want(http.StatusSeeOther)
		}
		server.Call("GET "+step.route, nil).Want(http.StatusOK, step.holds)
	}
	root.post("/console/audit/verify").want(http.StatusOK, "is intact")
}
