package export_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/server/export"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestAnExportIsWholeOrVisiblyBroken(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(Threshold("size", 10))
	oldest := s.Score(`{"name":"=Aurora","national_id":"1","employees":50}`)[0]
	var companies []string
	for i := range 2100 {
		companies = append(companies, Company(i, `"employees":5`, `"sales":1`))
	}
	s.Score(companies...)

	lines := strings.Split(strings.TrimSpace(string(s.Call("GET /export", nil).Want(http.StatusOK).Body)), "\n")
	if stored := s.Call("GET /score_evaluations/"+oldest.ID, nil).Body; len(lines) != 2101 || lines[2100]+"\n" != string(stored) {
		t.Errorf("got %d lines, ending in %s", len(lines), lines[len(lines)-1])
	}
	rows, err := csv.NewReader(bytes.NewReader(s.Call("GET /export?format=csv&where="+url.QueryEscape("trust_score > 0"), nil).Body)).ReadAll()
	if err != nil || len(rows) != 2 || rows[0][10] != "size_result" || rows[1][1] != "'=Aurora" || rows[1][10] != "positive" {
		t.Errorf("got %q: %v", rows, err)
	}
	if none := s.Call("GET /export?status=timed_out", nil).Want(http.StatusOK).Body; len(none) > 0 {
		t.Errorf("got %.100s", none)
	}
	s.Call("GET /export?format=table", nil).Want(http.StatusUnprocessableEntity, `"field":"format"`)
	s.Call("GET /export?where=trust", nil).Want(http.StatusUnprocessableEntity, `"field":"where"`)

	failing := client.Request{Method: http.MethodGet, Path: "/export?where=" + url.QueryEscape("company.sales > 0")}
	response, err := client.Client{URL: s.URL, Key: s.Key}.Open(t.Context(), failing)
	Check(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.Contains(text, []byte("}\n"+export.Broken+"where: fails on evaluation "+oldest.ID)) {
		t.Errorf("a failed export ends in %s: %v", text[max(0, len(text)-200):], err)
	}
}
