package catalog_test

import (
	"net/http"
	"testing"

	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestPinsThatDifferFromTheDatabaseAreRepaired(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Deploy(Threshold("size", 1), Threshold("size", 2))
	for _, wrong := range []int{1, 9} {
		pins, err := s.Store.Pins(t.Context())
		Check(t, err)
		Check(t, s.Store.Pin(t.Context(), wrong, pins))
		if got := s.Score(Company(1, `"employees":1`))[0]; got.Release != 2 || got.TrustScore != -1 {
			t.Errorf("with the pins at %d, got %+v", wrong, got)
		}
	}
}

func TestNumbersThatTheDatabaseLostMeanTheirNewContent(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Deploy(Threshold("size", 1), Threshold("size", 100))
	Check(t, s.DB.Write(t.Context(), func(tx *db.Tx) error {
		for _, rows := range []string{
			"releases WHERE number", "activations WHERE release", "algorithm_versions WHERE version",
		} {
			if err := tx.Exec("DELETE FROM " + rows + " = 2"); err != nil {
				return err
			}
		}
		return nil
	}))
	Check(t, s.Queue.Catalog.Refresh(t.Context()))
	s.Call("GET /release", nil).Want(http.StatusOK, `"number":1`)
	s.Deploy(Threshold("size", 2))
	if got := s.Score(Company(1, `"employees":5`))[0]; got.Release != 2 || got.TrustScore != 1 {
		t.Errorf("got %+v", got)
	}
}
