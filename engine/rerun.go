package engine

import (
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
)

// Recording is all that a run can know, with nothing left to fetch.
type Recording struct {
	Company *score.Company
	Now     time.Time
	Calls   []score.Call

	// Lists answer the look-ups that Calls lack. A list's version never changes, so its answer is no guess.
	Lists map[string]List

	// Recount, if set, works out a count that Calls lack, as of the time. It gives nil where history does not allow that.
	Recount func(score.Request) jsontext.Value

	cleared cleared // for those look-ups
}

// RecordingOf gives what an evaluation recorded for an algorithm: its own calls first, then those of the other runs.
func RecordingOf(evaluation *score.Evaluation, company *score.Company, algorithm string) Recording {
	return recordingOf(evaluation, company, algorithm, func(*score.Run, *score.Call) bool { return true })
}

func recordingOf(
	evaluation *score.Evaluation, company *score.Company, algorithm string, holds func(*score.Run, *score.Call) bool,
) Recording {
	recording := Recording{Company: company, Now: evaluation.FixedTime()}
	recording.cleared = cleared(nil).andRecorded(evaluation, company)
	for _, own := range [...]bool{true, false} {
		for i := range evaluation.Runs {
			run := &evaluation.Runs[i]
			for j := range run.Calls {
				if (run.Name == algorithm) == own && holds(run, &run.Calls[j]) {
					recording.Calls = append(recording.Calls, run.Calls[j])
				}
			}
		}
	}
	return recording
}

// Rerun is what an algorithm made of a recording.
type Rerun struct {
	Selected bool
	Run      score.Run // zero unless selected

	// Unrecorded is the first request that had no answer. The run then means nothing, even if the script caught the error.
	Unrecorded *score.Request
}

var errUnrecorded = errors.New("no answer to this request was recorded")

// Rerun applies the selector and both phases to a recording. It never calls out. Trace may be nil.
func (a *Algorithm) Rerun(recording Recording, trace *sandbox.Trace) Rerun {
	run, selected := a.open(recording.Company)
	if !selected {
		return Rerun{}
	}
	rerun := Rerun{Selected: true, Run: run}
	if run.Status.Finished() {
		return rerun
	}
	recorded := playerOf(recording.Calls)
	screen := screening{company: recording.Company, run: &rerun.Run, cleared: recording.cleared}
	a.execute(&rerun.Run, recording.Company, recording.Now, func(request score.Request) (jsontext.Value, error) {
		if call := recorded.next(request); call != nil {
			screen.note(request, call.Cleared)
			return call.Outcome()
		}
		if list := recording.Lists[request.Target]; list.List != nil && request.ReadsList() {
			if answer, err := screen.answer(list, request); screen.err == nil {
				return answer, err
			}
		}
		if request.Kind == score.Count && recording.Recount != nil {
			if answer := recording.Recount(request); answer != nil {
				return answer, nil
			}
		}
		if rerun.Unrecorded == nil {
			rerun.Unrecorded = &request
		}
		return nil, errUnrecorded
	}, trace)
	screen.record()
	return rerun
}

// player hands out the recorded answers to each question in their order, and then repeats the last.
type player map[score.Question][]*score.Call

func playerOf(calls []score.Call) player {
	if len(calls) == 0 {
		return nil
	}
	p := make(player, len(calls))
	for i := range calls {
		question := calls[i].Question()
		p[question] = append(p[question], &calls[i])
	}
	return p
}

func (p player) next(request score.Request) *score.Call {
	question := request.Question()
	calls := p[question]
	if len(calls) == 0 {
		return nil
	}
	if len(calls) > 1 {
		p[question] = calls[1:]
	}
	return calls[0]
}
