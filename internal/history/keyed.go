package history

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// This file reads by key, for package links. None of it has the filer catch up: whoever asks Redis and then
// the database misses nothing, because an evaluation leaves the one only once the other has it.

// IndexUnfiled makes sure that what has been accepted so far can be found by some fields, which its release may not
// have used. The reader that it gives finds what is in Redis.
func (h *History) IndexUnfiled(ctx context.Context, fields []keys.Field) (*store.KeyReader, error) {
	read := h.openReader(ctx, Filter{})
	for before := record.LastID; !before.IsZero(); {
		records, last, err := read(before, 128)
		if err != nil {
			return nil, err
		}
		found := make(map[record.ID]store.Keys, len(records))
		for _, open := range records {
			if _, company, _ := open.Open(); company != nil {
				found[open.ID] = KeysOf(company, fields, open.Facts() != open.ID)
			}
		}
		if err := h.store.AddKeys(ctx, found); err != nil {
			return nil, err
		}
		before = last
	}
	return h.store.NewKeyReader(), h.CatchUp(ctx)
}

// KeysOf is [keys.Unfiled] as Redis takes it.
func KeysOf(company *score.Company, fields []keys.Field, repeat bool) store.Keys {
	if len(fields) == 0 {
		return store.Keys{}
	}
	return store.Keys{Company: record.RefOf(company.Key()), Keys: keys.Unfiled(company, fields, repeat)}
}

// InRedis reads those of some evaluations that Redis still holds.
func (h *History) InRedis(ctx context.Context, ids []record.ID) ([]record.Record, error) {
	return h.store.Records(ctx, ids)
}

// Linked gives for each key up to limit companies that have had it. The ID is that of the newest facts that did.
func (h *History) Linked(ctx context.Context, wanted []record.Key, limit int) ([]record.Keyed, error) {
	return h.keyed(ctx, wanted, limit, "SELECT key, substr(precedence, 1, 16) AS id, company FROM link_keys WHERE", "")
}

// Counted gives for each key the first submissions that had it, up to limit, from one ID and before another.
func (h *History) Counted(
	ctx context.Context, wanted []record.Key, from, before record.ID, limit int,
) ([]record.Keyed, error) {
	return h.keyed(ctx, wanted, limit,
		"SELECT key, id, company FROM counted_keys WHERE id >= $1 AND id < $2 AND", " ORDER BY key, id", from, before)
}

// keyed asks for many keys at once, and goes one by one only if some are common. It may give more than the limit.
func (h *History) keyed(
	ctx context.Context, wanted []record.Key, limit int, query, order string, own ...any,
) (all []record.Keyed, err error) {
	const keysAtOnce, rowsAtOnce = 256, 2048
	ask := func(some []record.Key, limit int) ([]record.Keyed, error) {
		args := db.Args(slices.Clip(own))
		whole := query + " key IN " + db.List(&args, some) + order + " LIMIT " + strconv.Itoa(limit)
		return db.All[record.Keyed](ctx, h.db, whole, args...)
	}
	for some := range slices.Chunk(wanted, keysAtOnce) {
		rows, err := ask(some, rowsAtOnce)
		if err != nil {
			return nil, err
		}
		if len(rows) < rowsAtOnce {
			all = append(all, rows...)
			continue
		}
		for one := range slices.Chunk(some, 1) {
			if rows, err = ask(one, limit); err != nil {
				return nil, err
			}
			all = append(all, rows...)
		}
	}
	return all, nil
}

// CurrentSummary is a current evaluation as the columns beside its record tell it.
type CurrentSummary struct {
	Company       record.CompanyRef
	Policy        string
	Precedence    []byte
	ID            record.ID
	score.Subject // empty if it has been erased
	Status        score.Status
	TrustScore    float64
	Complete      bool
	Decision      score.Decision
	Results       string
	Standing      score.Decision // an analyst's, if they have decided the company
}

// HasFault reports whether the evaluation timed out, or a run of it failed.
func (s *CurrentSummary) HasFault() bool {
	return s.Status == score.TimedOut || strings.Contains(s.Results, `:"`+string(score.Failed[0]))
}

// CurrentSummaries gives the current evaluations of some companies under every policy, and reads no record.
func (h *History) CurrentSummaries(ctx context.Context, companies []record.CompanyRef) ([]CurrentSummary, error) {
	return db.AllIn[CurrentSummary](ctx, h.db, `SELECT c.company, c.policy, c.precedence, r.id, r.name, r.national_id,
			r.country, r.status, c.trust_score, r.complete, c.decision, r.results, s.decision AS standing
		FROM current_evaluations c JOIN evaluation_records r ON r.seq = c.seq
		LEFT JOIN standing_decisions s ON s.company = c.company AND s.policy = c.policy WHERE c.company IN`, companies)
}

// LastSnapshot gives a company's newest filed facts that are not erased, or nil.
func (h *History) LastSnapshot(ctx context.Context, company record.CompanyRef) (*score.Company, error) {
	last, err := h.lastSnapshot(ctx, h.db, company)
	if err != nil || last.Data == nil {
		return nil, err
	}
	_, snapshot, err := last.Open()
	return snapshot, err
}
