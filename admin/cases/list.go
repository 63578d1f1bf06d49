package cases

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// Filter chooses cases and orders them, as a user gives it. Any part may be empty.
type Filter struct {
	Policy    string `query:"policy" blank:"refused" doc:"Only this policy's. Unless told, those of all policies."`
	Company   string `query:"company" blank:"refused" doc:"Only this company's, as COUNTRY:NATIONAL_ID."`
	Country   string `query:"country" blank:"refused" doc:"Only this country's, however it is spelt."`
	Cause     string `query:"cause" blank:"refused" doc:"review, fault, monitoring, changed, override or reopened."`
	FlaggedBy string `query:"flagged_by" blank:"refused" doc:"Only those in which this algorithm is negative, or failed."`
	Proposed  *bool  `query:"proposed" blank:"refused" doc:"Only those that await a second person, or that do not."`
	Order     string `query:"order" doc:"opened_at (oldest first, unless told), -opened_at, trust_score or -trust_score."`
}

// Query is a filter of the whole list.
type Query struct {
	Status string `query:"status" blank:"refused" doc:"open, resolved or erased."`
	Holder string `query:"holder" blank:"refused" doc:"Only those that this person has taken."`
	Filter
}

// selection is a query as SQL.
type selection struct {
	conditions []string
	args       db.Args

	byScore, descending bool
}

func (s *selection) add(condition string, value any) {
	s.conditions = append(s.conditions, fmt.Sprintf(condition, s.args.Add(value)))
}

func (s *selection) where() string {
	return " WHERE " + cmp.Or(strings.Join(s.conditions, " AND "), "1 = 1")
}

func (s *selection) orderBy() string {
	direction := ""
	if s.descending {
		direction = " DESC"
	}
	if s.byScore {
		return " ORDER BY trust_score" + direction + ", id" + direction
	}
	return " ORDER BY id" + direction
}

func (q Query) check() error {
	switch {
	case q.Status != "" && !slices.Contains(Statuses, Status(q.Status)):
		return score.Invalid("status", "must be open, resolved or erased")
	case q.Cause != "" && !slices.Contains(Causes, Cause(q.Cause)):
		return score.Invalid("cause", "must be review, fault, monitoring, changed, override or reopened")
	case q.Country != "" && countryOf(q.Country) == "":
		return score.Invalid("country", "must have at least one letter or digit")
	case !slices.Contains([]string{"", "opened_at", "-opened_at", "trust_score", "-trust_score"}, q.Order):
		return score.Invalid("order", "must be opened_at, for the oldest first, -opened_at, trust_score or -trust_score")
	}
	return nil
}

var likeEscaper = strings.NewReplacer("!", "!!", "_", "!_", "%", "!%")

func (q Query) selection() (*selection, error) {
	if err := q.check(); err != nil {
		return nil, err
	}
	s := &selection{byScore: strings.HasSuffix(q.Order, "trust_score"), descending: strings.HasPrefix(q.Order, "-")}
	status := "status"
	if q.Company != "" {
		s.add("company = %s", record.RefOf(score.ParseKey(q.Company)))
		status = "status || ''" // so that SQLite takes the company's index
	}
	for _, equal := range [][2]string{
		{status, q.Status}, {"policy", q.Policy}, {"cause", q.Cause}, {"country", countryOf(q.Country)}, {"holder", q.Holder},
	} {
		if column, value := equal[0], equal[1]; value != "" {
			s.add(column+" = %s", value)
		}
	}
	if q.Holder != "" {
		s.add("holder <> '' AND held_until > %s", score.Now())
	}
	if q.FlaggedBy != "" {
		s.add("flagged_by LIKE %s ESCAPE '!'", `%"`+likeEscaper.Replace(q.FlaggedBy)+`"%`)
	}
	if q.Proposed != nil && *q.Proposed {
		s.conditions = append(s.conditions, "proposed_by <> ''") // as its index has it
	} else if q.Proposed != nil {
		s.add("proposed_by = %s", "")
	}
	return s, nil
}

// after narrows a selection to what follows a cursor, which is a case's id and its score.
func (s *selection) after(cursor string) error {
	if cursor == "" {
		return nil
	}
	var id int
	var trust float64
	if _, err := fmt.Sscanf(cursor, "%d~%g", &id, &trust); err != nil || math.IsNaN(trust) {
		return db.ErrBadCursor
	}
	beyond := ">"
	if s.descending {
		beyond = "<"
	}
	if s.byScore {
		s.add("(trust_score, id) "+beyond+" ("+s.args.Add(trust)+", %s)", id)
	} else {
		s.add("id "+beyond+" %s", id)
	}
	return nil
}

func cursorOf(row *Row) string {
	return strconv.Itoa(row.ID) + "~" + strconv.FormatFloat(row.TrustScore, 'f', -1, 64)
}

// List gives a page of cases.
func (c *Cases) List(ctx context.Context, query Query, paging db.Paging) (page db.Page[Case], err error) {
	chosen, err := query.selection()
	if err != nil {
		return page, err
	}
	if err := chosen.after(paging.Cursor); err != nil {
		return page, err
	}
	if err := c.catchUp(ctx); err != nil {
		return page, err
	}
	rows, err := db.PageOf(ctx, c.queue.DB, paging, cursorOf, "SELECT * FROM cases"+chosen.where()+chosen.orderBy(),
		chosen.args...)
	if err != nil {
		return page, err
	}
	// A few at a time, because a record may be megabytes.
	for some := range slices.Chunk(rows.Items, db.DefaultPageSize+1) {
		evaluations, err := c.evaluationsOf(ctx, some)
		if err != nil {
			return page, err
		}
		for _, row := range some {
			page.Items = append(page.Items, caseOf(row, evaluations[row.Evaluation]))
		}
	}
	page.Next = rows.Next
	return page, nil
}

// Backlog is the cases that need someone.
type Backlog struct {
	Open   int
	Oldest time.Time
}

// Backlog does not wait for the feed.
func (c *Cases) Backlog(ctx context.Context) (Backlog, error) {
	return db.One[Backlog](ctx, c.queue.DB, `SELECT (SELECT count(*) FROM cases WHERE status = $1) AS open,
		(SELECT opened_at FROM cases WHERE status = $1 ORDER BY id LIMIT 1) AS oldest`, Open)
}

// evaluationsOf leaves out any that cannot be read, whose case must still be shown.
func (c *Cases) evaluationsOf(ctx context.Context, rows []Row) (map[record.ID]*evaluation, error) {
	ids := make([]record.ID, len(rows))
	for i := range rows {
		ids[i] = rows[i].Evaluation
	}
	records, err := c.queue.History.Records(ctx, ids)
	found := make(map[record.ID]*evaluation, len(records))
	for _, stored := range records {
		found[stored.ID], _ = decode(stored)
	}
	return found, err
}

func caseOf(row Row, e *evaluation) Case {
	if !row.HeldUntil.After(score.Now()) {
		row.release()
	}
	shown := Case{Row: row}
	if e != nil && e.Subject != nil {
		shown.Key, shown.Name, shown.NationalID = e.Subject.Key(), e.Subject.Name, e.Subject.NationalID
		shown.PolicyReason = e.DecisionReason
	}
	return shown
}
