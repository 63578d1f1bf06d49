package queue

import (
	"context"
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/source"
	"github.com/assay-engine/assay/internal/store"
)

// A source's rate limit says in advance how many runs can finish by their deadline. So a submission books its runs
// at each such source before it is accepted, and is refused at once if there is no room.

// demand is what a submission will ask of one source.
type demand struct {
	store.Booking
	config *source.Config
	askers []int // for each run, the place of its company in the submission
}

// demandsOf costs nothing unless an algorithm uses a source.
func (q *Queue) demandsOf(
	ctx context.Context, submission *Submission, release *engine.Release,
) (demands []demand, err error) {
	for _, algorithm := range release.AlgorithmsUnder(submission.Policy) {
		limited, err := q.limitedSources(ctx, algorithm)
		if err != nil {
			return nil, err
		}
		if limited == nil || submission.keepsRunOf(algorithm) {
			continue
		}
		var askers []int
		for i, company := range submission.Companies {
			if algorithm.WouldRun(company) {
				askers = append(askers, i)
			}
		}
		for _, config := range limited {
			demands = withDemand(demands, config, askers, callsWritten(algorithm, config.Name))
		}
	}
	for i := range demands {
		if demands[i].Supply, err = q.Sources.Supply(ctx, demands[i].config); err != nil {
			return nil, err
		}
	}
	return demands, nil
}

func withDemand(demands []demand, config *source.Config, askers []int, guess int) []demand {
	if askers == nil {
		return demands
	}
	i := slices.IndexFunc(demands, func(d demand) bool { return d.Source == config.Name })
	if i < 0 {
		i, demands = len(demands), append(demands, demand{Booking: store.Booking{Source: config.Name}, config: config})
	}
	d := &demands[i]
	d.askers = append(d.askers, askers...)
	slices.Sort(d.askers)
	d.Runs, d.Guess = len(d.askers), max(d.Guess, guess)
	return demands
}

func (q *Queue) limitedSources(ctx context.Context, algorithm *engine.Algorithm) (limited []*source.Config, err error) {
	for _, name := range algorithm.Sources {
		config, err := q.Catalog.Source(ctx, name)
		if err != nil {
			return nil, err
		}
		if config != nil && config.RateLimit.PerSecond > 0 {
			limited = append(limited, config)
		}
	}
	return limited, nil
}

var sourceCall = regexp.MustCompile(`\.(?:get|post|query)\s*\(\s*["']([\w-]+)["']`)

// callsWritten is a first guess at what a run costs: once for each place where the script asks the source.
func callsWritten(algorithm *engine.Algorithm, name string) (places int) {
	calls := sourceCall.FindAllStringSubmatch(algorithm.Source, -1)
	for _, module := range algorithm.Modules {
		calls = append(calls, sourceCall.FindAllStringSubmatch(module.Source, -1)...)
	}
	for _, call := range calls {
		if call[1] == name {
			places++
		}
	}
	return max(places, 1)
}

func bookingsOf(demands []demand) (bookings []store.Booking) {
	for _, d := range demands {
		bookings = append(bookings, d.Booking)
	}
	return bookings
}

// book refuses a submission for which a source has no room.
// Cancel, if not nil, is for one that is not stored after all.
func (q *Queue) book(ctx context.Context, submission *Submission, release *engine.Release) (cancel func(), err error) {
	demands, err := q.demandsOf(ctx, submission, release)
	if err != nil || demands == nil {
		return nil, err
	}
	booked, rooms, err := q.Store.Book(ctx, submission.urgency(), q.Timeout, bookingsOf(demands))
	if err != nil {
		return nil, err
	}
	if !booked {
		return nil, q.noRoom(submission, demands, rooms)
	}
	due := time.Now().Add(q.Timeout)
	return func() {
		for _, d := range demands {
			_ = q.Store.Unbook(ctx, store.Unbooking{Source: d.Source, Bulk: submission.isBulk(), Due: due, Runs: d.Runs})
		}
	}, nil
}

// fitting is how many of a submission's first companies need no more than so many runs.
func (d *demand) fitting(runs, companies int) int {
	if runs >= len(d.askers) {
		return companies
	}
	return d.askers[runs]
}

// noRoom words the refusal for the source that is shortest of room.
func (q *Queue) noRoom(submission *Submission, demands []demand, rooms []store.Room) error {
	count := len(submission.Companies)
	refusal := &fault.Error{Kind: fault.Throttled, Fits: new(count)}
	for i, d := range demands {
		room := rooms[i]
		if d.Runs <= room.Free {
			continue
		}
		wait := time.Duration(float64(min(d.Runs, room.Most)-room.Free) / room.PerSecond * float64(time.Second))
		refusal.RetryAfter = max(refusal.RetryAfter, min(wait, q.Timeout), d.Supply.Paused-q.Timeout/2)
		fits := d.fitting(room.Free, count)
		if fits >= *refusal.Fits {
			continue
		}
		state := fmt.Sprintf("allows %g calls a second", d.Supply.PerSecond)
		if d.Supply.Paused > 0 {
			state += fmt.Sprintf(" and has asked for a pause of %s", d.Supply.Paused.Round(time.Second))
		}
		*refusal.Fits, refusal.Message = fits, fmt.Sprintf(
			"the source %q %s, so only %d of these %d companies could finish within the deadline of %s",
			d.Source, state, fits, count, q.Timeout)
		if d.Runs > room.Most {
			refusal.Message += fmt.Sprintf(": send at most %d at a time, or give the file to assay submit",
				d.fitting(room.Most, count))
		}
	}
	return refusal
}

// unbook gives back the bookings of a job's runs that have ended. One that is not given back lapses.
func (q *Queue) unbook(ctx context.Context, job *store.Job, runs []finishedRun) {
	runs = slices.DeleteFunc(slices.Clone(runs), func(f finishedRun) bool { return f.run == nil || f.err != nil })
	if len(runs) == 0 {
		return
	}
	limited, _ := q.limitedSources(ctx, runs[0].algorithm)
	for _, config := range limited {
		u := store.Unbooking{Source: config.Name, Bulk: job.Bulk, Due: runs[0].due, Runs: len(runs), Made: true}
		for _, finished := range runs {
			u.Calls += q.paidCalls(config, finished)
		}
		_ = q.Store.Unbook(ctx, u)
	}
}

var questionSeed = maphash.MakeSeed()

// paidCalls is what a run like this one costs for a new company. A question that was asked for another company is free,
// as the cache has it. One that the cache had for this same company is not, or a file sent twice would spoil the count.
func (q *Queue) paidCalls(config *source.Config, finished finishedRun) (calls int) {
	company := maphash.String(questionSeed, string(finished.company))
	for _, call := range finished.run.Calls {
		if call.Target != config.Name || call.ReadsList() || call.ReadsHistory() {
			continue
		}
		parts := [...]string{call.Target, call.Subject, string(call.Params), string(call.Body)}
		question := maphash.Comparable(questionSeed, parts)
		if last, asked := q.lastAskers.Get(question); !asked || last == company || !config.Caches(call.Request) {
			calls++
		}
		q.lastAskers.Add(question, company)
	}
	return calls
}
