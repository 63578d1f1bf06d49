package console

import (
	"bytes"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/queue"
)

func fileOptions(r *request) files.Options {
	pairs := func(name string) map[string]string {
		pairs := map[string]string{}
		for _, line := range r.lines(name) {
			field, value, _ := strings.Cut(line, "=")
			pairs[strings.TrimSpace(field)] = strings.TrimSpace(value)
		}
		return pairs
	}
	return files.Options{
		Encoding: r.field("encoding"), Map: pairs("map"), Set: pairs("set"), Text: r.lines("text"),
		Decimal: r.form("decimal"), DateOrder: r.form("date_order"),
		Sheet: r.field("sheet"), Entry: r.field("entry"),
	}
}

// checkedFile is a file in which every row is a company. The browser sends its batches back one by one, as
// `assay submit` does, so that a large file never outruns the deadline and the server keeps nothing meanwhile.
type checkedFile struct {
	Companies  int      `json:"companies"`
	Batches    []string `json:"batches"` // each is JSON Lines
	Algorithms []string `json:"algorithms"`
	Header     string   `json:"header"` // of the results as CSV
}

const (
	batchRows   = 500
	batchBytes  = 1 << 20
	shownFaults = 20

	// maxFileBytes bounds a file once it is unpacked, and again as JSON, because all of it goes to the browser.
	maxFileBytes = 256 << 20
)

func (c *console) checkFile(r *request) error {
	file, err := r.upload()
	if err != nil {
		return err
	}
	defer file.Close()
	options := fileOptions(r)
	options.MaxUnpacked = maxFileBytes
	if columns := r.field("columns"); columns != "" {
		options.Columns = strings.Split(columns, ",")
	}
	checked, err := batchesOf(files.Companies(file, options))
	if err != nil {
		return err
	}
	release, err := c.admin.Reviews.CurrentRelease(r.ctx)
	if err != nil {
		return err
	}
	checked.Algorithms = slices.Sorted(maps.Keys(release.Algorithms))
	writer, err := files.NewWriter(files.CSV, checked.Algorithms)
	if err != nil {
		return err
	}
	checked.Header = string(writer.Header())
	return r.sendJSON(checked)
}

func batchesOf(rows iter.Seq2[files.Row, error]) (checked checkedFile, err error) {
	var faults score.Diagnostics
	var batch bytes.Buffer
	size := 0
	for row, err := range rows {
		if err == nil {
			if _, err = score.ParseSubmission(row.JSON); err != nil {
				err = score.DiagnosticsOf(err).At(row.Line)
			}
		}
		if err != nil {
			if faults = append(faults, score.DiagnosticsOf(err)...); len(faults) >= shownFaults {
				break
			}
			continue
		}
		if size += len(row.JSON); size > maxFileBytes {
			return checked, score.Invalid("", "the companies are more than %d MiB as JSON; use assay submit",
				maxFileBytes>>20)
		}
		// A line end in JSON is only ever spacing.
		batch.Write(append(bytes.ReplaceAll(row.JSON, []byte("\n"), nil), '\n'))
		if checked.Companies++; checked.Companies%batchRows == 0 || batch.Len() > batchBytes {
			checked.Batches = append(checked.Batches, batch.String())
			batch.Reset()
		}
	}
	if batch.Len() > 0 {
		checked.Batches = append(checked.Batches, batch.String())
	}
	if checked.Companies == 0 && faults == nil {
		faults.Add("", "the file holds no company")
	}
	return checked, faults.Err()
}

// scoredBatch is empty while the batch is still being scored. The browser then sends it again.
type scoredBatch struct {
	Scored     int    `json:"scored"`
	Incomplete int    `json:"incomplete"`
	CSV        string `json:"csv"`
	Preview    string `json:"preview"` // the first few, as HTML
}

func (c *console) submitBatch(r *request) (err error) {
	lines := r.lines("batch")
	companies := make([]*score.Company, len(lines))
	for i, line := range lines {
		if companies[i], err = score.ParseSubmission([]byte(line)); err != nil {
			return err
		}
	}
	receipt, err := c.queue.Submit(r.ctx,
		queue.Submission{Companies: companies, Idempotency: idempotency(r, []byte(r.form("batch"))), Wait: resultPatience})
	if err != nil {
		return err
	}
	var batch scoredBatch
	if receipt.Finished {
		if batch, err = scored(r, receipt, companies); err != nil {
			return err
		}
	}
	return r.sendJSON(batch)
}

func scored(r *request, receipt *queue.Receipt, companies []*score.Company) (batch scoredBatch, err error) {
	writer, err := files.NewWriter(files.CSV, r.lines("algorithms"))
	if err != nil {
		return batch, err
	}
	var csv []byte
	var first []evaluation
	for i, result := range receipt.Evaluations {
		if csv, err = writer.Append(csv, result, companies[i].Subject); err != nil {
			return batch, err
		}
		if batch.Scored++; !result.Complete {
			batch.Incomplete++
		}
		if i < db.DefaultPageSize {
			first = append(first, evaluation{result, companies[i].Subject})
		}
	}
	batch.CSV = string(csv)
	batch.Preview, err = r.render("evaluation-table", first)
	return batch, err
}
