package monitoring

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
)

// Reason is why the sources must be asked about a company again.
type Reason string

// All but the last call for a re-check.
const (
	ReasonAge     Reason = "age"
	ReasonList    Reason = "list"    // a script asks something new because of what a list now answers
	ReasonRelease Reason = "release" // a script that was applied does
	ReasonRetry   Reason = "retry"
)

// Reasons is every reason.
var Reasons = []Reason{ReasonAge, ReasonList, ReasonRelease, ReasonRetry}

func reasonOf(kind PassKind) Reason {
	switch kind {
	case ForRetry:
		return ReasonRetry
	case ForRelease:
		return ReasonRelease
	default:
		return ReasonList
	}
}

// recheck is a row of rechecks. It is owed until the company's current evaluation has other answers than Asker's.
type recheck struct {
	Company  record.CompanyRef
	Policy   string
	Reason   Reason
	Asker    record.ID
	Pass     int
	Actor    string
	Due      time.Time
	Attempts int
	Attempt  record.ID
}

// owe makes re-checks due now, unless one is under way. A retry does not take the place of a re-check.
func owe(tx *db.Tx, owed []recheck) error {
	rows := make([][]any, len(owed))
	for i, r := range owed {
		rows[i] = []any{r.Company, r.Policy, r.Reason, r.Asker, r.Pass, r.Actor, tx.Now, 0, record.ID{}}
	}
	_, err := tx.InsertRows("INSERT INTO rechecks (company, policy, reason, asker, pass, actor, due, attempts, attempt)",
		rows, `ON CONFLICT (company, policy) DO UPDATE SET asker = excluded.asker, pass = excluded.pass,
			reason = CASE WHEN excluded.reason = 'retry' THEN rechecks.reason ELSE excluded.reason END,
			due = CASE WHEN rechecks.due IS NOT NULL THEN excluded.due END`)
	return err
}

func (r *recheck) drop(tx *db.Tx) error {
	return tx.Exec("DELETE FROM rechecks WHERE company = $1 AND policy = $2 AND asker = $3", r.Company, r.Policy, r.Asker)
}

const day = 24 * time.Hour

// agedIn is the SQL condition that a current evaluation c is due for its age. It is empty if no policy asks for that.
func agedIn(release *engine.Release, now time.Time, args *db.Args) string {
	var cases []string
	for _, policy := range release.Policies {
		if days := policy.RecheckAfterDays; days > 0 {
			cases = append(cases,
				fmt.Sprintf("c.policy = %s AND c.as_of <= %s", args.Add(policy.Name), args.Add(now.UTC().AddDate(0, 0, -days))))
		}
	}
	if cases == nil {
		return ""
	}
	return "(" + strings.Join(cases, " OR ") +
		") AND NOT EXISTS (SELECT 1 FROM absences a WHERE a.company = c.company AND a.put_back_at IS NULL)"
}

// overdueIn is a query of the company and policy of all that is owed or due.
func overdueIn(release *engine.Release, args *db.Args) string {
	const owed = "SELECT company, policy FROM rechecks"
	if aged := agedIn(release, time.Now(), args); aged != "" {
		return owed + " UNION SELECT company, policy FROM current_evaluations c WHERE " + aged
	}
	return owed
}

// Overdue is a company whose sources should have been asked again by now.
type Overdue struct {
	Named
	Reason    Reason    `json:"reason"`
	CheckedAt time.Time `json:"checked_at"` // when they last were

	Attempts      int       `json:"attempts"`
	LastAttempt   record.ID `json:"last_attempt_id,omitzero"` // its evaluation shows what failed
	NextAttemptAt time.Time `json:"next_attempt_at,omitzero"`
}

// place is a company under one policy.
type place struct {
	Company record.CompanyRef
	Policy  string
}

// Overdue gives them in no useful order.
func (m *Monitoring) Overdue(ctx context.Context, paging db.Paging) (page db.Page[Overdue], err error) {
	var after place
	company, policy, _ := strings.Cut(paging.Cursor, ".")
	if after.Policy = policy; after.Company.UnmarshalText([]byte(company)) != nil {
		return page, db.ErrBadCursor
	}
	if err := m.queue.History.CatchUp(ctx); err != nil {
		return page, err
	}
	args := db.Args{after.Company, after.Policy}
	query := "SELECT * FROM (" + overdueIn(m.queue.Catalog.Current(), &args) +
		") o WHERE (company, policy) > ($1, $2) ORDER BY company, policy"
	cursor := func(p *place) string { return fmt.Sprintf("%x.%s", p.Company[:], p.Policy) }
	places, err := db.PageOf(ctx, m.queue.DB, paging, cursor, query, args...)
	if err != nil {
		return page, err
	}
	companies := make([]record.CompanyRef, len(places.Items))
	for i, p := range places.Items {
		companies[i] = p.Company
	}
	current, err := m.currentOf(ctx, companies)
	if err != nil {
		return page, err
	}
	rows, err := db.AllIn[recheck](ctx, m.queue.DB, "SELECT * FROM rechecks WHERE company IN", companies)
	if err != nil {
		return page, err
	}
	owed := map[place]recheck{}
	for _, r := range rows {
		owed[place{r.Company, r.Policy}] = r
	}
	return db.MapPage(places, func(p *place) (Overdue, error) {
		overdue := Overdue{Named: namedBy(current[*p]), Reason: ReasonAge}
		if summary, damage := current[*p].Summary(); damage == nil {
			overdue.CheckedAt = summary.FixedTime()
		}
		if r, ok := owed[*p]; ok {
			overdue.Reason, overdue.Attempts = r.Reason, r.Attempts
			overdue.LastAttempt, overdue.NextAttemptAt = r.Attempt, r.Due
		}
		return overdue, nil
	})
}

func (m *Monitoring) currentOf(ctx context.Context, companies []record.CompanyRef) (map[place]record.Record, error) {
	entries, err := m.queue.History.BookOf(ctx, companies)
	current := make(map[place]record.Record, len(entries))
	for _, entry := range entries {
		current[placeOf(entry)] = entry.Record
	}
	return current, err
}

func placeOf(entry history.BookEntry) place { return place{entry.Company, entry.Policy} }
