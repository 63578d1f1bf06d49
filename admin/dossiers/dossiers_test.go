package dossiers_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/admin/dossiers"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

const screening = `local limits = require("limits")
return { name = "screening", should_run_for = "true", lists = { "banned" },
  generate_context = function(company, world) return { hits = #world.search("banned", company.name) } end,
  evaluate_context = function(context)
    return context.hits > limits.hits and "negative" or "positive", context.hits .. " hits"
  end }`

const policy = `return { name = "default", decide = function(evaluation)
  return evaluation.results.screening == "negative" and "review" or "approve", "by the list"
end }`

const markup = `<script>alert(1)</script>`

func firm(fields ...string) string {
	return Company(1, append(fields, fmt.Sprintf(`"note":%q,"members":[{"name":"Ada Byron","document":"P4471902"}]`, markup))...)
}

// story gives a server on which a company has met two versions of a script, its module and a list, and had a case.
func story(t *testing.T) *Server {
	server := Start(t, Options{})
	upload := func(module string) {
		body := map[string]any{"source": screening, "modules": map[string]string{"limits": module}}
		server.Call("POST /admin/algorithms", body, "Content-Type", "application/json").Want(http.StatusCreated)
	}
	server.Call("PUT /admin/lists/banned", "name\nCompany 1\n").Want(http.StatusCreated)
	upload("return { hits = 0 }")
	server.As("rui", auth.Reviewer).Call("POST /admin/algorithms/screening/versions/1/approve", `{"note": "reads well"}`).Want(http.StatusOK)
	server.Activate("screening", 1)
	server.Deploy(policy, Threshold("size", 5))
	server.Score(firm(), Company(2, `"secret":"of another company"`))

	lia, open := server.As("lia", auth.Analyst), Get[db.Page[cases.Case]](server.Caller, "/cases?status=open").Items[0]
	path := fmt.Sprint("/cases/", open.ID)
	lia.Call("POST "+path+"/comments", map[string]string{"body": "I rang them " + markup}).Want(http.StatusCreated)
	lia.Call("POST "+path+"/resolve", map[string]any{
		"evaluation_id": open.Evaluation, "decision": "approve", "reason": "a namesake",
		"cleared": []string{Get[cases.Detail](lia, path).Matches[0].ID},
	}).Want(http.StatusOK)

	upload("return { hits = 1 }")
	server.Activate("screening", 2)
	server.Upload(Threshold("size", 6)) // which never goes live
	server.Score(firm(`"employees":3`))
	server.Call("POST /labels", `[{"country": "GB", "national_id": "00000001", "label": "good"}]`).Want(http.StatusOK)
	return server
}

func download(t *testing.T, caller Caller) fstest.MapFS {
	body := caller.Call("GET /companies/uk:0000-0001/dossier", nil).Want(http.StatusOK).Body
	archive, err := zip.NewReader(bytes.NewReader(body), int64(len(body)))
	Check(t, err)
	files := fstest.MapFS{}
	for _, file := range archive.File {
		data, err := fs.ReadFile(archive, file.Name)
		Check(t, err)
		files[file.Name] = &fstest.MapFile{Data: data}
	}
	return files
}

func check(t *testing.T, files fs.FS) *dossiers.Verdict {
	verdict, err := dossiers.Check(t.Context(), files)
	Check(t, err)
	return verdict
}

func TestADossierHasAllOfOneCompanyAndReplaysWithNoServer(t *testing.T) {
	t.Parallel()
	server := story(t)
	server.As("ana", auth.Author).Call("GET /companies/GB:00000001/dossier", nil).Want(http.StatusForbidden)
	server.Call("GET /companies/GB:3/dossier", nil).Want(http.StatusNotFound)
	files := download(t, server.As("ida", auth.Auditor))
	server.Stop()

	if verdict := check(t, files); verdict.Problems != nil || verdict.Replayed != 2 {
		t.Errorf("the verdict is %+v", verdict)
	}
	for name, wanted := range map[string][]string{
		"scripts/screening/v1/screening.lua":  {screening},
		"scripts/screening/v1/lib/limits.lua": {"hits = 0"},
		"scripts/screening/v2/lib/limits.lua": {"hits = 1"},
		"scripts/default/v1/default.lua":      {policy},
		"scripts.json":                        {"reads well"},
		"lists.json":                          {"banned"},
		"company.json":                        {`"good"`, `"cleared_by": "lia"`},
		"cases.json":                          {"a namesake", "I rang them"},
		"audit.json":                          {"algorithm.approve", "algorithm.activate", "module.upload", "list.", "case.resolve"},
		"index.html":                          {"Company 1", "reads well", "a namesake", "&lt;script&gt;", "with no approval", "Ada Byron"},
	} {
		for _, text := range wanted {
			if data, _ := files.ReadFile(name); !strings.Contains(string(data), text) {
				t.Errorf("%s lacks %q", name, text)
			}
		}
	}
	for name, file := range files {
		if text := string(file.Data); strings.Contains(text, "of another company") || strings.Contains(text, "user.create") ||
			strings.HasPrefix(name, "scripts/size/v2") || name == "index.html" && strings.Contains(text, markup) {
			t.Errorf("%s has what does not belong in it", name)
		}
	}
}

func TestAChangedDossierFailsItsCheck(t *testing.T) {
	t.Parallel()
	whole := download(t, story(t).Caller)
	for name := range whole {
		files := maps.Clone(whole)
		delete(files, name)
		if verdict, err := dossiers.Check(t.Context(), files); err == nil && verdict.Problems == nil {
			t.Errorf("it passes without %s", name)
		}
	}
	for _, c := range []struct{ file, old, new, want string }{
		{"cases.json", "a namesake", "a mistake", ""},
		{"evaluations.jsonl", `"decision":"review"`, `"decision":"approve"`, "now decides review"},
		{"evaluations.jsonl", `"employees":3`, `"employees":30`, "is now positive"},
		{"evaluations.jsonl", `"00000001"`, `"00000002"`, "another company"},
		{"scripts/screening/v1/lib/limits.lua", "0", "1", "was negative"},
		{"audit.json", `"rui"`, `"ana"`, "audit entry"},
	} {
		files, was := maps.Clone(whole), whole[c.file].Data
		files[c.file] = &fstest.MapFile{Data: bytes.Replace(was, []byte(c.old), []byte(c.new), 1)}
		if problems := check(t, files).Problems; !slices.Contains(problems, c.file+" was altered") {
			t.Errorf("with %s in %s: %q", c.new, c.file, problems)
		}
		if c.want == "" {
			continue
		}
		// The replay and the hashes find it even when the checksum has been made to fit.
		manifest := strings.Replace(string(whole["manifest.json"].Data), auth.Digest(was), auth.Digest(files[c.file].Data), 1)
		files["manifest.json"] = &fstest.MapFile{Data: []byte(manifest)}
		if problems := check(t, files).Problems; !strings.Contains(strings.Join(problems, "\n"), c.want) {
			t.Errorf("with %s in %s, and its checksum: %q", c.new, c.file, problems)
		}
	}
}

func TestADossierHasNothingOfAnErasedMember(t *testing.T) {
	t.Parallel()
	server := story(t)
	type erasure struct {
		ID     string `json:"id"`
		Status string `json:"status"`
	}
	id := Decode[erasure](server.Call("POST /admin/erasures", `{"document": "P4471902"}`).Want(http.StatusAccepted)).ID
	testkit.Eventually(t, "the erasure ends", func() bool { return Get[erasure](server.Caller, "/admin/erasures/"+id).Status == "processed" })
	files := download(t, server.Caller)
	for name, file := range files {
		if bytes.Contains(file.Data, []byte("Ada Byron")) {
			t.Errorf("%s names her", name)
		}
	}
	if verdict := check(t, files); verdict.Problems != nil || verdict.Replayed != 0 || verdict.Skipped != 2 {
		t.Errorf("the verdict is %+v", verdict)
	}
}

func TestADossierHasBothListsOfARescreening(t *testing.T) {
	t.Parallel()
	server := story(t)
	server.Activate("screening", 1)
	server.Score(firm(`"employees":9`))
	server.Call("PUT /admin/lists/banned", "name\nCompany 1\nCompany 1 Ltd\n").Want(http.StatusCreated)
	var files fstest.MapFS
	testkit.Eventually(t, "the company is screened again", func() bool {
		files = download(t, server.Caller)
		return bytes.Contains(files["evaluations.jsonl"].Data, []byte(`"cause":"list"`))
	})
	if verdict := check(t, files); verdict.Problems != nil || verdict.Replayed != 4 {
		t.Errorf("the verdict is %+v", verdict)
	}
	if versions := bytes.Count(files["lists.json"].Data, []byte(`"banned"`)); versions != 2 {
		t.Errorf("it has %d versions of the list", versions)
	}
}
