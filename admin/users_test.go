package admin_test

import (
	"net/http"
	"testing"

	. "github.com/assay-engine/assay/test/servertest"
)

func TestNoUserCanPassForAssayInTheAuditLog(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Call("GET /admin/audit", nil).Want(http.StatusOK, `"actor":"system"`)
	s.Call("POST /admin/users", `{"name":"system","roles":["admin"]}`).Want(http.StatusUnprocessableEntity, `"field":"name"`)
}
