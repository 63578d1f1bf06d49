package model

import (
	"net/http"
	"slices"

	"github.com/assay-engine/assay/internal/source"
	"github.com/assay-engine/assay/server/problem"
	"github.com/assay-engine/assay/test/servertest"
)

// overload sends more than the registry could answer in time, which must leave nothing behind. It finds all the room
// that there is, so no earlier step has left a run booked, be it a repeat, a retry, an outage or a restart.
func (w *world) overload() {
	const path = "/admin/sources/registry"
	usual := servertest.Get[source.Config](w.server.Caller, path)
	narrow := usual
	narrow.RateLimit = source.RateLimit{PerSecond: 0.05, Burst: 1}
	w.server.Call("PUT "+path, narrow).Want(http.StatusOK)
	many := slices.Repeat([]string{servertest.Company(1)}, 100)
	reply := w.server.Call("POST /score_evaluations", servertest.List(many...)).Want(http.StatusTooManyRequests)
	// 95% of ten minutes' calls, and the burst.
	if fits := *servertest.Decode[problem.Problem](reply).Fits; fits != 29 {
		w.t.Fatalf("%d companies fit", fits)
	}
	w.server.Call("PUT "+path, usual).Want(http.StatusOK)
}
