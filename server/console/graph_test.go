package console_test

import (
	"net/http"
	"testing"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/scripts"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestTheCompanysPageDrawsItsOwnersAndLinks(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	server.Call("PUT /admin/lists/sanctions", "name\nViktor Blackwater\n").Want(http.StatusCreated)
	source, err := scripts.Files.ReadFile("sanctioned_ownership.lua")
	Check(t, err)
	server.Deploy(string(source), Threshold("size", 10))
	server.Score(
		Company(1, `"members":[{"document":"00000002","share":60},{"name":"<b>Ann</b>","document":"a1"}]`),
		Company(2, `"members":[{"name":"Viktor Blackwater","share":75},{"document":"00000001","share":25}]`),
		Company(3, `"employees":1`, `"members":[{"name":"Ann","document":"a1"}]`))
	addUser(server, "rita", auth.Reviewer)
	signedIn(t, server, "rita").get("/console/companies/GB:00000001").want(http.StatusOK,
		`class="node bad listed"`, "on sanctions · 52.94% in all", ">60%<", "some hold each other", "&lt;b&gt;Ann",
		`<a href="/console/companies/GB:00000003"><g class="node bad"`)
}
