package store

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/test/testkit"
)

func openAt(t *testing.T, url string) *Store {
	t.Helper()
	s, err := Open(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func open(t *testing.T) *Store { return openAt(t, testkit.Redis(t)) }

func submissionOf(shard record.Shard, status score.Status) *Submission {
	company := must(score.ParseCompany([]byte(`{"name":"A","national_id":"1","members":[{"document":"7"}]}`)))
	id := record.NewID(shard)
	evaluation := score.NewEvaluation(company, id.Time())
	evaluation.ID, evaluation.Status = id.String(), status
	return &Submission{Entries: []Entry{NewEntry(id, record.Summary{Evaluation: evaluation, Subject: &company.Subject})}}
}

func accept(t *testing.T, s *Store, acceptance Acceptance) ([]Outcome, []Job) {
	acceptance.Timeout = time.Minute
	outcomes, jobs, err := s.Accept(t.Context(), acceptance)
	return must(outcomes, err), jobs
}

func eventCount(t *testing.T, s *Store) int {
	return len(must(s.Unfiled(t.Context(), FeedCursor{})).Events)
}

func TestAcceptingTwiceStoresOnceAndARefusalSparesItsNeighbours(t *testing.T) {
	t.Parallel()
	s := open(t)
	stale := submissionOf(3, score.Processed)
	stale.Release = 7
	submissions := []*Submission{submissionOf(3, score.Processed), stale, submissionOf(3, score.Processed)}
	for range 2 {
		outcomes, _ := accept(t, s, Acceptance{Shard: 3, Submissions: submissions})
		if got, want := fmt.Sprint(outcomes), fmt.Sprint([]Outcome{{}, {Err: ErrStaleRelease}, {}}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if count, events := s.redis.HLen(t.Context(), recordsKey(3)).Val(), eventCount(t, s); count != 2 || events != 2 {
		t.Errorf("got %d evaluations and %d events, want 2 of each", count, events)
	}
}

func TestConcurrentUpdatesAllCountAndFinishOnce(t *testing.T) {
	t.Parallel()
	s := open(t)
	submission := submissionOf(0, score.Processing)
	accept(t, s, Acceptance{Submissions: []*Submission{submission}})
	id := submission.Entries[0].ID

	const writers = 20
	var group sync.WaitGroup
	for i := range writers {
		group.Go(func() {
			must(s.Update(t.Context(), Update{IDs: []record.ID{id}, Change: func(e *score.Evaluation, _ *score.Company) (bool, error) {
				if e.Runs = append(e.Runs, score.Run{Status: score.Processed, Reason: fmt.Sprint(i)}); len(e.Runs) == writers {
					e.Status = score.Processed
				}
				return true, nil
			}}))
		})
	}
	group.Wait()
	if runs := len(must(must(s.Records(t.Context(), []record.ID{id}))[0].Evaluation()).Runs); runs != writers || eventCount(t, s) != 1 || must(s.Backlog(t.Context())) != 0 {
		t.Errorf("got %d runs and %d events", runs, eventCount(t, s))
	}
}

func TestEvaluationsJoinAJobUntilItIsFullOrTaken(t *testing.T) {
	t.Parallel()
	s := open(t)
	offer := func(host *JobRef) Acceptance {
		submission, job := submissionOf(3, score.Waiting), NewJob(3, "queue", "kind", "")
		job.Evaluations = []record.ID{submission.Entries[0].ID}
		return Acceptance{Shard: 3, Submissions: []*Submission{submission}, Jobs: []Job{job}, Host: host}
	}
	joins := func(acceptance Acceptance) bool {
		_, stored := accept(t, s, acceptance)
		return stored == nil
	}
	_, hosts := accept(t, s, offer(nil))
	want := hosts[0].Evaluations
	for range maxJoined {
		guest := offer(&hosts[0].JobRef)
		if first, repeated := joins(guest), joins(guest); !first || !repeated || must(s.TakeJob(t.Context(), guest.Jobs[0].JobRef, "a")) != nil {
			t.Fatalf("after %d, one got a job of its own", len(want))
		}
		want = append(want, guest.Jobs[0].Evaluations...)
	}
	last := offer(&hosts[0].JobRef)
	if joins(last) {
		t.Error("a full job was joined")
	}
	if got := must(s.TakeJob(t.Context(), hosts[0].JobRef, "a")).Evaluations; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	host := last.Jobs[0].JobRef
	if must(s.TakeJob(t.Context(), host, "a")); joins(offer(&host)) {
		t.Error("a taken job was joined")
	}
	if err := s.FinishJob(t.Context(), host); err != nil || joins(offer(&host)) {
		t.Error("a finished job was joined", err)
	}
}

func TestALeaseHasOneHolder(t *testing.T) {
	t.Parallel()
	s, ctx := open(t), t.Context()
	job := NewJob(Control, "queue", "kind", "subject")
	must(s.AddJobs(ctx, []Job{job}))

	for _, step := range []struct {
		holder string
		want   bool
	}{{"a", true}, {"a", true}, {"b", false}} {
		if taken := must(s.TakeJob(ctx, job.JobRef, step.holder)); (taken != nil) != step.want || taken != nil && taken.Attempts != 1 {
			t.Errorf("%s: got %+v", step.holder, taken)
		}
	}
	must(s.RevokeLease(ctx, job.JobRef))
	if taken := must(s.TakeJob(ctx, job.JobRef, "b")); taken.Attempts != 2 || taken.Subject != "subject" {
		t.Errorf("got %+v", taken)
	}
	if kept := must(s.RenewLeases(ctx, []Holding{{job.JobRef, "a"}, {job.JobRef, "b"}})); kept[0] || !kept[1] {
		t.Errorf("got %v", kept)
	}
}

func TestTokenBucket(t *testing.T) {
	t.Parallel()
	s := open(t)
	for i, wantWait := range []bool{false, false, false, true, true} {
		if wait := must(s.TakeToken(t.Context(), "b", 0.001, 3)); (wait > 0) != wantWait {
			t.Errorf("token %d: told to wait %v", i, wait)
		}
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	t.Parallel()
	url := testkit.Redis(t)
	openAt(t, url).redis.Set(t.Context(), formatKey(), Format+1, 0)
	if _, err := Open(t.Context(), url); !strings.Contains(fmt.Sprint(err), "upgrade Assay") {
		t.Errorf("got %v", err)
	}
}

func TestARedisThatCouldLoseDataIsRefused(t *testing.T) {
	t.Parallel()
	s := openAt(t, testkit.Redis(t))
	if err := s.CheckDurable(t.Context()); err != nil {
		t.Fatal(err)
	}
	for setting, value := range map[string]string{"appendonly": "no", "maxmemory-policy": "allkeys-lru"} {
		s.redis.ConfigSet(t.Context(), setting, value)
		if err := s.CheckDurable(t.Context()); !strings.Contains(fmt.Sprint(err), setting) {
			t.Errorf("%s: got %v", setting, err)
		}
	}
}

func TestConnectionErrorsHoldNoPassword(t *testing.T) {
	t.Parallel()
	if _, err := Connect(t.Context(), "redis://user:hunter2@local host/"); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
