package source

import (
	"context"
	"net/http"
	"os"
	"regexp"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
)

func examples(t *testing.T, name, language string) (blocks []string) {
	page, err := os.ReadFile("../../docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllSubmatch(page, -1) {
		blocks = append(blocks, string(match[1]))
	}
	return blocks
}

// manual runs the algorithm of docs/sources.md on that page's sources, with only their addresses changed.
func (c cluster) manual(t *testing.T) {
	f := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/companies/404" {
			http.NotFound(w, r)
			return
		}
		reply(200, `{"status": "ACTIVE"}`)(w, r)
	})
	configs := map[string]*Config{}
	for _, text := range examples(t, "sources.md", "json") {
		config := parseConfig(t, text)
		if err := config.Validate(); err != nil {
			t.Fatal(err)
		}
		configs[config.Name] = config
	}
	configs["registry"].BaseURL, configs["ledger"].DatabaseURL = f.config.BaseURL, c.url
	f.setSecret("REGISTRY_KEY", secret)
	f.setSecret("LEDGER_PASSWORD", secret)
	outside := func(ctx context.Context, _ *score.Company, request score.Request) (jsontext.Value, error) {
		return f.pool.Ask(ctx, configs[request.Target], request)
	}

	algorithm, err := engine.Compile(examples(t, "sources.md", "lua")[0], 1)
	if err != nil {
		t.Fatal(err)
	}
	release := engine.NewRelease([]*engine.Algorithm{algorithm}, nil)
	for id, want := range map[string]string{"1": "unpaid invoices: 1", "3": "active, with nothing unpaid", "404": "not active in the registry"} {
		company, err := score.ParseCompany([]byte(`{"name": "Acme", "national_id": "` + id + `"}`))
		if err != nil {
			t.Fatal(err)
		}
		if run := release.Evaluate(t.Context(), company, score.Now(), outside).Runs[0]; run.Reason != want {
			t.Errorf("company %s: %q, %v; want %q", id, run.Reason, run.Error, want)
		}
	}
}
