package algorithms_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/assay-engine/assay/server/problem"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestVersionsAreNumberedAndNeverChange(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Upload(Threshold("size", 1))
	s.Upload(Threshold("size", 2))
	s.Call("POST /admin/algorithms", Threshold("size", 2)).Want(http.StatusOK, `"version":2`)
	s.Call("POST /admin/algorithms", Threshold("size", 1)).Want(http.StatusCreated, `"version":3`)

	s.Call("GET /admin/algorithms", nil).Want(http.StatusOK, `"latest_version":3`, `"live_version":null`)
	s.Activate("size", 2)
	s.Call("GET /admin/algorithms/size", nil).Want(http.StatusOK, `"live_version":2`)
	s.Call("GET /admin/algorithms/size/versions/2", nil).Want(http.StatusOK, `>= 2`)
	s.Call("GET /admin/algorithms/size/versions?limit=1", nil).Want(http.StatusOK, `"version":3`, `"next":"`)
	s.Call("POST /admin/algorithms/size/versions/4/activate", nil).Want(http.StatusNotFound, "has no version 4")
	s.Call("GET /admin/algorithms/other", nil).Want(http.StatusNotFound)
}

func TestAFaultyUploadGetsEveryFaultAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	source := strings.NewReplacer(`!= nil",`, `!=", wieght = 2,`, "context.employees >=", "contxt.employees >=").Replace(Threshold("size", 1))
	reply := s.Call("POST /admin/algorithms", source).Want(http.StatusUnprocessableEntity, `did you mean \"weight\"`, `did you mean \"context\"`)
	if faults := Decode[problem.Problem](reply).Errors; len(faults) != 3 || faults[0].Line != 3 || faults[2].Line != 8 {
		t.Errorf("got %v", faults)
	}
	s.Call("GET /admin/algorithms", nil).Want(http.StatusOK, `"items":[]`)
}

func TestActivationBindsEveryProcessAndSparesWorkInFlight(t *testing.T) {
	t.Parallel()
	one := Start(t, Options{NoWorkers: true})
	other := Start(t, Options{NoWorkers: true, Redis: one.Redis})
	company := Company(1, `"employees":5`)
	one.Deploy(Threshold("size", 1))
	inFlight := other.Submit(company)[0]

	one.Upload(Threshold("size", 10))
	for _, version := range []int{2, 1, 2} {
		one.Activate("size", version)
		if got := other.Score(company)[0].Runs[0].Version; got != version {
			t.Errorf("version %d ran after %d was activated", got, version)
		}
	}
	if got := Start(t, Options{Redis: one.Redis}).Await(inFlight.ID).Runs[0].Version; got != 1 {
		t.Errorf("work in flight ran version %d", got)
	}
}
