package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine/score"
)

// Submission is new evaluations that are stored all or none. They share a shard, and there is at least one.
type Submission struct {
	Release     int
	Idempotency *Idempotency // may be nil
	Entries     []Entry
}

// Entry is a new evaluation, made ready by its own request so that the shared write has little left to do.
type Entry struct {
	Record
	Evaluation *score.Evaluation

	company, name string // in those indexes
	links         []indexEntry
}

// NewEntry encodes an evaluation, which must not change afterwards.
func NewEntry(id ID, evaluation *score.Evaluation, company *score.Company) Entry {
	ref := RefOf(company.Key())
	entry := Entry{Record: encode(id, 1, evaluation, company), Evaluation: evaluation, company: ref.entry(id), name: nameEntry(company.Name, ref)}
	if evaluation.Status.Finished() {
		entry.links = linkEntries(id.Shard(), company, ref)
	}
	return entry
}

// Idempotency lets a caller repeat a request without its evaluations being made twice.
type Idempotency struct {
	key, fingerprint [sha256.Size]byte
}

// NewIdempotency binds a caller's key to one request body. Keys of different callers never meet.
func NewIdempotency(caller, key string, body []byte) *Idempotency {
	return &Idempotency{key: sha256.Sum256([]byte(caller + "\x00" + key)), fingerprint: sha256.Sum256(body)}
}

// Shard is where the submission must go, so that one script can both check the key and store it.
func (i *Idempotency) Shard() Shard { return Shard(i.key[0] % Shards) }

// Outcome is what became of a submission. It was stored if both fields are empty.
type Outcome struct {
	Earlier []ID // the evaluations that the same key and body made before
	Err     error
}

// ErrStaleRelease refuses a submission made under a release that is not the one its shard is pinned to.
var ErrStaleRelease = errors.New("the release has changed")

var acceptScript = script("accept")

// Acceptance is one write of new evaluations to a shard.
type Acceptance struct {
	Shard       Shard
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
	in.key(shard.pinKey(), shard.recordsKey(), shard.feedKey(), shard.idempotencyKey(),
		shard.timelineKey(), shard.companiesKey(), shard.namesKey(), shard.openKey(), shard.deadlinesKey())
	in.arg(a.Timeout.Milliseconds(), len(groups))
	for _, group := range groups {
		in.submissions(group)
	}
	if a.Host != nil && a.Host.Shard == shard && len(a.Jobs) == 1 {
		in.key(shard.jobKey(a.Host.ID))
		in.arg(packed(a.Jobs[0].Evaluations), maxJoined*len(ID{}))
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
		for first.Idempotency == nil && size < len(submissions) && submissions[size].Idempotency == nil && submissions[size].Release == first.Release {
			size++
		}
		groups, submissions = append(groups, submissions[:size]), submissions[size:]
	}
	return groups
}

// submissions writes a group as one submission.
func (in *invocation) submissions(group []*Submission) {
	key, receipt := group[0].receipt()
	in.arg(group[0].Release, key, receipt, nil, nil, nil)
	sizes, count := len(in.args)-3, 0
	for _, submission := range group {
		for i := range submission.Entries {
			in.entry(&submission.Entries[i])
			count++
		}
	}
	// With where its keys and arguments end, the script can skip it.
	in.args[sizes], in.args[sizes+1], in.args[sizes+2] = count, len(in.keys), len(in.args)
}

func (in *invocation) entry(entry *Entry) {
	in.arg(entry.ID[:], entry.data, entry.company, entry.name)
	in.finishing(entry.Status().Finished(), entry.links)
}

// finishing writes what the function of that name takes.
func (in *invocation) finishing(finishes bool, links []indexEntry) {
	if !finishes {
		in.arg("")
		return
	}
	in.arg(len(links))
	for _, link := range links {
		in.key(link.key)
		in.arg(link.member)
	}
}

// receipt is the body's fingerprint followed by the IDs.
func (s *Submission) receipt() (key, receipt []byte) {
	if s.Idempotency == nil {
		return nil, nil
	}
	receipt = slices.Clone(s.Idempotency.fingerprint[:])
	for i := range s.Entries {
		receipt = append(receipt, s.Entries[i].ID[:]...)
	}
	return s.Idempotency.key[:], receipt
}

func (s *Submission) outcome(reply string) Outcome {
	switch {
	case reply == "ok":
		return Outcome{}
	case reply == "stale":
		return Outcome{Err: ErrStaleRelease}
	case reply[:sha256.Size] != string(s.Idempotency.fingerprint[:]):
		return Outcome{Err: score.Invalid("Idempotency-Key", "was used before with another body")}
	}
	return Outcome{Earlier: unpacked(reply[sha256.Size:])}
}
