package access_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestRoles(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	nobody, stranger := Caller{T: t, URL: s.URL}, Caller{T: t, URL: s.URL, Key: "guess"}
	client, author, reviewer := s.As("cleo", "client"), s.As("ana", "author"), s.As("rui", "reviewer")

	for line, want := range map[string][5]int{
		"GET /healthz":            {200, 200, 200, 200, 200},
		"GET /score_evaluations":  {401, 401, 200, 200, 200},
		"POST /score_evaluations": {401, 401, 400, 403, 403},
		"GET /admin/algorithms":   {401, 401, 403, 200, 200},
		"GET /ADMIN/algorithms":   {404, 404, 404, 404, 404},
		"POST /admin/algorithms":  {401, 401, 403, 422, 403},
		"GET /admin/audit":        {401, 401, 403, 403, 200},
		"POST /admin/keys":        {401, 401, 403, 403, 403},
		"PUT /admin/sources/x":    {401, 401, 403, 403, 403},
	} {
		for i, caller := range []Caller{nobody, stranger, client, author, reviewer} {
			if got := caller.Call(line, nil).Status; got != want[i] {
				t.Errorf("%s by caller %d: got %d, want %d", line, i, got, want[i])
			}
		}
	}
}

func TestAccessEndsOnEveryProcessBeforeTheReply(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	other := Start(t, Options{Redis: s.Redis})
	for name, end := range map[string]func(){
		"ana": func() { s.Call("DELETE /admin/keys/ana", nil).Want(http.StatusNoContent) },
		"bea": func() { s.Call("DELETE /admin/users/bea", nil).Want(http.StatusNoContent) },
		"cid": func() { s.Call("PATCH /admin/users/cid", `{"roles":["client"]}`).Want(http.StatusOK) },
	} {
		author := other.As(name, "author")
		author.Call("GET /me", nil).Want(http.StatusOK, name)
		end()
		author.Call("GET /me", nil).Want(http.StatusUnauthorized)
	}
}

func TestKeysAndUsersAreChecked(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.As("ana", "author")
	s.Call("POST /admin/keys", `{"name":"ci","role":"author"}`).Want(http.StatusUnprocessableEntity, "belongs to a person")
	s.Call("POST /admin/keys", `{"name":"ci","role":"reviewer","user":"ana"}`).Want(http.StatusUnprocessableEntity, "does not have the role")
	s.Call("POST /admin/keys", `{"name":"ci","role":"root"}`).Want(http.StatusUnprocessableEntity, `"field":"role"`)
	s.Call("POST /admin/keys", `{"name":"ci","rol":"client"}`).Want(http.StatusUnprocessableEntity, `"field":"rol"`)
	s.Call("POST /admin/keys", `{"name":"ana","role":"client"}`).Want(http.StatusConflict)
	s.Call("POST /admin/users", `{"name":"Ana/1","roles":["author"]}`).Want(http.StatusUnprocessableEntity, `"field":"name"`)
	s.Call("PATCH /admin/users/ana", `{"password":"short"}`).Want(http.StatusUnprocessableEntity, `"field":"password"`)
	s.Call("DELETE /admin/users/admin", nil).Want(http.StatusConflict)
}

func TestSecretsAreStoredOnlyAsHashes(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	const password = "correct horse battery"
	key := Decode[access.IssuedKey](s.Call("POST /admin/keys", `{"name":"shop","role":"client"}`).Want(http.StatusCreated)).Secret
	s.Call("PATCH /admin/users/admin", access.UserChange{Password: password}).Want(http.StatusOK)

	stored := map[string]string{}
	redis := s.Queue.Tasks
	for _, name := range redis.Keys(t.Context(), "assay:*").Val() {
		stored[name] = fmt.Sprint(redis.HGetAll(t.Context(), name).Val(), redis.Get(t.Context(), name).Val())
	}
	stored["users"] = rowsOf[access.Account](s, "users")
	stored["api_keys"] = rowsOf[access.StoredKey](s, "api_keys")
	stored["audit_entries"] = rowsOf[db.AuditEntry](s, "audit_entries")
	for name, content := range stored {
		for _, secret := range []string{key, password, AdminKey} {
			if strings.Contains(content, secret) {
				t.Errorf("%s holds %q", name, secret)
			}
		}
	}
	for _, path := range []string{"/admin/users", "/admin/users/admin", "/admin/keys", "/admin/audit"} {
		body := string(s.Call("GET "+path, nil).Want(http.StatusOK).Body)
		if strings.Contains(body, auth.HashKey(key)) || strings.Contains(body, "$2a$") {
			t.Errorf("%s shows a hash: %s", path, body)
		}
	}
}

func rowsOf[T any](s *Server, table string) string {
	rows, err := db.All[T](s.T.Context(), s.Queue.DB, "SELECT * FROM "+table)
	Check(s.T, err)
	return fmt.Sprint(rows)
}
