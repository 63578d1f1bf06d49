package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
)

// Submission is new evaluations that are stored all or none. They share a shard, and there is at least one.
type Submission struct {
	Release     int
	Idempotency *Idempotency // may be nil
	CheckedAt   time.Time    // when the database was found to have no receipt under that key
	Entries     []Entry

	// Standby, if set, is a job that its own request will do. It is stored in case that dies.
	Standby *Job
}

// Entry is a new evaluation, made ready by its own request so that the shared write has little left to do.
type Entry struct {
	record.Record
	Evaluation *score.Evaluation
	Company    *score.Company // only [Entry.Opened] needs it
	Keys       Keys           // none, unless its release uses links or counts

	open string // see openEntry; empty if it has finished
}

// NewEntry encodes an evaluation, which must not change afterwards.
func NewEntry(id record.ID, whole record.Summary) Entry {
	entry := Entry{Record: record.New(id, whole), Evaluation: whole.Evaluation}
	if !whole.Status.Finished() {
		entry.open = openEntry(record.RefOf(whole.Subject.Key()), id)
	}
	return entry
}

// Opened gives an open entry for an [Update] to change. The entry stays as it was stored, in case the update fails.
func (e *Entry) Opened() Opened {
	evaluation := *e.Evaluation
	evaluation.Runs, evaluation.NotSelected = slices.Clone(evaluation.Runs), slices.Clone(evaluation.NotSelected)
	return Opened{e.Record, &evaluation, e.Company}
}

// Outcome is what became of a submission. It was stored if both fields are empty.
type Outcome struct {
	Earlier []record.ID // the evaluations that the same key and body made before
	Err     error
}

// ErrStaleRelease refuses a submission made under a release that is not the one its shard is pinned to.
var ErrStaleRelease = errors.New("the release has changed")

var acceptScript = script("keyed", "accept")

// Acceptance is one write of new evaluations to a shard.
type Acceptance struct {
	Shard       record.Shard
	Submissions []*Submission
	Timeout     time.Duration // after which those that are still open time out

	// Jobs will finish the open evaluations. If there is one, and a Host that no worker has taken yet,
	// the host gets its evaluations and it is not stored.
	Jobs []Job
	Host *JobRef
}

// maxJoined is how many evaluations a job may gain as a host.
const maxJoined = 128

// Accept gives the outcome of each submission, and the jobs that it stored.
func (s *Store) Accept(ctx context.Context, a Acceptance) ([]Outcome, []Job, error) {
	var in invocation
	shard, groups := a.Shard, sharingFate(a.Submissions)
	in.key(pinKey(shard), recordsKey(shard), feedKey(shard), keyListsKey(shard))
	in.key(openKey(shard), openCompaniesKey(shard), deadlinesKey(shard))
	in.arg(a.Timeout.Milliseconds(), receiptLinger.Milliseconds(), len(groups))
	for _, group := range groups {
		if group[0].Idempotency != nil && time.Since(group[0].CheckedAt) > receiptLinger/2 {
			return nil, nil, ErrUnreachable // a receipt could have come and gone since
		}
		in.submissions(group)
	}
	var standbys []Job
	for _, submission := range a.Submissions {
		if submission.Standby != nil {
			standbys = append(standbys, *submission.Standby)
		}
	}
	in.jobs(shard, standbys)
	if a.Host != nil && a.Host.Shard == shard && len(a.Jobs) == 1 {
		in.key(jobKey(shard, a.Host.ID))
		in.arg(record.Pack(a.Jobs[0].Evaluations), maxJoined*len(record.ID{}))
	} else {
		in.arg("")
	}
	in.jobs(shard, a.Jobs)

	replies, err := s.commit(ctx, acceptScript, in).StringSlice()
	if err != nil {
		return nil, nil, err
	}
	outcomes := make([]Outcome, 0, len(a.Submissions))
	for i, group := range groups {
		for _, submission := range group {
			outcomes = append(outcomes, submission.outcome(replies[i]))
		}
	}
	if joined := len(replies) > len(groups); joined {
		return outcomes, nil, nil
	}
	return outcomes, a.Jobs, nil
}

// sharingFate groups neighbours that the script can only accept or refuse together, so that it checks them once.
func sharingFate(submissions []*Submission) (groups [][]*Submission) {
	for len(submissions) > 0 {
		first := submissions[0]
		size := 1
		for first.Idempotency == nil && size < len(submissions) &&
			submissions[size].Idempotency == nil && submissions[size].Release == first.Release {
			size++
		}
		groups, submissions = append(groups, submissions[:size]), submissions[size:]
	}
	return groups
}

// submissions writes a group as one submission.
func (in *invocation) submissions(group []*Submission) {
	first := group[0]
	if id := first.Entries[0].ID; first.Idempotency == nil {
		in.key(acceptedKey(id.Shard(), id))
	} else {
		in.key(receiptKey(id.Shard(), first.Idempotency.Key[:]))
	}
	count := 0
	for _, submission := range group {
		count += len(submission.Entries)
	}
	in.arg(first.Release, first.receipt(), count)
	for _, submission := range group {
		for i := range submission.Entries {
			entry := &submission.Entries[i]
			in.arg(entry.ID[:], entry.Data, entry.open, entry.Keys.list(count))
		}
	}
}

// receipt is the body's fingerprint followed by the IDs.
func (s *Submission) receipt() []byte {
	if s.Idempotency == nil {
		return nil
	}
	receipt := slices.Clone(s.Idempotency.Fingerprint[:])
	for i := range s.Entries {
		receipt = append(receipt, s.Entries[i].ID[:]...)
	}
	return receipt
}

func (s *Submission) outcome(reply string) Outcome {
	switch reply {
	case "ok":
		return Outcome{}
	case "stale":
		return Outcome{Err: ErrStaleRelease}
	}
	return s.Idempotency.Repeating(receiptOf(s.Idempotency.Key[:], reply))
}
