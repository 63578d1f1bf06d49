package backup_test

import (
	"net/http"
	"testing"

	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestALabelKeepsItsEvaluationThroughARestore(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Deploy(Threshold("size", 5))
	labelled := s.Score(Company(1, `"employees":1`))[0]
	s.Call("POST /labels", `[{"country":"GB","national_id":"00000001","label":"bad"}]`).Want(http.StatusOK)
	s.Score(Company(1, `"employees":9`))

	storage, _ := restore(t, save(t, s), testkit.Database(t))
	restored := Start(t, Options{Redis: storage.Redis, Database: storage.Database})
	restored.Call("GET /labels/GB:00000001", nil).Want(http.StatusOK, `"label":"bad"`, labelled.ID)
	restored.Call("GET /quality", nil).Want(http.StatusOK, `"caught":1`)
}
