package console_test

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/admin/privacy"
	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/source"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// postFile is [visitor.post] with a file.
func (v *visitor) postFile(path, content string, fields ...string) answer {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for fields = append(fields, "csrf", v.token); len(fields) > 0; fields = fields[2:] {
		Check(v.t, form.WriteField(fields[0], fields[1]))
	}
	file, err := form.CreateFormFile("file", "upload.csv")
	Check(v.t, err)
	_, err = file.Write([]byte(content))
	Check(v.t, err)
	Check(v.t, form.Close())
	return v.request(http.MethodPost, path, body.String(), "Content-Type", form.FormDataContentType())
}

func TestFilesAreCheckedWholeBeforeAnythingIsStored(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	addUser(server, "root", auth.Admin)
	root := signedIn(t, server, "root")
	root.postFile("/console/submit/file", "name,national_id\nA,1\n,2\nC,3\nD,\n").want(http.StatusUnprocessableEntity, `Line 3: <span data-field="">name`, `Line 5: <span data-field="">national_id`)
	root.postFile("/console/submit/file", "name,national_id\n").want(http.StatusUnprocessableEntity)
	server.Call("GET /score_evaluations", nil).Want(http.StatusOK, `"items":[]`)
	if left, err := db.One[int](t.Context(), server.Queue.DB, "SELECT count(*) FROM batches"); err != nil || left > 0 {
		t.Errorf("%d batches are left: %v", left, err)
	}
	const file = "[{\r\n\"name\": \"A\",\r\n\"national_id\": \"1\"}]"
	first := root.postFile("/console/submit/file", file, "set", "country = BR", "once", "a").want(http.StatusSeeOther)
	again := root.postFile("/console/submit/file", file, "set", "country = BR", "once", "a").want(http.StatusSeeOther)
	if first.Header.Get("Location") != again.Header.Get("Location") {
		t.Error("a file that was sent twice made two batches")
	}
	root.get(first.Header.Get("Location")).want(http.StatusOK, "upload.csv", "BR 1")

	root.postFile("/console/lists", "who\nZephyr Holdings\n", "name", "watch", "map", "name=who").want(http.StatusSeeOther)
	root.get("/console/lists/watch?q=zephyr+holdings+ltd").want(http.StatusOK, "Version 1 is live, with 1 entry", "<b>Zephyr Holdings</b>")
}

func TestEvaluationsAreFoundByNameIDStatusAndDay(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	addUser(server, "lia", auth.Client)
	scored := server.Score(`{"name":"Société Générale","national_id":"552.120-222","country":"FR"}`)[0]
	lia, today := signedIn(t, server, "lia"), scored.CreatedAt.Format("2006-01-02")
	for query, found := range map[string]bool{
		"q=societe+gen": true, "q=552120222": true, "q=fr:552-120-222": true, "from=" + today + "&to=" + today: true, "q=soc&status=processed": true,
		"q=generale": true, "q=nerale": false, "q=gb:552120222": false, "q=%3F%3F": false, "to=2001-01-01": false, "q=soc&status=timed_out": false,
	} {
		if strings.Contains(lia.get("/console/evaluations?"+query).want(http.StatusOK).body, scored.ID) != found {
			t.Errorf("%s: found should be %v", query, found)
		}
	}
	lia.get("/console/evaluations?from=yesterday").want(http.StatusUnprocessableEntity, "must be a date")
	lia.get("/console/evaluations?q=" + scored.ID).want(http.StatusSeeOther)
}

func TestAnUnfinishedEvaluationSaysSo(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	addUser(server, "lia", auth.Client)
	page := signedIn(t, server, "lia").get("/console/evaluations/"+server.Submit(Company(1))[0].ID).want(http.StatusOK, "is being scored", "data-poll")
	if strings.Contains(page.body, "Trust score") {
		t.Error("the page shows a score")
	}
}

func TestShadowsThreadsAndNotifications(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	author := addUser(server, "ana", auth.Author)
	addUser(server, "rui", auth.Reviewer)
	server.Deploy(Threshold("size", 5))
	author.Upload(Threshold("size", 10))
	ana, rui := signedIn(t, server, "ana"), signedIn(t, server, "rui")
	const version = "/console/algorithms/size/versions/2"
	await := func(person *visitor, path, text string) {
		testkit.Eventually(t, path+" shows "+text, func() bool { return strings.Contains(person.get(path).body, text) })
	}

	ana.post(version+"/activate", "live", "1").want(http.StatusForbidden, "needs the approval")
	rui.post(version+"/approve", "live", "0").want(http.StatusConflict, "you expected no version")
	ana.post(version + "/shadow").want(http.StatusSeeOther)
	server.Score(Company(1, `"employees":7`))
	await(ana, version, "1 flipped of 1 new decision")
	ana.post(version + "/shadow/stop").want(http.StatusSeeOther)
	await(ana, version, "Shadow ended")

	rui.post(version+"/comments", "body", "Why ten?").want(http.StatusSeeOther)
	await(ana, "/console/notifications", "Notifications, 1 unread")
	ana.post("/console/notifications/1/open", "next", version+"#comment-1").want(http.StatusSeeOther)
	ana.get(version).want(http.StatusOK, "Why ten?", "Notifications, 0 unread")

	last := 1
	for range comments.MaxThreadDepth {
		last = Decode[comments.Comment](author.Call("POST /admin/algorithms/size/versions/2/comments", comments.NewComment{Body: "Deeper", Parent: last})).ID
	}
	ana.get(version).want(http.StatusOK, `href="/console/comments/20">1 more reply`)
	ana.get("/console/comments/20").want(http.StatusOK, `id="comment-21"`)
	ana.post("/console/comments/1/delete").want(http.StatusForbidden)
	rui.post("/console/comments/1/delete").want(http.StatusConflict, "has not shown you")
	var replies string
	for id := 2; id <= 21; id++ {
		replies += fmt.Sprint(id, " ")
	}
	rui.post("/console/comments/1/delete", "seen", replies).want(http.StatusSeeOther)
	ana.get("/console/comments/20").want(http.StatusNotFound)
}

func TestAnErasedCompanyIsGoneFromEveryPageAndItsScoreStays(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	addUser(server, "root", auth.Admin)
	furnish(t, server)
	erased := Get[db.Page[score.Evaluation]](server.Caller, "/score_evaluations?national_id=2").Items[0].ID
	started := server.Call("POST /admin/erasures", privacy.NewErasure{Party: privacy.Party{Country: "GB", NationalID: "2"}}).Want(http.StatusAccepted)
	testkit.Eventually(t, "the erasure ends", func() bool {
		return Get[privacy.Erasure](server.Caller, "/admin/erasures/"+Decode[privacy.Erasure](started).ID).FinishedAt != nil
	})

	root := signedIn(t, server, "root")
	root.get("/console/evaluations/"+erased).want(http.StatusOK, "Erased company", "data was erased", `<span class="score positive">&#43;1</span>`)
	root.get("/console/evaluations/" + erased + "/replay").want(http.StatusGone)
	root.get("/console/algorithms/size/versions/2").want(http.StatusOK, "Erased company")
	for address, page := range crawl(root) {
		if strings.Contains(page, "Firm 2") {
			t.Errorf("%s still names the company", address)
		}
	}
}

func TestOnlyThisBuildsFilesMayBeKeptForGood(t *testing.T) {
	t.Parallel()
	visitor := newVisitor(t, Start(t, Options{NoWorkers: true}))
	own := regexp.MustCompile(`/console/static/\w+/console.css`).FindString(visitor.get("/console/sign-in").body)
	for path, want := range map[string]string{own: "immutable", "/console/static/another/console.css": "no-store"} {
		if caching := visitor.get(path).want(http.StatusOK).Header.Get("Cache-Control"); !strings.Contains(caching, want) {
			t.Errorf("%s comes with %q", path, caching)
		}
	}
}

func TestABacktestOfNothingIsNoEvidence(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	addUser(server, "ana", auth.Author).Upload(Threshold("size", 5))
	ana := signedIn(t, server, "ana")
	const version = "/console/algorithms/size/versions/1"
	ana.post(version + "/backtests").want(http.StatusSeeOther)
	testkit.Eventually(t, "the backtest ends", func() bool { return !strings.Contains(ana.get(version).body, "Backtest running") })
	ana.get(version).want(http.StatusOK, "No past decision was examined")
}

func TestAReplayNamesTheRunsThatItSkipped(t *testing.T) {
	t.Parallel()
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(silent.Close)
	server := Start(t, Options{Settings: cli.Settings{EvaluationTimeout: 2 * time.Second}})
	addUser(server, "lia", auth.Client)
	server.Call("PUT /admin/sources/registry", source.Config{Kind: source.HTTP, BaseURL: silent.URL}).Want(http.StatusOK)
	server.Deploy(`return {
  name = "asker", should_run_for = "true", sources = { "registry" },
  generate_context = function(company, world) return world.get("registry", "/a") end,
  evaluate_context = function(context) return "positive" end,
}`)
	id := server.Await(server.Submit(Company(1))[0].ID).ID
	signedIn(t, server, "lia").get("/console/evaluations/"+id+"/replay").want(http.StatusOK, "asker was skipped:</b> the run did not finish")
}
