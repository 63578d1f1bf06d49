package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/webhooks"
	"github.com/assay-engine/assay/internal/auth"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestTheListOfWebhooksShowsAFailingFilter(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	addUser(server, "root", auth.Admin)
	hook := webhooks.NewWebhook{Name: "crm", URL: server.URL, Where: "company.sales > 1"}
	server.Call("POST /admin/webhooks", hook).Want(http.StatusCreated)
	server.Score(Company(1), Company(2))
	root := signedIn(t, server, "root")
	testkit.Eventually(t, "the list shows the failures", func() bool {
		return strings.Contains(root.get("/console/webhooks").body, "Filter failed on 2 evaluations")
	})
	root.get("/console/webhooks/crm").want(http.StatusOK, "company.sales is missing")
}
