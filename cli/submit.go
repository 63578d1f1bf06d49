package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/admin/batches"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/files"
)

type submitCommand struct {
	companyFile
	outputFlag
	Policy string `placeholder:"NAME" help:"The policy to decide by, if not default."`
	Detach bool   `help:"Print the batch's id once the file is stored, and do not wait for the results."`
	remote
}

func (c *submitCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	in, err := openInput(c.File)
	if err != nil {
		return err
	}
	batch, faults, err := c.upload(ctx, api, in)
	if err := errors.Join(err, in.Close()); err != nil {
		return err
	}
	switch {
	case batch.Total == 0 && faults > 0:
	case batch.Total == 0:
		_, err = printHeader(batch, c.Format)
	case c.Detach:
		fmt.Println(batch.ID)
	default:
		err = c.deliver(ctx, api, batch, c.Format)
	}
	if err == nil && faults > 0 {
		return fmt.Errorf("%s: %s; %s scored", in.name, plural(faults, "fault"), plural(batch.Total, "row"))
	}
	return err
}

// upload prints every bad row with its line, and stores the others as a batch. A file with none leaves no batch.
func (c *submitCommand) upload(
	ctx context.Context, api client.Client, in *input,
) (batch *batches.Batch, faults int, err error) {
	batch = new(batches.Batch)
	post := func(path string, body any) error {
		text, err := json.Marshal(body)
		if err == nil {
			_, err = api.Persist(ctx, client.Request{Method: http.MethodPost, Path: path, Body: text}, batch)
		}
		return err
	}
	request := batches.NewBatch{Name: score.ValidText(filepath.Base(in.name)), Policy: c.Policy}
	if err := post("/batches", request); err != nil {
		return nil, 0, err
	}
	options := c.options()
	options.KeepCells = true
	for part, fault := range batches.Parts(files.Companies(in, options)) {
		if in.showProgress(); fault == nil {
			if err := post(batchPath(batch.ID)+"/rows", part); err != nil {
				return nil, 0, err
			}
			continue
		}
		for _, each := range score.DiagnosticsOf(fault).In(in.name) {
			fmt.Fprintln(os.Stderr, each.Error())
			faults++
		}
	}
	if batch.Total == 0 {
		return batch, faults, api.Send(ctx, http.MethodDelete, batchPath(batch.ID), nil, nil)
	}
	return batch, faults, post(batchPath(batch.ID)+"/start", struct{}{})
}
