package engine

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
)

// Clearings gives the ids of the matches that people had found to be false for a company at a time.
// The zero time stands for now. It is asked only once a list has a hit.
type Clearings func(ctx context.Context, company score.CompanyKey, at time.Time) (map[string]bool, error)

// cleared is the clearings of one company.
type cleared func() (map[string]bool, error)

// of asks at most once. It gives nil if there is nobody to ask.
func (c Clearings) of(ctx context.Context, company *score.Company, at time.Time) cleared {
	if c == nil {
		return nil
	}
	return sync.OnceValues(func() (map[string]bool, error) { return c(ctx, company.Key(), at) })
}

// andRecorded adds the clearings that an evaluation shows to have held, which need no store.
func (c cleared) andRecorded(stored *score.Evaluation, company *score.Company) cleared {
	return sync.OnceValues(func() (map[string]bool, error) {
		all := map[string]bool{}
		if slices.ContainsFunc(stored.Runs, leftHitsOut) {
			_, recorded := MatchesOf(stored, company)
			for _, match := range recorded {
				all[match.ID] = true
			}
		}
		if c == nil {
			return all, nil
		}
		others, err := c()
		maps.Copy(all, others)
		return all, err
	})
}

func leftHitsOut(run score.Run) bool {
	return slices.ContainsFunc(run.Calls, func(call score.Call) bool { return len(call.Cleared) > 0 })
}

func hadHits(run score.Run) bool {
	return slices.ContainsFunc(run.Calls, func(call score.Call) bool { return call.ReadsList() && isHit(call.Answer) })
}

// clearingsMayAlter reports whether a retry must make a run again. One that called out is not repeated merely
// because a hit of its own may have been cleared since: that would pay its sources twice, and errs on the safe side.
func (r *Release) clearingsMayAlter(algorithm *Algorithm, run score.Run) bool {
	return leftHitsOut(run) || r.Clearings != nil && hadHits(run) && !algorithm.CallsOut()
}

func isHit(answer jsontext.Value) bool { return len(answer) > len("[]") }

// screening answers one run's requests to lists, without the hits that are cleared.
type screening struct {
	company *score.Company
	run     *score.Run
	cleared cleared // may be nil

	parties *parties
	leftOut map[score.Question]jsontext.Value
	err     error // the clearings could not be read, so the run means nothing
}

// answer searches a second time for a company that has clearings, so that no other pays for them.
func (s *screening) answer(list List, request score.Request) (jsontext.Value, error) {
	answer, err := list.Answer(request)
	if err != nil || s.cleared == nil || !isHit(answer) {
		return answer, err
	}
	var cleared map[string]bool
	if cleared, s.err = s.cleared(); s.err != nil || len(cleared) == 0 {
		return answer, s.err
	}
	if s.parties == nil {
		s.parties = partiesOf(s.company)
	}
	s.parties.learn(s.run.Calls)
	answer, left, err := list.AnswerWithout(request, func(entry lists.Entry) bool {
		return cleared[s.parties.matchID(request, entry)]
	})
	s.note(request, left)
	return answer, err
}

func (s *screening) note(request score.Request, left jsontext.Value) {
	if len(left) == 0 {
		return
	}
	if s.leftOut == nil {
		s.leftOut = map[score.Question]jsontext.Value{}
	}
	s.leftOut[request.Question()] = left
}

// record puts what was left out beside each answer.
func (s *screening) record() {
	for i := 0; s.leftOut != nil && i < len(s.run.Calls); i++ {
		s.run.Calls[i].Cleared = s.leftOut[s.run.Calls[i].Question()]
	}
}
