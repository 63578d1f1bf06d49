package algorithms_test

import (
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/internal/auth"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestAnUploadDoesNotDropAChangeThatItNeverSaw(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	ana, ben := s.As("ana", auth.Author), s.As("ben", auth.Author)
	save := func(who Caller, least, base int) Reply {
		return who.Call("POST /admin/algorithms", algorithms.Upload{Source: Threshold("size", least), Base: &base})
	}
	save(ana, 1, 0).Want(http.StatusCreated)
	save(ben, 2, 0).Want(http.StatusConflict, "size exists already")
	save(ana, 2, 1).Want(http.StatusCreated)
	save(ana, 2, 1).Want(http.StatusOK, `"version":2`) // as when the reply was lost
	save(ben, 3, 1).Want(http.StatusConflict, "the newest is version 2, by ana")
	save(ben, 3, 7).Want(http.StatusConflict)
	save(ben, 3, -1).Want(http.StatusUnprocessableEntity, "base_version")
	ben.Call("POST /admin/algorithms?base_version=1", Threshold("size", 3)).Want(http.StatusConflict)

	statuses := make([]int, 6)
	var racing sync.WaitGroup
	for i := range statuses {
		racing.Go(func() { statuses[i] = save(ben, 10+i, 2).Status })
	}
	racing.Wait()
	if slices.Sort(statuses); !slices.Equal(statuses, []int{201, 409, 409, 409, 409, 409}) {
		t.Errorf("got %v", statuses)
	}
	s.Call("GET /admin/algorithms/size", nil).Want(http.StatusOK, `"latest_version":3`)
}
