package console

import (
	"context"
	"io"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/server/export"
)

type companiesPage struct {
	db.Page[history.CompanyScore]
	Filters filters
}

func (c *console) companiesPage(r *request) (err error) {
	query := history.CompanyQuery{
		Search: r.query("q"), Name: r.query("name"), Criteria: r.criteria(), Order: r.query("order"),
	}
	if _, err := record.ParseID(query.Search); err == nil {
		return r.redirect("/evaluations/" + query.Search)
	}
	if format := r.query("format"); format != "" {
		file, err := export.NewCompanies(r.ctx, c.history, query)
		if err != nil {
			return err
		}
		return r.download(format, "companies."+format, func(ctx context.Context, out io.Writer) error {
			return file.WriteSheet(ctx, out, format, c.queue.Yield)
		})
	}
	var page companiesPage
	if page.Page, err = c.history.Companies(r.ctx, query, r.paging()); err != nil {
		return err
	}
	if page.Filters, err = c.filters(r); err != nil {
		return err
	}
	return r.page("companies", "Companies", page)
}
