package cli

import (
	"context"
	"slices"

	"github.com/assay-engine/assay/admin/labels"
	"github.com/assay-engine/assay/cli/demo"
	"github.com/assay-engine/assay/engine/score"
)

// labelCrowd gives the quality page and the backtest outcomes to go by.
func (d demoStory) labelCrowd(ctx context.Context, crowd []demo.Company) error {
	var known []labels.NewLabel
	for i, bad := range demo.Outcomes(crowd, score.Now()) {
		label := labels.NewLabel{Country: crowd[i].Country, NationalID: crowd[i].NationalID, Label: labels.Good}
		if bad {
			label.Label = labels.Bad
		}
		known = append(known, label)
	}
	for some := range slices.Chunk(known, labels.MaxAtOnce) {
		if _, err := d.Admin.Labels.Record(ctx, demoAdmin, some); err != nil {
			return err
		}
	}
	return nil
}
