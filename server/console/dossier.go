package console

import (
	"io"

	"github.com/assay-engine/assay/admin/dossiers"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/server/export"
)

func (c *console) downloadDossier(r *request) error {
	company, ctx := score.ParseKey(r.param("company")), r.ctx
	write, err := c.admin.Dossiers.Open(ctx, r.who, company)
	if err != nil {
		return err
	}
	export.Stream(r.http, "application/zip", dossiers.Filename(company), func(out io.Writer) error {
		err := write(ctx, out)
		if err != nil {
			c.queue.Log.Warn("a dossier was cut short", "error", err)
		}
		return err
	})
	return nil
}
