// Package dossiers makes the auditor's file: one zip with all that was decided about a company, and all that it takes
// to repeat those decisions with no server.
//
//   - archive.go is the format, and gather.go finds what goes in it.
//   - page.go and page.html are the page to print.
//   - check.go checks an archive offline.
package dossiers

import (
	"context"
	"io"
	"strings"

	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/admin/labels"
	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// Dossiers stores nothing: each is made when it is asked for.
type Dossiers struct {
	Queue   *queue.Queue
	Reviews *review.Reviews
	Lists   *lists.Lists
	Cases   *cases.Cases
	Labels  *labels.Labels
}

// Filename is what to call a company's dossier.
func Filename(company score.CompanyKey) string {
	return "dossier-" + strings.TrimPrefix(strings.ReplaceAll(string(company), ":", "-"), "-") + ".zip"
}

// Open refuses what it can before anything is sent, and gives the function that writes the archive.
func (d *Dossiers) Open(
	ctx context.Context, who auth.Identity, company score.CompanyKey,
) (func(context.Context, io.Writer) error, error) {
	if err := who.Require(auth.Reviewer, auth.Auditor); err != nil { // it has scripts and audit entries
		return nil, err
	}
	filter := history.Filter{Company: new(record.RefOf(company))}
	some, err := d.Queue.History.List(ctx, filter, db.Paging{Limit: 1})
	if err != nil {
		return nil, err
	}
	if len(some.Items) == 0 {
		return nil, fault.NotFound.Errorf("there is no evaluation of %s; a company is written COUNTRY:NATIONAL_ID",
			strings.TrimPrefix(string(company), ":"))
	}
	return func(ctx context.Context, out io.Writer) error {
		g := &gathering{Dossiers: d, who: who, archive: newArchive(out)}
		g.Manifest = Manifest{Format: Format, Company: company, CreatedAt: score.Now(), CreatedBy: who.Actor()}
		return g.write(ctx)
	}, nil
}
