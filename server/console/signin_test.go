package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/store"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestTheFirstAdminsLinkSurvivesAPreviewAndWorksOnce(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	wantSetup := func(want bool) {
		t.Helper()
		if needed, err := server.Admin.Sessions.NeedsSetup(t.Context()); err != nil || needed != want {
			t.Fatalf("NeedsSetup gives %v, %v; want %v", needed, err, want)
		}
	}
	addUser(server, "ana", auth.Author)
	wantSetup(true)
	link, err := server.Admin.Sessions.NewLink(t.Context(), access.FirstAdmin)
	Check(t, err)

	preview, person := newVisitor(t, server), newVisitor(t, server)
	preview.get(link).want(http.StatusOK, "Choose a password")
	person.post(link, "password", "short").want(http.StatusUnprocessableEntity, "12")
	person.post(link, "password", password).want(http.StatusSeeOther)
	if preview.isSignedIn() || !person.isSignedIn() {
		t.Fatal("only the one who sent the form should be signed in")
	}
	preview.post(link, "password", password).want(http.StatusGone)
	wantSetup(false)

	link, err = server.Admin.Sessions.NewLink(t.Context(), access.FirstAdmin)
	Check(t, err)
	newVisitor(t, server).post(link, "password", "this one is ignored").want(http.StatusSeeOther)
	newVisitor(t, server).post(link).want(http.StatusGone)
	signedIn(t, server, access.FirstAdmin)
}

func TestASessionEnds(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	addUser(server, "root", auth.Admin)
	root := signedIn(t, server, "root")
	for name, end := range map[string]func(user string, session *visitor){
		"sign-out": func(_ string, session *visitor) {
			address, _ := url.Parse(server.URL)
			kept := session.client.Jar.Cookies(address)
			session.post("/console/sign-out").want(http.StatusSeeOther)
			session.client.Jar.SetCookies(address, kept)
		},
		"own-change": func(user string, _ *visitor) {
			other := signedIn(t, server, user)
			other.post("/console/account", "current", "wrong", "password", password+"!").want(http.StatusUnprocessableEntity, "is wrong")
			other.post("/console/account", "current", password, "password", password+"!").want(http.StatusSeeOther)
			other.get("/console/account").want(http.StatusOK, "Your password is changed")
		},
		"reset": func(user string, _ *visitor) {
			root.post("/console/users/"+user+"/invite").want(http.StatusOK, access.LinkPath)
		},
		"deletion": func(user string, _ *visitor) {
			server.Call("DELETE /admin/users/"+user, nil).Want(http.StatusNoContent)
			root.post("/console/users", "name", user, "roles", "client").want(http.StatusConflict, "choose another")
			newVisitor(t, server).post("/console/sign-in", "name", user, "password", password).want(http.StatusUnauthorized)
		},
	} {
		addUser(server, name, auth.Client)
		session := signedIn(t, server, name)
		if end(name, session); session.isSignedIn() {
			t.Errorf("the session outlived %s", name)
		}
	}
}

func TestAResetEndsTheLinkBeforeIt(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	addUser(server, "root", auth.Admin)
	root, link := signedIn(t, server, "root"), regexp.MustCompile(access.LinkPath+`\w+`)
	lost := link.FindString(root.post("/console/users", "name", "ana", "roles", "author").want(http.StatusOK).body)
	fresh := link.FindString(root.post("/console/users/ana/invite").want(http.StatusOK).body)
	newVisitor(t, server).post("/console/sign-in", "name", "ana", "password", "").want(http.StatusUnauthorized)
	newVisitor(t, server).get(lost).want(http.StatusGone)
	newVisitor(t, server).post(fresh, "password", password).want(http.StatusSeeOther)
	signedIn(t, server, "ana")
}

func TestASessionHasTheRolesOfTheMoment(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	addUser(server, "ana", auth.Author)
	ana := signedIn(t, server, "ana")
	ana.get("/console/editor").want(http.StatusOK)
	server.Call("PATCH /admin/users/ana", access.UserChange{Roles: []auth.Role{auth.Client}}).Want(http.StatusOK)
	ana.get("/console/editor").want(http.StatusForbidden, "role author")
}

func TestASessionIsStoredHashedAndExpires(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	addUser(server, "ana", auth.Author)
	token := newVisitor(t, server).post("/console/sign-in", "name", " Ana ", "password", password).want(http.StatusSeeOther).Cookies()[0].Value
	client, err := store.Connect(t.Context(), server.Redis)
	Check(t, err)
	defer func() { Check(t, client.Close()) }()
	if life := client.TTL(t.Context(), "assay:session:"+auth.HashKey(token)).Val(); life <= 0 || life > access.SessionLife {
		t.Errorf("the session lives for %v", life)
	}
}

func TestGuessingIsThrottledAlikeForEveryName(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	addUser(server, "ana", auth.Author)
	guesser := newVisitor(t, server)
	for _, name := range []string{"ana", "nobody"} {
		guess := func() answer { return guesser.post("/console/sign-in", "name", name, "password", "a wrong guess") }
		for range 10 {
			guess().want(http.StatusUnauthorized, "The name or the password is wrong")
		}
		guess() // a slow machine may have earned one more try by now
		refusal := guesser.post("/console/sign-in", "name", strings.ToUpper(name), "password", password).want(http.StatusTooManyRequests, "Too many tries")
		if refusal.Header.Get("Retry-After") == "" {
			t.Error("the refusal has no Retry-After")
		}
	}
	for i := range 100 {
		if guesser.post("/console/sign-in", "name", fmt.Sprint("user", i), "password", password).StatusCode == http.StatusTooManyRequests {
			return
		}
	}
	t.Error("one address tried a hundred names")
}

func TestCookiesAreSecureUnlessOnPlainLoopback(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	addUser(server, "ana", auth.Author)
	for _, c := range []struct {
		headers []string
		secure  bool
	}{
		{nil, false},
		{[]string{"Host", "localhost:8080"}, false},
		{[]string{"Host", "assay.example.com"}, true},
		{[]string{"X-Forwarded-Proto", "https"}, true},
	} {
		reply := newVisitor(t, server).send(http.MethodPost, "/console/sign-in", url.Values{"name": {"ana"}, "password": {password}}, c.headers...)
		cookie := reply.want(http.StatusSeeOther).Cookies()[0]
		if cookie.Secure != c.secure || strings.HasPrefix(cookie.Name, "__Host-") != c.secure || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode {
			t.Errorf("with %v the cookie is %v", c.headers, cookie)
		}
	}
}

func TestARedirectStaysInTheConsole(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	addUser(server, "ana", auth.Author)
	const page = "/console/evaluations?q=a+b&status=waiting"
	signIn, err := newVisitor(t, server).get(page).want(http.StatusSeeOther).Location()
	Check(t, err)
	back := newVisitor(t, server).post("/console/sign-in", "name", "ana", "password", password, "next", signIn.Query().Get("next"))
	if got := back.Header.Get("Location"); got != page {
		t.Errorf("signing in leads to %q", got)
	}
	ana := signedIn(t, server, "ana")
	for _, next := range []string{"https://example.com/console/x", "//example.com", `/console/..\..\example.com`, "/console/..//example.com", "/console/%2e%2e/x", "/console/\r\nX: y", "/consoles"} {
		if got := ana.post("/console/theme", "next", next).want(http.StatusSeeOther).Header.Get("Location"); got != "/console" {
			t.Errorf("%q leads to %q", next, got)
		}
	}
}

func TestAFormOnItsWayIsRefusedOnceARoleIsLost(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	addUser(server, "ana", auth.Author)
	ana, ctx, redis := signedIn(t, server, "ana"), t.Context(), server.Queue.Tasks
	// Changing a password counts as a try, which shows that the form has been let in.
	tries := "assay:bucket:sign_in:name:" + auth.Digest([]byte("ana"))
	Check(t, redis.Del(ctx, tries).Err())
	answered := make(chan answer, 1)
	Check(t, server.Queue.DB.Change(ctx, db.System, func(tx *db.Tx) error {
		go func() { answered <- ana.post("/console/account", "current", password, "password", password+"!") }()
		testkit.Eventually(t, "the form is let in", func() bool { return redis.Exists(ctx, tries).Val() == 1 })
		return tx.Exec(`UPDATE users SET roles = '["client"]' WHERE name = 'ana'`)
	}))
	(<-answered).want(http.StatusForbidden, "no longer have the role author")
}
