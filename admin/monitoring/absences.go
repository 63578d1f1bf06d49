package monitoring

import (
	"context"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
)

const (
	// MaxBookChange is the most companies that one request takes out or puts back.
	MaxBookChange = 10_000

	longestReason = 1000
)

// Absence is a time that a company was out of the book, or is.
type Absence struct {
	TakenOutAt time.Time `json:"taken_out_at"`
	TakenOutBy string    `json:"taken_out_by"`
	Reason     string    `json:"reason"`

	PutBackAt     time.Time `json:"put_back_at,omitzero"`
	PutBackBy     string    `json:"put_back_by,omitempty"`
	PutBackReason string    `json:"put_back_reason,omitempty"`
}

type absenceRow struct {
	Company record.CompanyRef
	Absence
}

// BookChange names companies to take out or to put back.
type BookChange struct {
	Companies []string `json:"companies" doc:"Each as COUNTRY:NATIONAL_ID."`
	Reason    string   `json:"reason"`
}

// BookChanged accounts for each company of a [BookChange].
type BookChanged struct {
	Changed int      `json:"changed"`
	Already int      `json:"already"` // as was asked
	Unknown []string `json:"unknown"` // they have no finished evaluation

	// Pass screens those that were put back against the live lists.
	Pass int `json:"pass,omitzero"`
}

// TakeOut ends the re-screening and re-checking of companies, under every policy. Their decisions stand.
func (m *Monitoring) TakeOut(ctx context.Context, who auth.Identity, in BookChange) (*BookChanged, error) {
	return m.changeBook(ctx, who, in, true, func(tx *db.Tx, companies []record.CompanyRef, _ *BookChanged) error {
		rows := make([][]any, len(companies))
		for i, company := range companies {
			rows[i] = []any{company, tx.Now, tx.Actor, in.Reason, "", ""}
		}
		const insert = "INSERT INTO absences (company, taken_out_at, taken_out_by, reason, put_back_by, put_back_reason)"
		if _, err := tx.InsertRows(insert, rows, ""); err != nil {
			return err
		}
		return execFor(tx, "DELETE FROM rechecks WHERE company IN", companies)
	})
}

// PutBack also makes up for the lists that went live meanwhile.
func (m *Monitoring) PutBack(ctx context.Context, who auth.Identity, in BookChange) (*BookChanged, error) {
	return m.changeBook(ctx, who, in, false, func(tx *db.Tx, companies []record.CompanyRef, done *BookChanged) error {
		err := execFor(tx, `UPDATE absences SET put_back_at = $1, put_back_by = $2, put_back_reason = $3
			WHERE put_back_at IS NULL AND company IN`, companies, tx.Now, tx.Actor, in.Reason)
		if err != nil {
			return err
		}
		pass := &Pass{Kind: ForReturn}
		pass.Total, pass.Checkpoint.Stage = len(companies), awaitOpen
		if err := m.start(ctx, tx, pass); err != nil {
			return err
		}
		waits := make([]wait, len(companies))
		for i, company := range companies {
			waits[i].Company = company
		}
		if err := addWaits(tx, pass, waits); err != nil {
			return err
		}
		done.Pass = pass.ID
		return m.wakeRechecks(tx)
	})
}

func (in BookChange) check() error {
	var faults score.Diagnostics
	if len(in.Companies) == 0 || len(in.Companies) > MaxBookChange {
		faults.Add("companies", "must name from 1 to %d companies, each as COUNTRY:NATIONAL_ID", MaxBookChange)
	}
	if strings.TrimSpace(in.Reason) == "" || len(in.Reason) > longestReason {
		faults.Add("reason", "is required, and may have up to %d bytes", longestReason)
	}
	return faults.Err()
}

// changeBook gives write the companies that are in the book and are to go out, or the reverse.
func (m *Monitoring) changeBook(
	ctx context.Context, who auth.Identity, in BookChange, goOut bool,
	write func(*db.Tx, []record.CompanyRef, *BookChanged) error,
) (done *BookChanged, err error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	if err := in.check(); err != nil {
		return nil, err
	}
	refs := make([]record.CompanyRef, len(in.Companies))
	for i, key := range in.Companies {
		refs[i] = record.RefOf(score.ParseKey(key))
	}
	if err := m.queue.History.CatchUp(ctx); err != nil {
		return nil, err
	}
	err = m.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		known, err := setOf(db.AllIn[record.CompanyRef](ctx, tx,
			"SELECT company FROM current_evaluations WHERE company IN", refs))
		if err != nil {
			return err
		}
		out, err := outAmong(ctx, tx, refs)
		if err != nil {
			return err
		}
		var moving []record.CompanyRef
		done = new(BookChanged)
		for i, ref := range refs {
			switch {
			case !known[ref]:
				done.Unknown = append(done.Unknown, in.Companies[i])
			case out[ref] == goOut:
				done.Already++
			default:
				moving, out[ref] = append(moving, ref), goOut
			}
		}
		if done.Changed = len(moving); moving == nil {
			return nil
		}
		// The reason may name a company, so it stays where an erasure can reach it.
		action := map[bool]string{true: "book.take_out", false: "book.put_back"}[goOut]
		tx.Audit(action, "book", map[string]string{"companies": strconv.Itoa(len(moving))})
		return write(tx, moving, done)
	})
	return done, err
}

func setOf(companies []record.CompanyRef, err error) (map[record.CompanyRef]bool, error) {
	set := make(map[record.CompanyRef]bool, len(companies))
	for _, company := range companies {
		set[company] = true
	}
	return set, err
}

const selectOut = "SELECT company FROM absences WHERE put_back_at IS NULL AND "

func outAmong(ctx context.Context, q db.Querier, companies []record.CompanyRef) (map[record.CompanyRef]bool, error) {
	return setOf(db.AllIn[record.CompanyRef](ctx, q, selectOut+"company IN", companies))
}

func outBetween(ctx context.Context, q db.Querier, first, last record.CompanyRef) (map[record.CompanyRef]bool, error) {
	return setOf(db.All[record.CompanyRef](ctx, q, selectOut+"company >= $1 AND company <= $2", first, last))
}

// execFor runs a statement that ends with IN, for any number of companies.
func execFor(tx *db.Tx, statement string, companies []record.CompanyRef, args ...any) error {
	for some := range slices.Chunk(companies, readAtOnce) {
		all := db.Args(slices.Clone(args))
		whole := statement + " " + db.List(&all, some)
		if err := tx.Exec(whole, all...); err != nil {
			return err
		}
	}
	return nil
}

// Forget drops what monitoring holds of the companies that an erasure has left no evaluation to name.
func Forget(tx *db.Tx, erased []history.Erased) error {
	var companies []record.CompanyRef
	for i := range erased {
		if erased[i].Subject == nil {
			companies = append(companies, erased[i].Company)
		}
	}
	for _, table := range []string{"absences", "rechecks", "pass_waits"} {
		err := execFor(tx, "DELETE FROM "+table+" WHERE NOT EXISTS (SELECT 1 FROM current_evaluations c WHERE c.company = "+
			table+".company) AND company IN", companies)
		if err != nil {
			return err
		}
	}
	return nil
}

// AbsentCompany is one that is out of the book.
type AbsentCompany struct {
	Named
	Absence
}

// Absent gives the companies that are out, in no useful order.
func (m *Monitoring) Absent(ctx context.Context, paging db.Paging) (page db.Page[AbsentCompany], err error) {
	var after record.CompanyRef
	if after.UnmarshalText([]byte(paging.Cursor)) != nil {
		return page, db.ErrBadCursor
	}
	cursor := func(row *absenceRow) string { return hex.EncodeToString(row.Company[:]) }
	rows, err := db.PageOf(ctx, m.queue.DB, paging, cursor,
		"SELECT * FROM absences WHERE put_back_at IS NULL AND company > $1 ORDER BY company", after)
	if err != nil {
		return page, err
	}
	companies := make([]record.CompanyRef, len(rows.Items))
	for i := range rows.Items {
		companies[i] = rows.Items[i].Company
	}
	entries, err := m.queue.History.BookOf(ctx, companies)
	if err != nil {
		return page, err
	}
	names := map[record.CompanyRef]Named{}
	for _, entry := range entries {
		if names[entry.Company].Company == "" || entry.Policy == score.DefaultPolicy {
			names[entry.Company] = namedBy(entry.Record)
		}
	}
	return db.MapPage(rows, func(row *absenceRow) (AbsentCompany, error) {
		return AbsentCompany{names[row.Company], row.Absence}, nil
	})
}

// Watch says whether a company is monitored.
type Watch struct {
	Monitored bool      `json:"monitored"`
	Absences  []Absence `json:"absences"` // newest first
}

// Watch gives that of a company that has an evaluation.
func (m *Monitoring) Watch(ctx context.Context, company score.CompanyKey) (*Watch, error) {
	if err := m.queue.History.CatchUp(ctx); err != nil {
		return nil, err
	}
	ref := record.RefOf(company)
	policies, err := m.queue.History.PoliciesOf(ctx, ref)
	if err != nil {
		return nil, err
	}
	if len(policies) == 0 {
		return nil, fault.NotFound.Errorf("the company %s has no finished evaluation", company)
	}
	absences, err := db.All[Absence](ctx, m.queue.DB, `SELECT taken_out_at, taken_out_by, reason, put_back_at,
		put_back_by, put_back_reason FROM absences WHERE company = $1 ORDER BY taken_out_at DESC`, ref)
	out := slices.ContainsFunc(absences, func(a Absence) bool { return a.PutBackAt.IsZero() })
	return &Watch{Monitored: !out, Absences: absences}, err
}
