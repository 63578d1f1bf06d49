package server_test

import (
	"net/http"
	"strconv"
	"testing"

	"github.com/assay-engine/assay/admin/access"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestARateLimitIsSharedByProcessesAndCanBeChanged(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	other := Start(t, Options{Redis: s.Redis, NoWorkers: true})
	issued := s.Call("POST /admin/keys", `{"name":"shop","role":"client","rate_limit":{"per_second":0.001,"burst":2}}`).Want(http.StatusCreated)
	key := Decode[access.IssuedKey](issued).Secret
	here, there := Caller{T: t, URL: s.URL, Key: key}, Caller{T: t, URL: other.URL, Key: key}

	here.Call("GET /me", nil).Want(http.StatusOK, `"burst":2`)
	there.Call("GET /me", nil).Want(http.StatusOK)
	refusal := here.Call("GET /me", nil).Want(http.StatusTooManyRequests, "rate limit")
	if seconds, _ := strconv.Atoi(refusal.Header.Get("Retry-After")); seconds < 500 || seconds > 1000 {
		t.Errorf("Retry-After is %d", seconds)
	}
	s.Call("GET /me", nil).Want(http.StatusOK)

	s.Call("PUT /admin/keys/shop/rate_limit", `{"per_second":0.002}`).Want(http.StatusOK, `"burst":1`)
	there.Call("GET /me", nil).Want(http.StatusOK)
	there.Call("GET /me", nil).Want(http.StatusTooManyRequests)
	s.Call("DELETE /admin/keys/shop/rate_limit", nil).Want(http.StatusNoContent)
	there.Call("GET /me", nil).Want(http.StatusOK)

	s.Call("PUT /admin/keys/shop/rate_limit", `{}`).Want(http.StatusUnprocessableEntity, `"field":"per_second"`)
	s.Call("POST /admin/keys", `{"name":"x","role":"client","rate_limit":{"per_second":1,"burst":-1}}`).Want(http.StatusUnprocessableEntity, `"field":"rate_limit.burst"`)
	here.Call("DELETE /admin/keys/shop/rate_limit", nil).Want(http.StatusForbidden)
}
