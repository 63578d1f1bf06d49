package privacy

import (
	"context"
	"maps"
	"slices"

	"github.com/assay-engine/assay/admin/privacy/mention"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// This file takes over the rows of format 1, whose JSON reads into this package's types. Each import may be repeated.

// ImportHold stores a hold with its digest, which hashes the country as it was typed. It protects at once, for
// any evaluation that spells the country that way or any usual way. [RekeyHolds] then finds its subject.
func ImportHold(tx *db.Tx, hold Hold, digest string) error {
	return tx.Put("holds", "id", holdRow{Hold: hold, Digests: []string{digest}})
}

// RekeyHolds tries the imported holds on every filed company and member, under each spelling of the country.
// It gives those that match none, for the upgrade to report. They are kept, and go on matching as they did.
func RekeyHolds(ctx context.Context, database *db.DB, h *history.History) (unmatched []Hold, err error) {
	rows, err := db.All[holdRow](ctx, database, "SELECT * FROM holds ORDER BY id")
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(row holdRow) bool { return len(row.Lookup) > 0 })
	subjects, err := subjectsOf(ctx, h, rows)
	if err != nil {
		return nil, err
	}
	err = database.Change(ctx, db.System, func(tx *db.Tx) error {
		for _, row := range rows {
			subject, found := subjects[row.ID]
			if !found {
				row.Warning = notRekeyed
				unmatched = append(unmatched, row.Hold)
				continue
			}
			row.setSubject(subject)
			const update = "UPDATE holds SET digests = $1, lookup = $2 WHERE id = $3"
			if err := tx.Exec(update, row.Digests, row.Lookup, row.ID); err != nil {
				return err
			}
		}
		return nil
	})
	return unmatched, err
}

func subjectsOf(ctx context.Context, h *history.History, rows []holdRow) (map[string]mention.Subject, error) {
	set, subjects := heldSetOf(rows...), map[string]mention.Subject{}
	for after := (record.ID{}); len(subjects) < len(rows); {
		records, err := h.Scan(ctx, after, record.LastID, db.MaxPageSize)
		if err != nil || len(records) == 0 {
			return subjects, err
		}
		after = records[len(records)-1].ID
		for _, stored := range records {
			if whole, damage := stored.Whole(); damage == nil {
				found, _ := set.match(&whole)
				maps.Copy(subjects, found)
			}
		}
	}
	return subjects, nil
}

// ErasureWork is what format 1 kept of the subject of an erasure under way.
type ErasureWork struct {
	Subject   mention.Subject `json:"subject"`
	Confirmed []record.ID     `json:"confirmed"`
}

// ImportErasure stores an erasure. One that was under way searches again from the start, with the names that it had
// learned. Work is nil if it had come to rewriting the files, or had finished.
func ImportErasure(tx *db.Tx, erasure Erasure, work *ErasureWork) (err error) {
	switch {
	case erasure.Status.Finished():
	case work == nil:
		erasure.Step = RewritingFiles
		_, err = queue.AddJob(tx, purgeKind, erasure.ID, purge{})
	default:
		subject := mention.Company(work.Subject.Country, work.Subject.Identifier)
		if work.Subject.Person {
			subject = mention.Person(work.Subject.Identifier)
		}
		subject.Names, subject.Namesake = work.Subject.Names, work.Subject.Namesake
		erasure.Step, erasure.Held, erasure.Doubtful = LearningNames, Kept{}, Kept{}
		_, err = queue.AddJob(tx, erasureKind, erasure.ID, erasureState{Subject: subject, Confirmed: work.Confirmed})
	}
	if err != nil {
		return err
	}
	return erasure.put(tx)
}

// ImportRetention stores the setting, and has it applied again from the oldest evaluation. Unwritten says that
// format 1 had erased something since it last rewrote Redis's files.
func ImportRetention(tx *db.Tx, setting RetentionStatus, unwritten bool) error {
	setting.Held = 0
	if err := setting.put(tx); err != nil {
		return err
	}
	_, err := queue.AddJob(tx, retentionKind, "", retentionState{Erased: unwritten})
	return err
}
