package queue_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/internal/store"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func awaitSubmissionStatus(s *Server, status int, company string) (reply Reply) {
	testkit.Eventually(s.T, "a submission gets "+http.StatusText(status), func() bool {
		reply = s.Call("POST /score_evaluations", List(company))
		return reply.Status == status
	})
	return reply
}

func TestABacklogThatCannotFinishRefusesNewWorkUntilItDrains(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true, Settings: cli.Settings{EvaluationTimeout: time.Minute}})
	s.Deploy(Threshold("size", 1))
	batch := List(many(1500)...)
	s.Call("POST /score_evaluations", batch, "Idempotency-Key", "first").Want(http.StatusAccepted)

	if refusal := awaitSubmissionStatus(s, http.StatusTooManyRequests, Company(1)).Want(http.StatusTooManyRequests, "waiting for a worker"); refusal.Header.Get("Retry-After") != "30" {
		t.Errorf("Retry-After is %q", refusal.Header.Get("Retry-After"))
	}
	s.Call("POST /score_evaluations", batch, "Idempotency-Key", "first").Want(http.StatusAccepted)
	s.Call("POST /score_evaluations", batch, "Idempotency-Key", "second").Want(http.StatusTooManyRequests)
	s.Score(Company(2, `"employees":5`)) // it needs no worker

	Start(t, Options{Redis: s.Redis})
	awaitSubmissionStatus(s, http.StatusAccepted, Company(1))
}

func TestAHangingSourceShutsOutOnlyThoseWhoUseIt(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{Settings: cli.Settings{EvaluationTimeout: 100 * time.Second}})
	asking(s, "quick", answer)
	asking(s, "stuck", hang)
	s.Submit(many(1500, `"asks":"stuck"`)...)

	awaitSubmissionStatus(s, http.StatusTooManyRequests, Company(1, `"asks":"stuck"`)).Want(http.StatusTooManyRequests, `the algorithm \"stuck\"`)
	s.Submit(Company(2, `"asks":"quick"`), Company(3, `"asks":"nobody"`))
}

func TestOnlyBacklogThatFinishesInTimeCountsAsCleared(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	hasty := Start(t, Options{Redis: s.Redis, NoWorkers: true, Settings: cli.Settings{EvaluationTimeout: time.Millisecond}})
	open := append(s.Submit(many(7)...), hasty.Submit(many(3)...)...)
	before, err := s.Store.ReadBacklog(t.Context(), store.BacklogReading{})
	Check(t, err)

	s.Score(many(5)...)
	Start(t, Options{Redis: s.Redis})
	for _, evaluation := range open {
		s.Await(evaluation.ID)
	}
	after, err := s.Store.ReadBacklog(t.Context(), before)
	if err != nil || before.Open != 10 || after.Open != 0 || after.Cleared != 7 {
		t.Errorf("%d were open, %d are, and %d cleared: %v", before.Open, after.Open, after.Cleared, err)
	}
}
