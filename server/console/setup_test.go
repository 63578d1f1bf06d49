package console_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/internal/auth"
	. "github.com/assay-engine/assay/test/servertest"
)

const password = "correct horse battery"

// markup would log an error, which fails any test in the browser, if it were ever taken for HTML.
const markup = `</textarea></title>'"><img src=x><script>console.error(1)</script>`

// echo is an algorithm whose reasons, log and source all carry the markup.
func echo(least int) string {
	return fmt.Sprintf(`-- %s
return {
  name = "size",
  description = [[%[1]s]],
  should_run_for = "company.employees != nil",

  generate_context = function(company)
    print(company.name)
    return { employees = company.employees, [company.name] = company.name }
  end,

  evaluate_context = function(context)
    local remark = [[%[1]s]]
    if context.employees >= %d then
      return "positive", "large enough " .. remark
    end
    return "negative", "only " .. context.employees .. " employees " .. remark
  end,
}
`, markup, least)
}

func marked(number, employees int) string {
	return fmt.Sprintf(`{"name":%q,"national_id":"%d","country":"GB","employees":%d,"members":[{"name":%[1]q,"document":"P1"}]}`,
		fmt.Sprint("Firm ", number, " ", markup), number, employees)
}

// addUser gives a caller with the new user's key.
func addUser(server *Server, name string, role auth.Role) Caller {
	caller := server.As(name, role)
	server.Call("PATCH /admin/users/"+name, access.UserChange{Password: password}).Want(http.StatusOK)
	return caller
}

// visitor is a browser without script.
type visitor struct {
	t      *testing.T
	url    string
	client *http.Client
	token  string
}

type answer struct {
	*http.Response
	t    *testing.T
	body string
}

func newVisitor(t *testing.T, server *Server) *visitor {
	jar, err := cookiejar.New(nil)
	Check(t, err)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &visitor{t: t, url: server.URL, client: &http.Client{Jar: jar, CheckRedirect: stay}}
}

func signedIn(t *testing.T, server *Server, name string) *visitor {
	v := newVisitor(t, server)
	v.post("/console/sign-in", "name", name, "password", password).want(http.StatusSeeOther)
	v.get("/console/account").want(http.StatusOK)
	return v
}

var tokenField = regexp.MustCompile(`name="csrf" value="(\w+)"`)

func (v *visitor) send(method, path string, form url.Values, headers ...string) answer {
	return v.request(method, path, form.Encode(), headers...)
}

// request takes headers as pairs of name and value, and remembers the form token of the page that comes.
func (v *visitor) request(method, path, content string, headers ...string) answer {
	v.t.Helper()
	request, err := http.NewRequest(method, v.url+path, strings.NewReader(content))
	Check(v.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := v.client.Do(request)
	Check(v.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	Check(v.t, err)
	if token := tokenField.FindSubmatch(body); token != nil {
		v.token = string(token[1])
	}
	return answer{response, v.t, string(body)}
}

func (v *visitor) get(path string) answer { return v.send(http.MethodGet, path, nil) }

// post takes fields as pairs of name and value.
func (v *visitor) post(path string, fields ...string) answer {
	form := url.Values{"csrf": {v.token}}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	return v.send(http.MethodPost, path, form)
}

func (a answer) want(status int, texts ...string) answer {
	a.t.Helper()
	_, main, _ := strings.Cut(a.body, "<main")
	if a.StatusCode != status {
		a.t.Fatalf("%s %s: got status %d, want %d: %.1000s", a.Request.Method, a.Request.URL, a.StatusCode, status, main)
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			a.t.Fatalf("%s %s: the page lacks %q: %.3000s", a.Request.Method, a.Request.URL, text, main)
		}
	}
	return a
}

func (v *visitor) isSignedIn() bool { return v.get("/console/account").StatusCode == http.StatusOK }
