package batches_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/admin/batches"
	"github.com/assay-engine/assay/admin/privacy"
	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// submit sends every part twice, as after a lost reply, and gives the batch's path.
func submit(c Caller, file string) string {
	c.T.Helper()
	created := c.Call("POST /batches", batches.NewBatch{Name: "suppliers.csv"}).Want(http.StatusCreated)
	path := "/batches/" + Decode[batches.Batch](created).ID
	for part, err := range batches.Parts(files.Companies(strings.NewReader(file), files.Options{KeepCells: true})) {
		Check(c.T, err)
		c.Call("POST "+path+"/rows", part).Want(http.StatusOK)
		c.Call("POST "+path+"/rows", part).Want(http.StatusOK)
	}
	c.Call("POST "+path+"/start", nil).Want(http.StatusAccepted)
	return path
}

func await(c Caller, path string, reached func(batches.Batch) bool) (batch batches.Batch) {
	c.T.Helper()
	testkit.Eventually(c.T, "the batch gets there", func() bool {
		batch = Get[batches.Batch](c, path)
		return reached(batch)
	})
	return batch
}

func ended(batch batches.Batch) bool { return batch.EndedAt != nil }

func numbered(rows int) string {
	file := "name,national_id,country\n"
	for i := range rows {
		file += fmt.Sprintf("Firm %d,%08d,GB\n", i, 70_000_000+i)
	}
	return file
}

func count(t *testing.T, server *Server, from string) int {
	t.Helper()
	Check(t, server.Queue.History.CatchUp(t.Context()))
	rows, err := db.One[int](t.Context(), server.Queue.DB, "SELECT count(*) FROM "+from)
	Check(t, err)
	return rows
}

// table drops the last column, which holds the ids.
func table(t *testing.T, text []byte) (rows [][]string) {
	t.Helper()
	rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff")))).ReadAll()
	Check(t, err)
	for i, row := range rows {
		rows[i] = row[:len(row)-1]
	}
	return rows
}

func TestTheDownloadKeepsTheFilesOwnColumns(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	server.Deploy(Threshold("size", 5), `return { name = "default", decide = function(e)
		return e.trust_score > 0 and "approve" or "decline", "by size" end }`)
	path := submit(server.Caller, "Company Name;Company Number;Employees;Status;Margin\n"+
		"Açaí «Ромашка» 株式会社;00451;7;=1+1;-0.5\nBoreal;12345678901234567890;3;\"two\nlines\";12\n")
	if batch := await(server.Caller, path, ended); batch.Decisions["approve"] != 1 || batch.Decisions["decline"] != 1 {
		t.Errorf("the batch is %+v", batch)
	}
	want := [][]string{
		{"Company Name", "Company Number", "Employees", "Status", "Margin", "assay_status", "trust_score", "complete",
			"policy", "decision", "decision_reason", "size_result", "size_reason", "size_points"},
		{"Açaí «Ромашка» 株式会社", "00451", "7", "'=1+1", "-0.5", "processed", "1", "true",
			"default", "approve", "by size", "positive", "large enough", ""},
		{"Boreal", "12345678901234567890", "3", "two\nlines", "12", "processed", "-1", "true",
			"default", "decline", "by size", "negative", "only 3 employees", ""},
	}
	text := server.Call("GET "+path+"/results", nil).Want(http.StatusOK, "\ufeffCompany Name").Body
	if diff := cmp.Diff(want, table(t, text)); diff != "" {
		t.Error(diff)
	}

	folder := t.TempDir()
	book := server.Call("GET "+path+"/results?format=xlsx", nil).Want(http.StatusOK).Body
	Check(t, os.WriteFile(filepath.Join(folder, "scored.xlsx"), book, 0o600))
	// The last option has text quoted, which tells it from numbers.
	convert := exec.Command(testkit.Need(t, "soffice"), "-env:UserInstallation=file://"+folder, "--headless",
		"--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,true", "scored.xlsx")
	convert.Dir = folder
	Check(t, convert.Run())
	opened, err := os.ReadFile(filepath.Join(folder, "scored.csv"))
	Check(t, err)
	want[1][3] = "=1+1"
	if diff := cmp.Diff(want, table(t, opened)); diff != "" || !bytes.Contains(opened, []byte(`"00451",7,"=1+1",-0.5,`)) {
		t.Errorf("LibreOffice reads %s\n%s", opened, diff)
	}
}

func TestTheFieldsOfJSONAreItsColumns(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	path := submit(server.Caller, Company(1, `"employees":-3`)+"\n"+Company(2, `"tags":["a"]`))
	await(server.Caller, path, ended)
	server.Call("GET "+path+"/results", nil).Want(http.StatusOK, "name,national_id,country,employees,tags,status",
		"Company 1,00000001,GB,-3,,processed", `Company 2,00000002,GB,,"[""a""]",processed`)
}

const asking = `return {
  name = "registry", should_run_for = "true", sources = { "registry" },
  generate_context = function(company, world) return { status = world.get("registry", "/{id}", { id = company.national_id }).status } end,
  evaluate_context = function() return "positive" end,
}`

func withRegistry(t *testing.T, server *Server, settings string, answer func(*http.Request)) {
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer(r)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, "{}")
	}))
	t.Cleanup(registry.Close)
	server.Call("PUT /admin/sources/registry", fmt.Sprintf(`{"kind":"http","base_url":%q,%s}`, registry.URL, settings)).
		Want(http.StatusOK)
	server.Deploy(asking)
}

func TestAHangingRowHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	server, released := Start(t, Options{}), make(chan struct{})
	withRegistry(t, server, `"timeout":"1m"`, func(r *http.Request) {
		if r.URL.Path == "/70000000" {
			<-released
		}
	})
	release := sync.OnceFunc(func() { close(released) })
	defer release()
	path := submit(server.Caller, numbered(300))
	await(server.Caller, path, func(batch batches.Batch) bool { return batch.Scored == 299 })
	server.Call("GET "+path+"/results", nil).Want(http.StatusOK, "Firm 0,70000000,GB,waiting,,")
	release()
	if batch := await(server.Caller, path, ended); batch.Status != batches.Processed || batch.Incomplete > 0 {
		t.Errorf("the batch is %+v", batch)
	}
}

func TestAFileGoesAtItsSourcesPaceThroughARestart(t *testing.T) {
	t.Parallel()
	const rows = 150
	first := Start(t, Options{Settings: cli.Settings{EvaluationTimeout: 12 * time.Second}})
	withRegistry(t, first, `"rate_limit":{"per_second":10}`, func(*http.Request) {})
	var all []string
	for i := range rows {
		all = append(all, Company(i))
	}
	first.Call("POST /score_evaluations", List(all...)).Want(http.StatusTooManyRequests)
	path := submit(first.Caller, numbered(rows))
	await(first.Caller, path, func(batch batches.Batch) bool { return batch.Scored > 0 })
	first.Stop()

	second := Start(t, Options{Redis: first.Redis})
	batch := await(second.Caller, path, ended)
	if stored := count(t, second, "evaluation_records"); batch.Scored != rows || batch.Incomplete > 0 || stored != rows {
		t.Errorf("%d evaluations are stored of %+v", stored, batch)
	}
}

func erase(server *Server, nationalID string) (erasure privacy.Erasure) {
	party := privacy.NewErasure{Party: privacy.Party{Country: "GB", NationalID: nationalID}}
	erasure = Decode[privacy.Erasure](server.Call("POST /admin/erasures", party).Want(http.StatusAccepted))
	testkit.Eventually(server.T, "the erasure ends", func() bool {
		erasure = Get[privacy.Erasure](server.Caller, "/admin/erasures/"+erasure.ID)
		return erasure.Status.Finished()
	})
	return erasure
}

func TestErasureReachesRowsWhetherOrNotTheyAreScored(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	scored := submit(server.Caller, numbered(2))
	await(server.Caller, scored, ended)
	created := server.Call("POST /batches", batches.NewBatch{Name: "later.json"})
	later := "/batches/" + Decode[batches.Batch](created).ID
	server.Call("POST "+later+"/rows", fmt.Sprintf(`{"first":0,"rows":[{"company":%s},{"company":%s}]}`,
		Company(70_000_000), Company(5))).Want(http.StatusOK)

	if erasure := erase(server, "70000000"); erasure.Erased != 1 || len(erasure.Mentions) > 0 {
		t.Errorf("the erasure is %+v", erasure)
	}
	server.Call("POST "+later+"/start", nil).Want(http.StatusAccepted)
	if batch := await(server.Caller, later, ended); batch.Scored != 1 {
		t.Errorf("the batch is %+v", batch)
	}
	server.Call("GET "+scored+"/results", nil).Want(http.StatusOK, "\n,,,processed", "Firm 1")
	server.Call("GET "+later+"/results", nil).Want(http.StatusOK, "\n,,,erased", "Company 5")

	erase(server, "70000001")
	server.Call("GET "+scored, nil).Want(http.StatusNotFound)
}

func TestOnlyItsSenderStopsABatch(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	lia, max := server.As("lia", auth.Client), server.As("max", auth.Client)
	path := submit(lia, numbered(1500))
	max.Call("POST "+path+"/cancel", nil).Want(http.StatusForbidden)
	max.Call("DELETE "+path, nil).Want(http.StatusForbidden)
	lia.Call("POST "+path+"/rows", `{"first":1500,"rows":[{"company":`+Company(1)+`}]}`).Want(http.StatusConflict)
	lia.Call("POST "+path+"/cancel", nil).Want(http.StatusOK, `"cancelled"`, `"total":1500`)
	if left := count(t, server, "batch_rows"); left > 0 {
		t.Errorf("%d rows are left", left)
	}
	lia.Call("DELETE "+path, nil).Want(http.StatusNoContent)
	if left := count(t, server, "jobs WHERE kind = 'batch'"); left > 0 {
		t.Error("the job is left")
	}

	upload := "/batches/" + Decode[batches.Batch](lia.Call("POST /batches", batches.NewBatch{Name: "half.csv"})).ID
	lia.Call("POST "+upload+"/cancel", nil).Want(http.StatusOK)
	if batch := Decode[batches.Batch](lia.Call("POST "+upload+"/start", nil)); !ended(batch) {
		t.Errorf("a cancelled upload is %+v", batch)
	}
}
