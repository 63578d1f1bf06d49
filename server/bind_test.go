package server_test

import (
	"net/http"
	"testing"

	. "github.com/assay-engine/assay/test/servertest"
)

func TestAParameterThatWouldWidenTheReplyIsRefused(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	for line, want := range map[string]string{
		"GET /score_evaluations?status=waiting&status=processed": "status: may be given only once",
		"GET /score_evaluations?national_id=":                    "national_id: is blank",
		"GET /export?where=":                                     "where: is blank",
		"POST /admin/webhooks/any/redeliver?evaluation_id=":      "evaluation_id: is blank",
	} {
		server.Call(line, nil).Want(http.StatusUnprocessableEntity, want)
	}
	server.Call("GET /score_evaluations?cursor=", nil).Want(http.StatusOK)
}

func TestABodyMayBeginWithAByteOrderMark(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	server.Call("POST /admin/leaderboards", "\uFEFF"+`{"name": "best", "size": 5}`).Want(http.StatusCreated)
}

func TestAListIsSearchedByNameOrIdentifier(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	server.Call("PUT /admin/lists/watch?map=name%3Dwho&map=identifiers%3Dcode", "who,code\nZephyr Holdings,Z-1\n").Want(http.StatusCreated)
	for _, query := range []string{"name=zephyr+holdings+ltd", "identifier=z1"} {
		server.Call("GET /admin/lists/watch/search?"+query, nil).Want(http.StatusOK, `{"items":[{`, "Zephyr Holdings")
	}
	server.Call("GET /admin/lists/watch/search?identifier=z2", nil).Want(http.StatusOK, `{"items":[],"next":null}`)
}
