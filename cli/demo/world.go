package demo

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/assay-engine/assay/engine/lists"
)

// Sanctions is the list that the starter watch_list reads.
var Sanctions = []lists.Entry{
	{ID: "D-1", Name: "OOO Krasnoyar Maritime Trading", Aliases: []string{"ООО Краснояр Маритайм Трейдинг"}},
	{ID: "D-2", Name: "Zephyr Petrochemical FZE", Identifiers: []string{"FZ-20481"}},
	{ID: "D-3", Name: "Obsidian Arms Export Company"},
	{ID: "D-4", Name: "Casimir Drozdhenko", Kind: lists.Person, BirthDates: []string{"1958-11-02"},
		Countries: []string{"BY"}},
}

// Registry is the service that the starter registry_status asks. The last two digits of an id decide its status.
func Registry() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /companies/{id}", func(w http.ResponseWriter, r *http.Request) {
		status := "ACTIVE"
		switch id := r.PathValue("id"); {
		case strings.HasSuffix(id, "13"):
			http.NotFound(w, r)
			return
		case strings.HasSuffix(id, "99"), strings.HasSuffix(id, "66"):
			status = "DISSOLVED"
		case strings.HasSuffix(id, "47"):
			status = "IN LIQUIDATION"
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"status":%q}`, status)
	})
	return routes
}
