package client_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/assay-engine/assay/cli/client"
)

func TestARedirectIsNoSuccess(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/old", http.RedirectHandler("/new", http.StatusMovedPermanently))
	routes.HandleFunc("/new", func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the POST went on as a %s", r.Method) })
	server := httptest.NewServer(routes)
	defer server.Close()

	_, err := client.Client{URL: server.URL}.Persist(t.Context(), client.Request{Method: http.MethodPost, Path: "/old"}, nil)
	if want := `301 Moved Permanently and points to "/new"`; !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}
