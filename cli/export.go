package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"

	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/server/export"
)

type exportCommand struct {
	Format     string   `enum:"jsonl,csv" default:"jsonl" help:"jsonl or csv."`
	From       string   `placeholder:"DATE" help:"Only those created at or after this date or time."`
	To         string   `placeholder:"DATE" help:"Only those created before this date or time."`
	Status     string   `help:"Only those that are waiting, processing, processed or timed_out."`
	NationalID string   `name:"national-id" placeholder:"ID" help:"Only this company's."`
	Country    string   `help:"Only this country's."`
	Complete   string   `enum:",true,false" default:"" placeholder:"true|false" help:"Only the finished ones that are complete, or that are not."`
	Result     []string `placeholder:"NAME:RESULT" help:"Only those with this result of an algorithm, such as watch_list:negative."`
	Policy     string   `placeholder:"NAME" help:"Only those under this policy."`
	Decision   string   `help:"Only those decided approve, review or decline."`
	Where      string   `placeholder:"EXPR" help:"Only those for which an expression holds, such as 'trust_score < 0'."`
	remote
}

func (c *exportCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	query := url.Values{"result": c.Result}
	for name, value := range map[string]string{
		"format": c.Format, "from": c.From, "to": c.To, "status": c.Status, "complete": c.Complete,
		"national_id": c.NationalID, "country": c.Country, "policy": c.Policy, "decision": c.Decision, "where": c.Where,
	} {
		if value != "" {
			query.Set(name, value)
		}
	}
	response, err := api.Open(ctx, client.Request{Method: http.MethodGet, Path: "/export?" + query.Encode()})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return copyExport(os.Stdout, response.Body)
}

// copyExport goes by lines, so that if the export breaks off it can give the reason in the last one.
func copyExport(to io.Writer, from io.Reader) error {
	in, out := bufio.NewReaderSize(from, 64<<10), bufio.NewWriterSize(to, 64<<10)
	for last := []byte(nil); ; {
		line, readErr := in.ReadBytes('\n')
		if _, err := out.Write(line); err != nil {
			return err
		}
		switch {
		case readErr == nil:
			last = line
		case errors.Is(readErr, io.EOF):
			return out.Flush()
		case bytes.HasPrefix(last, []byte(export.Broken)):
			return errors.Join(out.Flush(),
				fmt.Errorf("the export is incomplete: %s", bytes.TrimSpace(last[len(export.Broken):])))
		default:
			return errors.Join(out.Flush(), fmt.Errorf("the export is incomplete: %w", readErr))
		}
	}
}
