package export

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/history"
)

// Companies is a checked request for companies as they now stand.
type Companies struct {
	history *history.History
	query   history.CompanyQuery
}

// NewCompanies also refuses a search that matches more than can be paged, since only an ordered one counts them all.
func NewCompanies(ctx context.Context, h *history.History, query history.CompanyQuery) (*Companies, error) {
	ordered := query
	ordered.Order = cmp.Or(query.Order, "trust_score")
	_, err := h.Companies(ctx, ordered, db.Paging{Limit: 1})
	return &Companies{h, query}, err
}

var companyColumns = []string{
	"name", "national_id", "country", "policy", "decision", "decided_by", "trust_score", "complete", "evaluated_at",
	"evaluation_id",
}

// WriteSheet is as for an [Export].
func (c *Companies) WriteSheet(ctx context.Context, out io.Writer, format string, yield Yield) error {
	sheet, err := files.NewSheet(out, format, companyColumns)
	if err != nil {
		return err
	}
	defer sheet.Close()
	read := func(paging db.Paging) (db.Page[history.CompanyScore], error) {
		return c.history.Companies(ctx, c.query, paging)
	}
	err = eachItem(ctx, read, yield, func(company history.CompanyScore) error {
		return sheet.Write(slices.Concat(
			files.Texts(company.Name, company.NationalID, company.Country, company.Policy, string(company.Decision),
				*cmp.Or(company.DecidedBy, new(""))),
			[]files.Cell{files.Number(company.TrustScore)},
			files.Texts(strconv.FormatBool(company.Complete), company.CreatedAt.Format(time.RFC3339),
				company.Evaluation.String()),
		))
	})
	if err != nil {
		return err
	}
	return sheet.Finish()
}
