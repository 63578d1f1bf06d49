package cli

import (
	"context"
	"crypto/rand"
	"net/http"

	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/files"
)

type submitCommand struct {
	companyFile
	remote
}

func (c *submitCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	var live struct {
		Algorithms []string `json:"algorithms"`
	}
	if err := api.Get(ctx, "/release", &live); err != nil {
		return err
	}
	writer, err := files.NewWriter(c.Format, live.Algorithms)
	if err != nil {
		return err
	}
	// Few batches are open at once, so a file of any size never outruns the server's deadline.
	flow := pipeline{workers: 4, batchRows: 500, header: writer.Header()}
	flow.work = func(ctx context.Context, companies []*score.Company) (text []byte, err error) {
		evaluations, err := submit(ctx, api, companies)
		for i := 0; err == nil && i < len(evaluations); i++ {
			text, err = writer.Append(text, &evaluations[i], companies[i].Subject)
		}
		return text, err
	}
	return flow.run(ctx, c.companyFile)
}

// submit sends one batch until it has finished. Its idempotency key makes every repeat a way to keep waiting.
func submit(
	ctx context.Context, api client.Client, companies []*score.Company,
) (evaluations []score.Evaluation, err error) {
	body := []byte{'['}
	for _, company := range companies {
		body = append(append(body, company.Snapshot...), ',')
	}
	body[len(body)-1] = ']'
	request := client.Request{
		Method: http.MethodPost, Path: "/score_evaluations?wait=30s", Body: body, IdempotencyKey: rand.Text(),
	}
	for status := 0; err == nil && status != http.StatusOK; {
		evaluations = nil
		status, err = api.Persist(ctx, request, &evaluations)
	}
	return evaluations, err
}
