package access_test

import (
	"net/http"
	"testing"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestNoUserCanPassForAssayInTheAuditLog(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Call("GET /admin/audit", nil).Want(http.StatusOK, `"actor":"system"`)
	s.Call("POST /admin/users", `{"name":"system","roles":["admin"]}`).Want(http.StatusUnprocessableEntity, `"field":"name"`)
}

func TestANameMeansOnePersonForEver(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	ana := s.As("ana", auth.Author)
	ana.Upload(Threshold("size", 1))
	ana.Call("POST /admin/algorithms/size/versions/1/comments", `{"body":"mine"}`).Want(http.StatusCreated)
	s.Call("DELETE /admin/users/ana", nil).Want(http.StatusNoContent)
	s.Stop()

	s = Start(t, Options{Redis: s.Redis, NoWorkers: true})
	s.Call("POST /admin/users", `{"name":"ana","roles":["author"]}`).Want(http.StatusConflict, "a deleted user's")
	s.Call("POST /admin/keys", `{"name":"new","role":"author","user":"ana"}`).
		Want(http.StatusUnprocessableEntity, "there is no user")
	s.Call("PATCH /admin/users/ana", `{"roles":["author"]}`).Want(http.StatusNotFound)
	s.Call("GET /admin/users/ana", nil).Want(http.StatusNotFound)
	s.Call("DELETE /admin/users/ana", nil).Want(http.StatusNotFound)
	s.Call("GET /admin/comments/1", nil).Want(http.StatusOK, `"created_by":"ana"`)
	if users := Get[db.Page[access.User]](s.Caller, "/admin/users").Items; len(users) != 1 {
		t.Errorf("got the users %+v", users)
	}
	if keys := Get[db.Page[access.Key]](s.Caller, "/admin/keys?limit=1&cursor=a").Items; keys[0].RevokedAt == nil {
		t.Errorf("got the keys %+v", keys)
	}
}

func TestANewAdminKeyDoesNotBringBackADeletedAdmin(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	root := s.As("root", auth.Admin)
	bootstrap := func(secret string) Caller {
		_, err := s.Admin.Keys.Bootstrap(t.Context(), secret)
		Check(t, err)
		return Caller{T: t, URL: s.URL, Key: secret}
	}
	root.Call("DELETE /admin/users/admin", nil).Want(http.StatusNoContent)
	bootstrap(AdminKey).Call("GET /me", nil).Want(http.StatusUnauthorized)
	bootstrap("second").Call("GET /me", nil).Want(http.StatusOK, `"user":"admin:2"`)
	bootstrap("third").Call("GET /me", nil).Want(http.StatusOK, `"user":"admin:2"`)
	root.Call("DELETE /admin/users/admin:2", nil).Want(http.StatusNoContent)
	bootstrap("fourth").Call("GET /me", nil).Want(http.StatusOK, `"user":"admin:3"`)
	root.Call("GET /admin/users/admin", nil).Want(http.StatusNotFound)
}
