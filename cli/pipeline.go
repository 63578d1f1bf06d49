package cli

import (
	"context"
	"fmt"
	"iter"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/files"
)

// companyFile is the arguments of a command that reads companies and prints their evaluations.
type companyFile struct {
	File   string `arg:"" help:"Companies as JSON, JSON Lines, CSV or .xlsx, also in gzip or zip; - for standard input."`
	Format string `enum:"table,jsonl,csv" default:"table" help:"How to print the results: table, jsonl or csv."`
	readingFlags
}

// pipeline takes a file through some workers in batches, and prints what they give in the file's order.
// Only a few batches are in memory at once.
type pipeline struct {
	workers, batchRows int
	header             []byte

	// survey, if set, is shown all the companies before any work. The whole file is then in memory.
	survey func(companies []*score.Company)

	// work gives the text for a batch's companies.
	work func(ctx context.Context, companies []*score.Company) ([]byte, error)
}

const batchBytes = 1 << 20

type batch struct {
	rows      []files.Row // until they are parsed
	companies []*score.Company
	faults    score.Diagnostics
	scored    int
	output    []byte
	done      chan struct{}
}

// run prints every bad row with its line and goes on, and then fails if there was one.
func (p pipeline) run(ctx context.Context, file companyFile) error {
	in, err := openInput(file.File)
	if err != nil {
		return err
	}
	defer in.Close()

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(p.workers + 2)
	inOrder := make(chan *batch, p.workers)
	group.Go(func() error { return p.print(ctx, inOrder, in.name) })
	group.Go(func() error {
		defer close(inOrder)
		batches := p.batches(file.companies(in))
		if p.survey != nil {
			batches = p.surveyed(batches)
		}
		for batch := range batches {
			in.showProgress()
			select {
			case inOrder <- batch:
				group.Go(func() error { return p.process(ctx, batch) })
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
		return nil
	})
	return group.Wait()
}

func (p pipeline) batches(rows iter.Seq2[files.Row, error]) iter.Seq[*batch] {
	return func(yield func(*batch) bool) {
		next, size := &batch{done: make(chan struct{})}, 0
		for row, err := range rows {
			if err != nil {
				next.faults = append(next.faults, score.DiagnosticsOf(err)...)
			} else {
				next.rows, size = append(next.rows, row), size+len(row.JSON)
			}
			if len(next.rows)+len(next.faults) >= p.batchRows || size >= batchBytes {
				if !yield(next) {
					return
				}
				next, size = &batch{done: make(chan struct{})}, 0
			}
		}
		yield(next)
	}
}

func (p pipeline) surveyed(batches iter.Seq[*batch]) iter.Seq[*batch] {
	var all []*batch
	var companies []*score.Company
	for b := range batches {
		b.parse()
		all, companies = append(all, b), append(companies, b.companies...)
	}
	p.survey(companies)
	return slices.Values(all)
}

func (b *batch) parse() {
	for _, row := range b.rows {
		company, err := score.ParseSubmission(row.JSON)
		if err != nil {
			b.faults = append(b.faults, score.DiagnosticsOf(err).At(row.Line)...)
			continue
		}
		b.companies = append(b.companies, company)
	}
	b.rows = nil
}

func (p pipeline) process(ctx context.Context, b *batch) (err error) {
	b.parse()
	if b.scored = len(b.companies); b.scored > 0 {
		if b.output, err = p.work(ctx, b.companies); err != nil {
			return err
		}
	}
	close(b.done)
	return nil
}

func (p pipeline) print(ctx context.Context, batches <-chan *batch, name string) error {
	scored, faults := 0, 0
	for batch := range batches {
		select {
		case <-batch.done:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		slices.SortStableFunc(batch.faults, func(a, b score.Diagnostic) int { return a.Line - b.Line })
		for _, fault := range batch.faults.In(name) {
			fmt.Fprintln(os.Stderr, fault.Error())
		}
		if scored == 0 && batch.scored > 0 {
			batch.output = slices.Concat(p.header, batch.output)
		}
		if _, err := os.Stdout.Write(batch.output); err != nil {
			return err
		}
		batch.output = nil
		scored, faults = scored+batch.scored, faults+len(batch.faults)
	}
	if faults > 0 {
		return fmt.Errorf("%s: %s; %s scored", name, plural(faults, "fault"), plural(scored, "row"))
	}
	if scored == 0 {
		_, err := os.Stdout.Write(p.header)
		return err
	}
	return nil
}
