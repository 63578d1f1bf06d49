package model

import (
	"fmt"
	"net/http"

	"github.com/assay-engine/assay/test/servertest"
)

// sharing is one module and the versions of one script that requires it. Nothing of it goes live.
type sharing struct {
	newest   string   // the module's text on the server
	versions []string // the text that each version of the script has
}

const sharer = `return { name = "sharer", should_run_for = "true",
	generate_context = function() return {} end, evaluate_context = function() return require("points") end }`

// shareSome changes the module alone, or uploads the script with a text of its own or with the server's.
func (w *world) shareSome() {
	s, text := &w.sharing, fmt.Sprint("return ", w.random.IntN(3))
	if s.newest == "" || w.oneIn(3) {
		w.t.Logf("put the module: %s", text)
		w.server.Call("PUT /admin/modules/points", text).Want(createdIf(text != s.newest))
		s.newest = text
		return
	}
	upload := map[string]any{"source": sharer, "modules": map[string]string{"points": text}}
	if w.oneIn(2) {
		delete(upload, "modules")
		text = s.newest
	}
	w.t.Logf("upload the sharer with %v", upload["modules"])
	changed := len(s.versions) == 0 || s.versions[len(s.versions)-1] != text
	if w.server.Call("POST /admin/algorithms", upload).Want(createdIf(changed)); changed {
		s.newest, s.versions = text, append(s.versions, text)
	}
}

func createdIf(changed bool) int {
	if changed {
		return http.StatusCreated
	}
	return http.StatusOK
}

type moduleReply struct {
	Source string      `json:"source"`
	UsedBy []dependent `json:"used_by"`
}

type dependent struct {
	Version  int  `json:"version"`
	Outdated bool `json:"outdated"`
}

func (w *world) checkModules() {
	s := w.sharing
	if len(s.versions) == 0 {
		return
	}
	want := moduleReply{s.newest, []dependent{{len(s.versions), s.versions[len(s.versions)-1] != s.newest}}}
	same(w, "the module", want, servertest.Get[moduleReply](w.server.Caller, "/admin/modules/points"))

	i := w.random.IntN(len(s.versions))
	version := servertest.Get[struct {
		Modules []moduleReply `json:"modules"`
	}](w.server.Caller, fmt.Sprint("/admin/algorithms/sharer/versions/", i+1))
	same(w, "a version's modules", []moduleReply{{Source: s.versions[i]}}, version.Modules)
}
