package admin_test

import (
	"net/http"
	"testing"

	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestRetentionTurnedOffMidwayStillOwesARewrite(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	midway := &store.RetentionWork{Retention: store.Retention{Days: 1}, Walk: store.Walk{Before: record.NewID(0)}}
	Check(t, s.Queue.Change(t.Context(), "test", func(tx *store.Tx) error {
		s.Store.Retention().Put(tx, store.RetentionRow, midway)
		return nil
	}))

	s.Call("PUT /admin/retention", `{"days":0}`).Want(http.StatusOK)
	if work, err := s.Store.Retention().Get(t.Context(), store.RetentionRow); err != nil || !work.Unwritten {
		t.Errorf("got %+v, %v", work, err)
	}
}
