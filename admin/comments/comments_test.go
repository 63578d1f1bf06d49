package comments_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/admin/notifications"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
)

const sizeComments = "/admin/algorithms/size/versions/1/comments"

func postComment(c Caller, parent int, body string) int {
	return Decode[comments.Comment](c.Call("POST "+sizeComments, comments.NewComment{Parent: parent, Body: body}).Want(http.StatusCreated)).ID
}

// outline spells threads as in "a(b c(+2))", where +2 counts replies that were not loaded.
func outline(threads []comments.Thread) string {
	var parts []string
	for _, thread := range threads {
		below := outline(thread.Replies)
		if more := thread.ReplyCount - len(thread.Replies); more != 0 {
			below += fmt.Sprintf("%+d", more)
		}
		parts = append(parts, strings.TrimSuffix(thread.Body+"("+below+")", "()"))
	}
	return strings.Join(parts, " ")
}

func wantOutline(c Caller, query, want string) {
	c.T.Helper()
	if got := outline(Get[db.Page[comments.Thread]](c, sizeComments+query).Items); got != want {
		c.T.Errorf("%s: got %s, want %s", query, got, want)
	}
}

func TestThreadsLoadByParentAndDepth(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Upload(Threshold("size", 1))
	s.Upload(Threshold("size", 2))
	a := postComment(s.Caller, 0, "a")
	b := postComment(s.Caller, a, "b")
	postComment(s.Caller, postComment(s.Caller, b, "c"), "d")
	postComment(s.Caller, a, "e")
	postComment(s.Caller, 0, "f")
	wantOutline(s.Caller, "", "a(+2) f")
	wantOutline(s.Caller, "?depth=2&limit=1", "a(b(+1) e)")
	wantOutline(s.Caller, "?depth=20", "a(b(c(d)) e) f")
	wantOutline(s.Caller, fmt.Sprintf("?parent=%d&depth=2", a), "b(c(+1)) e")
	s.Call("GET "+sizeComments+"?depth=21", nil).Want(http.StatusUnprocessableEntity, "at most 20")

	s.Call("POST "+sizeComments, `{"body":"here","line":13}`).Want(http.StatusCreated, `"line":13`)
	for body, want := range map[string]string{
		`{"body":" "}`:                                   "body: is required",
		`{"body":"x","line":14}`:                         "from 1 to 13",
		`{"body":"x","parent":99}`:                       "has no comment 99",
		`{"body":"x","parent":1,"line":1}`:               "line: cannot be given in a reply",
		`{"body":"` + strings.Repeat("x", 20_000) + `"}`: "is longer than",
	} {
		s.Call("POST "+sizeComments, body).Want(http.StatusUnprocessableEntity, want)
	}
	s.Call("POST /admin/algorithms/size/versions/2/comments", `{"body":"x","parent":1}`).Want(http.StatusUnprocessableEntity, "has no comment 1")

	s.Call(fmt.Sprint("DELETE /admin/comments/", b), nil).Want(http.StatusNoContent)
	wantOutline(s.Caller, "?depth=20", "a(e) f here")
	s.Call(fmt.Sprint("GET /admin/comments/", b+2), nil).Want(http.StatusNotFound)
}

func TestACommentBelongsToItsAuthorAndTakesOneVoteAPerson(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	ana, rui := s.As("ana", auth.Author), s.As("rui", auth.Reviewer)
	ana.Upload(Threshold("size", 1))
	id := postComment(rui, 0, "why?")
	path := fmt.Sprint("/admin/comments/", id)
	postComment(ana, id, "because")
	postComment(rui, id, "to myself")

	s.Call("PATCH "+path, `{"body":"no"}`).Want(http.StatusForbidden)
	rui.Call("PATCH "+path, `{"body":""}`).Want(http.StatusUnprocessableEntity)
	rui.Call("PATCH "+path, `{"body":"why so?"}`).Want(http.StatusOK, `"body":"why so?"`, `"edited_at":"`)
	ana.Call("DELETE "+path, nil).Want(http.StatusForbidden)
	for _, vote := range []string{"1", "1", "-1", "1", "-1"} {
		ana.Call("PUT "+path+"/vote", `{"vote":`+vote+`}`).Want(http.StatusOK, `"votes":{"ana":`+vote+`}`)
	}
	ana.Call("PUT "+path+"/vote", `{"vote":0}`).Want(http.StatusOK, `"votes":{}`)
	ana.Call("PUT "+path+"/vote", `{"vote":5}`).Want(http.StatusUnprocessableEntity)
	ana.Call("PUT "+path+"/vote", nil).Want(http.StatusUnprocessableEntity, "vote: is required")

	ana.WantInbox("commented", "replied")
	rui.WantInbox("replied", "voted_up", "voted_down")
	for range 2 {
		rui.Call("POST /me/notifications/2/read", nil).Want(http.StatusNoContent)
		rui.Call("GET /me/notifications", nil).Want(http.StatusOK, `"unread":2`, `"read":true`)
	}
	ana.Call("POST /me/notifications/3/read", nil).Want(http.StatusNotFound)
	rui.Call("POST /me/notifications/read", nil).Want(http.StatusNoContent)
	rui.Call("POST /me/notifications/1/read", nil).Want(http.StatusNoContent)
	postComment(ana, id, "one more")
	rui.WantInbox("replied", "replied", "voted_up", "voted_down")
	if inbox := Get[notifications.NotificationPage](rui, "/me/notifications"); inbox.Unread != 1 || inbox.Items[0].Read || !inbox.Items[1].Read {
		t.Errorf("got %+v", inbox)
	}
	s.Call("DELETE "+path, nil).Want(http.StatusNoContent)
}

func TestAReplyTellsThoseInItsThreadAndTheAuthorOfTheVersion(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	ana, rui, eva := s.As("ana", auth.Author), s.As("rui", auth.Reviewer), s.As("eva", auth.Reviewer)
	ana.Upload(Threshold("size", 1))
	top := postComment(rui, 0, "why?")
	postComment(eva, top, "and why not?")
	postComment(rui, top, "eva, because")
	postComment(s.Caller, 0, "another matter")
	ana.WantInbox("commented", "commented", "commented", "commented")
	rui.WantInbox("replied")
	eva.WantInbox("replied")
}

func TestARepeatedPostMakesOneCommentAndOneNotification(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	ana, other := s.As("ana", auth.Author), Start(t, Options{Redis: s.Redis})
	ana.Upload(Threshold("size", 1))
	var posting sync.WaitGroup
	for _, server := range []*Server{s, other, s, other} {
		posting.Go(func() { server.Call("POST "+sizeComments, `{"body":"once"}`, "Idempotency-Key", "k") })
	}
	posting.Wait()
	s.Call("POST "+sizeComments, `{"body":"once"}`, "Idempotency-Key", "k").Want(http.StatusOK, `"id":1`)
	s.Call("POST "+sizeComments, `{"body":"else"}`, "Idempotency-Key", "k").Want(http.StatusUnprocessableEntity, "used before")
	ana.Call("POST "+sizeComments, `{"body":"mine"}`, "Idempotency-Key", "k").Want(http.StatusCreated)
	wantOutline(ana, "", "once mine")
	ana.WantInbox("commented")
	s.Call("DELETE /admin/comments/1", nil).Want(http.StatusNoContent)
	s.Call("POST "+sizeComments, `{"body":"once"}`, "Idempotency-Key", "k").Want(http.StatusGone)
}

func TestAHugeThreadIsReadInPartsAndDeletedWhole(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Upload(Threshold("size", 1))
	root := postComment(s.Caller, 0, "root")
	for i, deepest := 0, root; i < 600; i++ {
		deepest = postComment(s.Caller, deepest, "deep")
		postComment(s.Caller, postComment(s.Caller, root, "wide"), "leaf")
	}
	s.Call("PUT /admin/comments/1700/vote", `{"vote":1}`).Want(http.StatusOK)
	postComment(s.Caller, 0, "kept")
	page := s.Call(fmt.Sprintf("GET %s?parent=%d&depth=20&limit=1000", sizeComments, root), nil).Want(http.StatusOK)
	if loaded := strings.Count(string(page.Body), `"body"`); loaded != 601+500 {
		t.Errorf("loaded %d comments", loaded)
	}

	s.Call(fmt.Sprint("DELETE /admin/comments/", root), nil).Want(http.StatusNoContent)
	wantOutline(s.Caller, "?depth=20", "kept")
	for table, want := range map[string]int{"comments": 1, "comment_votes": 0} {
		if left, err := db.One[int](t.Context(), s.Queue.DB, "SELECT count(*) FROM "+table); err != nil || left != want {
			t.Errorf("%s has %d rows, want %d (%v)", table, left, want, err)
		}
	}
}

func TestCommentsComeInPagesAndNoIDIsGivenTwice(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Upload(Threshold("size", 1))
	postComment(s.Caller, 0, "a\x00é")
	postComment(s.Caller, 0, "b")
	last := postComment(s.Caller, 0, "gone")
	s.Call(fmt.Sprint("DELETE /admin/comments/", last), nil).Want(http.StatusNoContent)
	if id := postComment(s.Caller, 0, "c"); id <= last {
		t.Errorf("got the id %d after %d", id, last)
	}
	wantOutline(s.Caller, "?limit=2", "a\x00é b")
	wantOutline(s.Caller, "?cursor="+*Get[db.Page[comments.Thread]](s.Caller, sizeComments+"?limit=2").Next, "c")
	s.Call("GET "+sizeComments+"?cursor=x", nil).Want(http.StatusUnprocessableEntity, `"field":"cursor"`)
	s.Call("GET /admin/algorithms/size/versions/2/comments", nil).Want(http.StatusNotFound)
}
