package console_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/internal/auth"
	. "github.com/assay-engine/assay/test/servertest"
)

// company is a server with a provider.
type company struct {
	*Server
	provider *mockoidc.MockOIDC
}

func startCompany(t *testing.T, redis string, noPasswords bool) company {
	mock, err := mockoidc.Run()
	Check(t, err)
	t.Cleanup(func() { _ = mock.Server.Close() })
	provider := &access.Provider{
		Issuer: mock.Issuer(), ClientID: mock.ClientID, ClientSecret: mock.ClientSecret,
		NameClaim: "email", GroupsClaim: "groups",
		Groups: map[auth.Role][]string{auth.Author: {"risk", "data"}, auth.Admin: {"CN=Ops,DC=corp"}},
	}
	settings := cli.Settings{SignIn: access.Methods{Provider: provider, NoPasswords: noPasswords}}
	server := Start(t, Options{Redis: redis, NoWorkers: true, Settings: settings})
	provider.RedirectURL = server.URL + access.CallbackPath
	return company{server, mock}
}

func (c company) expect(subject, email string, groups ...string) {
	c.provider.QueueUser(&mockoidc.MockUser{Subject: subject, Email: email, EmailVerified: true, Groups: groups})
}

// visitProvider gives the path that the provider sends the browser back to. Each edit is a text of the provider's
// address, and what takes its place.
func (v *visitor) visitProvider(edits ...string) string {
	v.t.Helper()
	away := v.get("/console/sso?next=/console/account").want(http.StatusSeeOther).Header.Get("Location")
	if !strings.Contains(away, "code_challenge_method=S256") {
		v.t.Fatalf("%s has no PKCE", away)
	}
	back, err := v.client.Get(strings.NewReplacer(edits...).Replace(away))
	Check(v.t, err)
	defer back.Body.Close()
	return strings.TrimPrefix(back.Header.Get("Location"), v.url)
}

func (c company) signOn(t *testing.T, subject, email string, groups ...string) (*visitor, answer) {
	t.Helper()
	c.expect(subject, email, groups...)
	v := newVisitor(t, c.Server)
	return v, v.get(v.visitProvider())
}

func (c company) wantRoles(t *testing.T, name string, want ...auth.Role) {
	t.Helper()
	user, err := c.Admin.Users.Get(t.Context(), name)
	Check(t, err)
	if !slices.Equal(user.Roles, want) {
		t.Errorf("%s has the roles %v, want %v", name, user.Roles, want)
	}
}

func TestGroupsGiveAndTakeRoles(t *testing.T) {
	t.Parallel()
	c := startCompany(t, "", false)
	const name = "ana.o-neil@corp.example"
	ana, reply := c.signOn(t, "1", "Ana.O'Neil@corp.example", "data", "CN=Ops,DC=corp", "choir")
	if got := reply.want(http.StatusSeeOther).Header.Get("Location"); got != "/console/account" {
		t.Errorf("signing in leads to %q", got)
	}
	ana.get("/console/account").want(http.StatusOK, name, "no password in Assay")
	c.wantRoles(t, name, auth.Author, auth.Admin)
	c.Call("POST /admin/keys", access.NewKey{Name: "laptop", Role: auth.Admin, User: name}).Want(http.StatusCreated)
	c.Call("PATCH /admin/users/"+name, access.UserChange{Password: password}).Want(http.StatusConflict)

	c.signOn(t, "1", "ana.silva@corp.example", "risk") // a new address is the same person
	c.wantRoles(t, name, auth.Author)
	ana.get("/console/keys").want(http.StatusForbidden)
	addUser(c.Server, "root", auth.Admin)
	signedIn(t, c.Server, "root").get("/console/keys").want(http.StatusOK, "Not working: "+name+" lacks this role")

	_, reply = c.signOn(t, "1", "ana.silva@corp.example", "choir")
	reply.want(http.StatusForbidden, "None of your groups")
	if c.wantRoles(t, name); ana.isSignedIn() {
		t.Error("a session outlived the last role")
	}
	_, reply = c.signOn(t, "2", "guest@corp.example")
	reply.want(http.StatusForbidden, "None of your groups")
	c.Call("GET /admin/users/guest@corp.example", nil).Want(http.StatusNotFound)

	c.Call("DELETE /admin/users/"+name, nil).Want(http.StatusNoContent)
	_, reply = c.signOn(t, "1", "ana.silva@corp.example", "risk")
	reply.want(http.StatusForbidden, "was deleted")
}

func TestAUserThatExistsIsTakenOverOnlyByAnAdminsLeave(t *testing.T) {
	t.Parallel()
	c := startCompany(t, "", false)
	const name = "bo@corp.example"
	addUser(c.Server, name, auth.Client)
	_, reply := c.signOn(t, "1", name, "risk")
	reply.want(http.StatusForbidden, "already a user")

	c.Call("PATCH /admin/users/"+name, access.UserChange{SingleSignOn: new(true)}).Want(http.StatusOK)
	newVisitor(t, c.Server).post("/console/sign-in", "name", name, "password", password).want(http.StatusUnauthorized)
	_, reply = c.signOn(t, "1", name, "risk")
	reply.want(http.StatusSeeOther)
	c.wantRoles(t, name, auth.Author)
	_, reply = c.signOn(t, "2", name, "risk") // the address has passed to someone else
	reply.want(http.StatusForbidden, "already a user")
}

func TestASignOnCountsOnlyInTheBrowserThatBeganIt(t *testing.T) {
	t.Parallel()
	c := startCompany(t, "", false)
	for range 4 {
		c.expect("1", "ana@corp.example", "risk")
	}
	ana := newVisitor(t, c.Server)
	ana.get(ana.visitProvider("nonce=", "nonce=other")).want(http.StatusForbidden, "did not confirm")
	ana.get(ana.visitProvider("code_challenge=", "code_challenge=other")).want(http.StatusForbidden, "did not confirm")
	oneTab, another := ana.visitProvider(), ana.visitProvider()
	newVisitor(t, c.Server).get(oneTab).want(http.StatusGone, "another browser")
	ana.get(oneTab).want(http.StatusSeeOther)
	ana.get(another).want(http.StatusSeeOther)
	ana.get(oneTab).want(http.StatusGone)
}

func TestWithPasswordsOffOnlyTheProviderAndTheOperatorLetPeopleIn(t *testing.T) {
	t.Parallel()
	before := Start(t, Options{NoWorkers: true})
	addUser(before, "root", auth.Admin)
	root := signedIn(t, before, "root")
	invitation, err := before.Admin.Sessions.NewLink(t.Context(), access.FirstAdmin)
	Check(t, err)

	c := startCompany(t, before.Redis, true)
	if root.url = c.URL; root.isSignedIn() {
		t.Error("a password's session outlived passwords")
	}
	root.get(invitation).want(http.StatusGone)
	root.post("/console/sign-in", "name", "root", "password", password).want(http.StatusForbidden, "turned off")
	if page := root.get("/console/sign-in").want(http.StatusOK); strings.Contains(page.body, `type="password"`) {
		t.Error("the page asks for a password")
	}

	Check(t, c.provider.Server.Close())
	root.get("/console/sso").want(http.StatusServiceUnavailable, "cannot be reached")
	link, err := access.Recover(t.Context(), c.DB, c.Store, "root")
	Check(t, err)
	root.post(link).want(http.StatusSeeOther)
	root.get("/console/users").want(http.StatusOK)
}

func TestSingleSignOnInABrowser(t *testing.T) {
	t.Parallel()
	c := startCompany(t, "", true)
	c.expect("1", "ana@corp.example", "risk")
	b := newBrowser(t, c.URL)
	b.do(chromedp.Navigate(c.URL + "/console/algorithms"))
	b.click("a", "single sign-on")
	b.see("h1", "Algorithms")
}

func TestRightPasswordsDoNotCountTowardsTheLimit(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	addUser(server, "ana", auth.Author)
	for range 15 {
		signedIn(t, server, "ana")
	}
}

// terse has an ID token with nothing but its subject.
type terse struct{ *mockoidc.MockUser }

func (u terse) Claims(_ []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) { return base, nil }

func TestWhatTheIDTokenLacksIsAskedFor(t *testing.T) {
	t.Parallel()
	c := startCompany(t, "", false)
	c.provider.QueueUser(terse{&mockoidc.MockUser{Subject: "1", Email: "ana@corp.example", Groups: []string{"risk"}}})
	ana := newVisitor(t, c.Server)
	ana.get(ana.visitProvider()).want(http.StatusSeeOther)
	c.wantRoles(t, "ana@corp.example", auth.Author)
}
