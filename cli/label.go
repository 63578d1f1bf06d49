package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/admin/labels"
	"github.com/assay-engine/assay/cli/client"
)

type labelCommand struct {
	File string   `arg:"" help:"CSV, .xlsx, JSON or JSON Lines with country, national_id, label and perhaps date; - for standard input."`
	Bad  []string `placeholder:"TEXT" sep:"none" help:"What else the file writes for bad, such as 1."`
	Good []string `placeholder:"TEXT" sep:"none" help:"What else it writes for good."`
	readingFlags
	remote
}

func (c *labelCommand) Help() string {
	return "A label is set against the company's last evaluation before its date, which is now unless told."
}

func (c *labelCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	in, err := openInput(c.File)
	if err != nil {
		return err
	}
	defer in.Close()
	file, err := labels.ReadFile(in, c.options(), labels.Spellings{Bad: c.Bad, Good: c.Good})
	if err != nil {
		return fmt.Errorf("%s: nothing was recorded:\n%w", in.name, err)
	}
	receipt, err := file.Send(func(part []labels.NewLabel) (receipt *labels.Receipt, err error) {
		request := client.Request{Method: http.MethodPost, Path: "/labels"}
		if request.Body, err = json.Marshal(part); err != nil {
			return nil, err
		}
		_, err = api.Persist(ctx, request, &receipt)
		return receipt, err
	})
	if err != nil {
		return err
	}
	printLines("", strings.Join(file.Summary(receipt), "\n"))
	if len(receipt.Unmatched) == len(file.Labels) {
		return errors.New("no label was matched: check the dates, and the countries, which --set country=CODE fills in")
	}
	return nil
}
