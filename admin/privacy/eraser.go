package privacy

import (
	"context"
	"slices"
	"time"

	"github.com/assay-engine/assay/admin/privacy/mention"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// judge tells what records hold of an erasure's subject.
type judge struct {
	search    *mention.Search
	confirmed map[record.ID]bool
}

func newJudge(state *erasureState) judge {
	j := judge{search: mention.NewSearch(state.Subject), confirmed: map[record.ID]bool{}}
	for _, id := range state.Confirmed {
		j.confirmed[id] = true
	}
	return j
}

// find gives nothing for most records, and without parsing their JSON. One that cannot be read is doubtful.
func (j judge) find(stored record.Record) (found mention.Finding) {
	switch whole, damage := stored.Whole(); {
	case damage != nil:
		found.Doubtful = true
	case whole.Erased() && whole.Subject == nil:
		return found
	case whole.Erased():
		found = j.search.InTombstone(*whole.Subject)
	case j.search.Possible(whole.Evaluation):
		if company, err := score.ParseCompany(whole.Company); err == nil {
			found = j.search.In(whole.Evaluation, company)
		} else {
			found.Doubtful = true
		}
	}
	found.Snapshot = found.Snapshot || j.confirmed[stored.ID]
	return found
}

type finding struct {
	mention.Finding
	id record.ID
}

// findings is what one batch of a scan holds of the subject.
type findings struct {
	examined int
	namesake bool
	found    []finding
}

func (j judge) examine(_ context.Context, stored record.Record, batch *findings) error {
	found := j.find(stored)
	batch.examined++
	batch.namesake = batch.namesake || found.Namesake
	if found.Sure() || found.Doubtful {
		batch.found = append(batch.found, finding{found, stored.ID})
	}
	return nil
}

func idsOf(found []finding) []record.ID {
	ids := make([]record.ID, len(found))
	for i := range found {
		ids[i] = found[i].id
	}
	return ids
}

// erase erases what is sure, and counts the rest. What the index found comes up again in the search if it is kept,
// and is counted then. So are its runs, which a name may or may not condemn.
func (s *erasureStep) erase(ctx context.Context, tx *db.Tx, found []finding) error {
	final := s.Stage == eraseFound
	guard, err := readGuard(ctx, tx)
	if err != nil {
		return err
	}
	sure := slices.DeleteFunc(slices.Clone(found), func(f finding) bool { return !f.Snapshot && (!final || !f.Sure()) })
	search, subjectHeld, kept := mention.NewSearch(s.Subject), guard.holds.covers(s.Subject), map[record.ID]bool{}
	err = eraseEvaluations(ctx, s.queue, tx, idsOf(sure), func(whole *record.Summary) bool {
		id := record.IDOf(whole.Evaluation)
		var keptAs *Kept
		switch {
		case subjectHeld, guard.holds.coversEvaluation(whole):
			keptAs = &s.erasure.Held
		case guard.retention.retains(id, tx.Now):
			keptAs = &s.erasure.Retained
		default:
			at := slices.IndexFunc(sure, func(f finding) bool { return f.id == id })
			changed := s.erasure.take(whole, sure[at].Finding, search, tx.Now)
			s.Found = s.Found || changed
			return changed && !s.erasure.DryRun
		}
		if kept[id] = true; final {
			keptAs.add(id)
		}
		return false
	})
	if err != nil {
		return err
	}
	for _, f := range found {
		if final && f.Doubtful && !f.Snapshot && !kept[f.id] {
			s.erasure.Doubtful.add(f.id)
		}
	}
	return s.erasure.put(tx)
}

// take removes no more than mentions the subject, so that the rest of another company's decision still replays.
func (e *Erasure) take(whole *record.Summary, found mention.Finding, search *mention.Search, now time.Time) bool {
	if !found.Snapshot {
		return !whole.Erased() && e.takeRuns(whole.Evaluation, found.Runs)
	}
	before := whole.Subject
	if before != nil {
		whole.Subject = search.Remains(*before)
	}
	if !whole.Erased() {
		whole.Erase(now)
		e.Erased++
		return true
	}
	changed := before != nil && (whole.Subject == nil || *whole.Subject != *before)
	if changed && whole.ErasedAt.Before(e.CreatedAt) { // or this erasure has counted it
		e.Erased++
	}
	return changed
}

func (e *Erasure) takeRuns(evaluation *score.Evaluation, names []string) (changed bool) {
	for _, name := range names {
		if run := evaluation.Run(name); run.Status != score.ErasedRun {
			evaluation.EraseRun(run)
			e.RunsErased++
			changed = true
		}
	}
	return changed
}
