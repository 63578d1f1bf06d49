package access_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// start sends a request, and returns once the server has let it in: the bucket of the key's rate limit shows that.
// The function that it gives waits for the status.
func start(s *Server, as Caller, key, line string, body any) (await func() int) {
	status := make(chan int, 1)
	go func() {
		defer close(status)
		status <- as.Call(line, body).Status
	}()
	testkit.Eventually(s.T, "the request is let in", func() bool {
		return len(s.Queue.Tasks.Keys(s.T.Context(), "assay:bucket:key:"+key+":*").Val()) > 0
	})
	return func() int { return <-status }
}

// limited is [Caller.As] with a rate limit, for [start].
func limited(s *Server, name string, role auth.Role) Caller {
	caller := s.As(name, role)
	s.Call("PUT /admin/keys/"+name+"/rate_limit", `{"per_second":0.01,"burst":100}`).Want(http.StatusOK)
	return caller
}

// holdChanges keeps every change waiting while it runs meanwhile.
func holdChanges(s *Server, meanwhile func(*db.Tx)) {
	Check(s.T, s.Queue.DB.Change(s.T.Context(), db.System, func(tx *db.Tx) error {
		meanwhile(tx)
		return nil
	}))
}

func TestTwoAdminsCannotRemoveEachOtherAtOnce(t *testing.T) {
	t.Parallel()
	for _, way := range []struct {
		line string
		body any
		done int
	}{
		{"DELETE /admin/users/", nil, http.StatusNoContent},
		{"PATCH /admin/users/", `{"roles":["author"]}`, http.StatusOK},
		{"DELETE /admin/keys/", nil, http.StatusNoContent},
	} {
		t.Run(way.line, func(t *testing.T) {
			t.Parallel()
			s := Start(t, Options{NoWorkers: true})
			other := Start(t, Options{Redis: s.Redis, NoWorkers: true})
			ana, bea := limited(s, "ana", auth.Admin), limited(other, "bea", auth.Admin)
			var first, second func() int
			holdChanges(s, func(*db.Tx) {
				first = start(s, ana, "ana", way.line+"bea", way.body)
				second = start(other, bea, "bea", way.line+"ana", way.body)
			})
			winner, got := ana, []int{first(), second()}
			if got[0] != way.done {
				winner = bea
			}
			if slices.Sort(got); !slices.Equal(got, []int{way.done, http.StatusUnauthorized}) {
				t.Fatalf("got the statuses %v", got)
			}
			winner.Call("GET /admin/users", nil).Want(http.StatusOK)
		})
	}
}

var losses = map[string]string{
	"deleted": "UPDATE users SET deleted_at = 1 WHERE name = $1",
	"demoted": `UPDATE users SET roles = '["client"]' WHERE name = $1`,
	"revoked": "UPDATE api_keys SET revoked_at = 1 WHERE name = $1",
}

func TestAChangeOnItsWayIsRefusedOnceAccessIsLost(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Upload(Threshold("size", 1))
	for loss, statement := range losses {
		for i, request := range [][2]string{
			{"POST /admin/users", `{"name":"friend","roles":["admin"]}`},
			{"POST /admin/keys", `{"name":"spare","role":"admin","user":"admin"}`},
			{"POST /admin/algorithms/size/versions/1/comments", `{"body":"late"}`},
		} {
			name := fmt.Sprint(loss, i)
			caller := limited(s, name, auth.Admin)
			var await func() int
			holdChanges(s, func(tx *db.Tx) {
				await = start(s, caller, name, request[0], request[1])
				Check(t, tx.Exec(statement, name))
			})
			if status := await(); status != http.StatusUnauthorized {
				t.Errorf("%s by one who was %s: got %d", request[0], loss, status)
			}
		}
	}
	for _, entry := range Get[db.Page[db.AuditEntry]](s.Caller, "/admin/audit?limit=1000").Items {
		if entry.Actor != access.FirstAdmin && entry.Actor != db.System {
			t.Errorf("a refused change was logged: %+v", entry)
		}
	}
}
