package history

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// CompanyQuery chooses companies by their current evaluations, as a user gives it.
type CompanyQuery struct {
	Name   string `query:"name" doc:"Words of a present or former name, in any order, whatever the case, accents and punctuation."`
	Search string `query:"q" doc:"As name, but it first finds a national id, with or without its country: GB 04410298."`
	Criteria
	Order string `query:"order" doc:"trust_score for the lowest first, or -trust_score. Unless told, the best match of name, or else the highest score, is first."`
}

// Companies lists companies with their current scores.
func (h *History) Companies(ctx context.Context, query CompanyQuery, paging db.Paging) (db.Page[CompanyScore], error) {
	filter, err := query.Filter()
	if err != nil {
		return db.Page[CompanyScore]{}, err
	}
	filter.Policy = cmp.Or(filter.Policy, score.DefaultPolicy)
	if !slices.Contains([]string{"", "trust_score", "-trust_score"}, query.Order) {
		return db.Page[CompanyScore]{}, score.Invalid("order", "must be trust_score, for the lowest first, or -trust_score")
	}
	if err := h.CatchUp(ctx); err != nil {
		return db.Page[CompanyScore]{}, err
	}
	order := scoreOrder{ascending: query.Order == "trust_score"}
	what := soughtAny(query.Search)
	if query.Name != "" && what.wasFilled {
		return db.Page[CompanyScore]{}, score.Invalid("q", "cannot be given along with name")
	} else if query.Name != "" {
		what = soughtName(query.Name)
	}
	switch {
	case !what.wasFilled:
		return h.byScore(ctx, filter, order, paging)
	case query.Order == "":
		return h.search(ctx, what, filter, nil, paging)
	default:
		return h.search(ctx, what, filter, &order, paging)
	}
}

// place is a company's place in the order of scores. Ties go by the order of filing.
type place struct {
	TrustScore float64
	Seq        int64
}

type scoreOrder struct{ ascending bool }

func (o scoreOrder) compare(a, b place) int {
	if !o.ascending {
		a, b = b, a
	}
	return cmp.Or(cmp.Compare(a.TrustScore, b.TrustScore), cmp.Compare(a.Seq, b.Seq))
}

// start reads a cursor, or gives a place before all others.
func (o scoreOrder) start(cursor string) (start place, err error) {
	switch {
	case cursor != "":
		if _, err := fmt.Sscanf(cursor, "%d~%g", &start.Seq, &start.TrustScore); err != nil || math.IsNaN(start.TrustScore) {
			return start, db.ErrBadCursor
		}
	case o.ascending:
		start.TrustScore = -math.MaxFloat64
	default:
		start.TrustScore = math.MaxFloat64
	}
	return start, nil
}

func (p place) cursor() *string {
	return new(strconv.FormatInt(p.Seq, 10) + "~" + strconv.FormatFloat(p.TrustScore, 'f', -1, 64))
}

func (h *History) byScore(
	ctx context.Context, filter Filter, order scoreOrder, paging db.Paging,
) (page db.Page[CompanyScore], err error) {
	after, err := order.start(paging.Cursor)
	if err != nil {
		return page, err
	}
	read, err := h.placeReader(ctx, filter, order)
	if err != nil {
		return page, err
	}
	for examined, count := 0, paging.Size()+1; examined < listEffort; examined, count = examined+count, min(4*count, db.MaxPageSize) {
		places, err := read(after, count)
		if err != nil {
			return page, err
		}
		scores, err := h.scoresAt(ctx, places, filter)
		if err != nil {
			return page, err
		}
		for _, place := range places {
			if found := scores[place.Seq]; found != nil && len(page.Items) == paging.Size() {
				page.Next = after.cursor()
				return page, nil
			} else if found != nil {
				page.Items = append(page.Items, *found)
			}
			after = place
		}
		if len(places) < count {
			return page, nil
		}
	}
	page.Next = after.cursor()
	return page, nil
}

// placeReader gives a function that reads the places of the candidates for a filter, in order.
func (h *History) placeReader(
	ctx context.Context, filter Filter, order scoreOrder,
) (func(after place, count int) ([]place, error), error) {
	matches, few, err := h.fewMatching(ctx, filter)
	var companies []record.CompanyRef
	if err == nil && few && filter.Decision == score.Decline {
		companies, few, err = h.declinedByAnalysts(ctx)
	}
	if err != nil || !few {
		rest := "< ($1, $2) ORDER BY trust_score DESC, seq DESC"
		if order.ascending {
			rest = "> ($1, $2) ORDER BY trust_score, seq"
		}
		return func(after place, count int) ([]place, error) {
			return db.All[place](ctx, h.db,
				"SELECT trust_score, seq FROM current_evaluations WHERE policy = $4 AND (trust_score, seq) "+rest+" LIMIT $3",
				after.TrustScore, after.Seq, count, filter.Policy)
		}, err
	}
	for _, match := range matches {
		companies = append(companies, match.Company)
	}
	places, err := h.placesOf(ctx, filter.Policy, companies)
	sorted := slices.SortedFunc(maps.Values(places), order.compare)
	return func(after place, count int) ([]place, error) {
		i, found := slices.BinarySearchFunc(sorted, after, order.compare)
		if found {
			i++
		}
		return sorted[i:min(i+count, len(sorted))], nil
	}, err
}

func (h *History) placesOf(
	ctx context.Context, policy string, companies []record.CompanyRef,
) (map[record.CompanyRef]place, error) {
	type row struct {
		Company    record.CompanyRef
		TrustScore float64
		Seq        int64
	}
	rows, err := db.AllIn[row](ctx, h.db,
		"SELECT company, trust_score, seq FROM current_evaluations WHERE policy = $1 AND company IN", companies, policy)
	places := make(map[record.CompanyRef]place, len(rows))
	for _, row := range rows {
		places[row.Company] = place{row.TrustScore, row.Seq}
	}
	return places, err
}

// scoresAt gives, by seq, those that pass a filter and still name their company. It holds one record at a time.
func (h *History) scoresAt(ctx context.Context, places []place, filter Filter) (map[int64]*CompanyScore, error) {
	type row struct {
		record.Record
		Seq int64
	}
	scores := map[int64]*CompanyScore{}
	if len(places) == 0 {
		return scores, nil
	}
	seqs := make([]int64, len(places))
	for i, place := range places {
		seqs[i] = place.Seq
	}
	var args db.Args
	query := "SELECT id, record AS data, seq FROM evaluation_records WHERE seq IN " + db.List(&args, seqs)
	inForce := filter.Decision
	filter.Decision = ""
	err := db.Each(ctx, h.db, func(found row) bool {
		if summary, err := found.Summary(); err == nil && summary.Subject != nil && filter.admits(found.Record) {
			scores[found.Seq] = scoreOf(summary.Subject.Key(), summary)
		}
		return true
	}, query, args...)
	if err != nil {
		return nil, err
	}
	err = h.putInForce(ctx, time.Time{}, slices.Collect(maps.Values(scores))...)
	maps.DeleteFunc(scores, func(_ int64, found *CompanyScore) bool { return inForce != "" && found.Decision != inForce })
	return scores, err
}
