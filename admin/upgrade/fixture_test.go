package upgrade_test

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/admin/webhooks"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

var oldBinary = flag.String("old-binary", "", "a build of format 1 (commit dcf0557), with which to make the fixture anew")

// The fixture is a data directory that the released binary was killed on, and what that binary had answered.
const (
	fixtureRedis   = "testdata/format-1-directory"
	fixtureAnswers = "testdata/format-1-answers.json.gz"
)

type answers struct {
	Replies  map[string]jsontext.Value // by path
	Keys     map[string]string         // by user
	Cursor   string                    // in the middle of the feed
	AfterIt  []string                  // the events after that
	InFlight []string
	Keyed    string // the evaluation under the idempotency key "once"
	Current  string // of the company that was retried
	Backtest string // that had yet to run
	Shadow   string
	Secret   string // the webhook's
	Finished int
}

const worldly = `return { name = "worldly", should_run_for = "len(company.members) > 0", weight = 10,
  sources = { "registry" }, lists = { "watch" }, links = true,
  generate_context = function(company, world)
    return { registry = world.get("registry", "/{id}", { id = company.national_id }).body, links = world.links(),
      hits = world.search("watch", company.members[1].name), alike = names.similarity("Ben Hallam", "HALLAM, Benjamin") }
  end,
  evaluate_context = function(context) return #context.hits == 0 and "positive" or "negative" end }`

func member(name, document string) string {
	return fmt.Sprintf(`"employees":9,"members":[{"name":%q,"document":%q}]`, name, document)
}

// oldServer is a process of the released binary.
type oldServer struct {
	Caller
	process *exec.Cmd
}

func startOld(t *testing.T, dir string, flags ...string) oldServer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	Check(t, listener.Close())
	process := exec.Command(*oldBinary, append([]string{"serve", "--listen", listener.Addr().String(), "--data-dir", dir}, flags...)...)
	process.Env = append(os.Environ(), "ASSAY_ADMIN_KEY="+AdminKey)
	Check(t, process.Start())
	s := oldServer{Caller{T: t, URL: "http://" + listener.Addr().String(), Key: AdminKey}, process}
	t.Cleanup(s.kill)
	testkit.Eventually(t, "the old binary serves", func() bool {
		reply, err := http.Get(s.URL + "/readyz")
		return err == nil && reply.Body.Close() == nil
	})
	return s
}

func (s oldServer) kill() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
}

type identified struct {
	ID     string `json:"id"`
	Status string `json:"status"`
}

func (s oldServer) await(path string) {
	testkit.Eventually(s.T, path+" finishes", func() bool { return Get[identified](s.Caller, path).Status == "processed" })
}

func makeFixture(t *testing.T) {
	var down atomic.Bool
	outside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/00000099":
			<-r.Context().Done()
		case r.URL.Path == "/hook", down.Load():
			w.WriteHeader(http.StatusForbidden)
		default:
			w.Header().Set("Cache-Control", "no-store")
			fmt.Fprint(w, `{"status":"ACTIVE"}`)
		}
	}))
	defer outside.Close()
	dir, known := t.TempDir(), &answers{Replies: map[string]jsontext.Value{}}
	s := startOld(t, dir)
	s.setUp(known, outside.URL)
	s.decide(known, &down)
	s.discuss(known)

	known.InFlight = []string{s.Submit(Company(99, member("Slow", "S9")))[0].ID}
	testkit.Eventually(t, "the run is under way", func() bool {
		return Get[identified](s.Caller, "/score_evaluations/"+known.InFlight[0]).Status == "processing"
	})
	s.kill()
	s = startOld(t, dir, "--no-workers")
	known.Backtest = Decode[identified](s.Call("POST /admin/algorithms/size/versions/2/backtests", nil).Want(http.StatusAccepted)).ID
	known.InFlight = append(known.InFlight, s.Submit(Company(98, `"employees":7`))[0].ID)
	s.Call("POST /admin/algorithms/size/versions/1/comments", `{"body":"Not yet delivered"}`, "Authorization", "Bearer "+known.Keys["rui"])
	s.remember(known)
	s.kill()

	Check(t, os.RemoveAll(fixtureRedis))
	Check(t, os.CopyFS(fixtureRedis, os.DirFS(filepath.Join(dir, "redis", "appendonlydir"))))
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	Check(t, json.MarshalWrite(packer, known, json.Deterministic(true)))
	Check(t, packer.Close())
	Check(t, os.WriteFile(fixtureAnswers, packed.Bytes(), 0o644))
}

func (s oldServer) setUp(known *answers, outside string) {
	known.Keys = map[string]string{"ana": s.As("ana", auth.Author).Key, "rui": s.As("rui", auth.Reviewer).Key, "gone": s.As("gone", auth.Author).Key}
	s.Call("PATCH /admin/users/rui", `{"password":"a password of rui's"}`).Want(http.StatusOK)
	s.Call("PUT /admin/sources/registry", fmt.Sprintf(`{"kind":"http","base_url":%q}`, outside)).Want(http.StatusOK)
	s.Call("PUT /admin/lists/watch", "name,aliases\nViktor Dorokhin,V. Dorokhin\nNo Id Ltd,\n").Want(http.StatusCreated)
	s.Deploy(Threshold("size", 5), worldly)
	s.Call("POST /admin/leaderboards", `{"name":"top","size":10}`).Want(http.StatusCreated)
	hook := fmt.Sprintf(`{"name":"crm","url":"%s/hook","where":"trust_score < -5"}`, outside)
	known.Secret = Decode[webhooks.IssuedWebhook](s.Call("POST /admin/webhooks", hook).Want(http.StatusCreated)).Secret
}

func (s oldServer) decide(known *answers, down *atomic.Bool) {
	for round := range 6 {
		companies := make([]string, 10)
		for i := range companies {
			companies[i] = Company(100+round*10+i, fmt.Sprintf(`"employees":%d`, i+2))
		}
		s.Score(companies...)
	}
	known.Cursor = *Get[db.Page[identified]](s.Caller, "/events?limit=25").Next
	s.Score(Company(1, member("Maria Silva", "90511827364")), Company(2, member("Maria Silva", "90511827364")))
	s.Score(strings.Replace(Company(3, `"employees":9`), `"GB"`, `"UK"`, 1))
	s.Score(strings.Replace(Company(3, `"employees":1`), `"GB"`, `"gbr"`, 1))
	once := s.Call("POST /score_evaluations?wait=1m", List(Company(4, `"employees":"many"`)), "Idempotency-Key", "once")
	known.Keyed = Decode[[]identified](once.Want(http.StatusOK))[0].ID

	s.Call("PUT /admin/lists/watch", "id,name\n1,Viktor Dorokhin\n1,Zephyr Oil\n2,No Id Ltd\n").Want(http.StatusCreated)
	down.Store(true)
	first := s.Score(Company(5, member("Ray Hallam", "R1")))[0]
	second := Decode[identified](s.Call("POST /score_evaluations/"+first.ID+"/retry?wait=1m", nil).Want(http.StatusOK))
	down.Store(false)
	known.Current = s.Score(Company(5, member("Viktor Dorokhin", "V1")))[0].ID
	s.Call("POST /score_evaluations/"+second.ID+"/retry?wait=1m", nil).Want(http.StatusOK, `"complete":true`)

	s.Call("POST /admin/holds", `{"country":"UK","national_id":"00000003","reason":"case 12"}`).Want(http.StatusCreated)
	s.Call("POST /admin/holds", `{"country":"UK","national_id":"never seen","reason":"case 13"}`).Want(http.StatusCreated)
	s.Call("PUT /admin/retention", `{"days":36500}`).Want(http.StatusOK)
	erasure := s.Call("POST /admin/erasures", `{"country":"GB","national_id":"00000001"}`).Want(http.StatusAccepted)
	s.await("/admin/erasures/" + Decode[identified](erasure).ID)
	testkit.Eventually(s.T, "a delivery has failed", func() bool {
		return len(Get[db.Page[struct{}]](s.Caller, "/admin/webhooks/crm/deliveries").Items) > 0
	})
}

func (s oldServer) discuss(known *answers) {
	as := func(user string) Caller { return Caller{T: s.T, URL: s.URL, Key: known.Keys[user]} }
	const version = "/admin/algorithms/size/versions/2"
	as("ana").Upload(Threshold("size", 8))
	as("ana").Call("POST "+version+"/review_request", `{"note":"please"}`).Want(http.StatusOK)
	backtest := Decode[identified](s.Call("POST "+version+"/backtests", nil).Want(http.StatusAccepted)).ID
	s.await("/admin/backtests/" + backtest)
	as("rui").Call("POST "+version+"/comments", `{"body":"Too strict?","line":8}`, "Idempotency-Key", "c").Want(http.StatusCreated)
	as("gone").Call("POST "+version+"/comments", `{"body":"No.","parent":1}`).Want(http.StatusCreated)
	as("ana").Call("PUT /admin/comments/1/vote", `{"vote":1}`).Want(http.StatusOK)
	as("rui").Call("POST "+version+"/approve", fmt.Sprintf(`{"backtest":%q,"note":"fine"}`, backtest)).Want(http.StatusOK)
	s.Call("DELETE /admin/users/gone", nil).Want(http.StatusNoContent)
	known.Shadow = Decode[identified](s.Call("POST "+version+"/shadow", nil).Want(http.StatusCreated)).ID
	s.Score(Company(6, `"employees":6`))
	known.Replies["/admin/backtests/"+backtest], known.Replies["/admin/backtests/"+backtest+"/changes?kind=flipped"] = nil, nil
}

func (s oldServer) remember(known *answers) {
	for path := range strings.FieldsSeq(`/score_evaluations?limit=1000 /score_evaluations?national_id=00000005 /release
		/admin/audit?limit=1000 /admin/audit/verify /admin/users /admin/keys /admin/releases /admin/live?at=2100-01-01
		/admin/algorithms /admin/algorithms/size/versions /admin/algorithms/size/versions/2 /admin/algorithms/size/versions/2/tests
		/admin/algorithms/size/versions/2/review /admin/algorithms/size/versions/2/comments?depth=5 /admin/algorithms/size/diff
		/admin/algorithms/size/statistics /admin/sources /admin/lists /admin/lists/watch/versions /admin/lists/watch/search?name=Zephyr+Oil
		/admin/webhooks /admin/webhooks/crm/deliveries /admin/holds /admin/erasures /companies/GB:00000002/links`) {
		known.Replies[path] = nil
	}
	for path := range known.Replies {
		known.Replies[path] = s.Call("GET "+path, nil).Want(http.StatusOK).Body
	}
	known.Finished = len(Get[db.Page[identified]](s.Caller, "/events?limit=1000").Items)
	for _, event := range Get[db.Page[identified]](s.Caller, "/events?limit=1000&cursor="+known.Cursor).Items {
		known.AfterIt = append(known.AfterIt, event.ID)
	}
}
