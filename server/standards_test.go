package server_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/valyala/fasthttp"

	"github.com/assay-engine/assay/server"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestHeadAnswersAsGetDoesWithNoBody(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Score(Company(1))
	for _, path := range []string{"/healthz", "/readyz", "/companies", "/export"} {
		if body := s.Call("HEAD "+path, nil).Want(http.StatusOK).Body; len(body) > 0 {
			t.Errorf("%s: %s", path, body)
		}
	}
	Caller{T: t, URL: s.URL}.Call("HEAD /companies", nil).Want(http.StatusUnauthorized)
}

func TestAGzippedBodyIsTakenWithinTheSameLimit(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	gzipped := func(text string) string { return string(fasthttp.AppendGzipBytes(nil, []byte(text))) }
	body, headers := List(Company(1)), []string{"Content-Encoding", "gzip", "Idempotency-Key", "k"}
	packed := s.Call("POST /score_evaluations?wait=30s", gzipped(body), headers...).Want(http.StatusOK)
	s.Call("POST /score_evaluations?wait=30s", body, headers[2:]...).Want(http.StatusOK, string(packed.Body))

	huge := gzipped("[" + strings.Repeat(" ", server.MaxBodyBytes) + "]")
	s.Call("POST /score_evaluations", huge, headers[:2]...).Want(http.StatusRequestEntityTooLarge, "32 MiB")
	s.Call("POST /score_evaluations", body, headers[:2]...).Want(http.StatusBadRequest, "cannot be unpacked")
	Caller{T: t, URL: s.URL}.Call("POST /score_evaluations", huge, headers[:2]...).Want(http.StatusUnauthorized)
	s.Call("POST /console/sign-in", huge, headers[:2]...).Want(http.StatusUnsupportedMediaType)
}

func TestTheDocumentSaysNullableOnlyBesideAType(t *testing.T) {
	t.Parallel()
	var check func(place string, value any)
	check = func(place string, value any) {
		switch value := value.(type) {
		case map[string]any:
			if value["nullable"] == true && value["type"] == nil {
				t.Error(place)
			}
			for key, inner := range value {
				check(place+"/"+key, inner)
			}
		case []any:
			for _, inner := range value {
				check(place, inner)
			}
		}
	}
	check("", Get[map[string]any](Start(t, Options{NoWorkers: true}).Caller, "/openapi.json"))
}
