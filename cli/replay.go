package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/record"
)

type replayCommand struct {
	What       string `arg:"" optional:"" name:"id-or-file" help:"A stored evaluation's id, or a dossier, which needs no server. With --algorithms, a file of evaluations, such as assay score --format jsonl prints; - for standard input."`
	All        bool   `help:"Replay every stored evaluation."`
	Algorithms string `placeholder:"DIR" help:"Replay offline, with this folder of .lua files, or one such file."`
	remote
}

func (c *replayCommand) Validate() error {
	if c.All == (c.What != "") || c.All && c.Algorithms != "" {
		return errors.New("give an evaluation's id, a dossier, a file and --algorithms, or --all")
	}
	return nil
}

func (c *replayCommand) Run(ctx context.Context) error {
	if c.Algorithms != "" {
		return c.replayFile(ctx)
	}
	if _, err := record.ParseID(c.What); err != nil && !c.All {
		return checkDossier(ctx, c.What)
	}
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	if c.All {
		return replayAll(ctx, api)
	}
	var replay engine.Replay
	if err := api.Send(ctx, http.MethodPost, evaluationPath(c.What)+"/replay", nil, &replay); err != nil {
		return err
	}
	for _, run := range replay.Runs {
		fmt.Printf("%s v%d: %s %q\n", run.Name, run.Version, run.Verdict(), run.Explanation())
	}
	var counts replayCounts
	counts.add(c.What, replay.Differences)
	return counts.verdict()
}

func (c *replayCommand) replayFile(ctx context.Context) error {
	paths, err := findScripts(c.Algorithms)
	if err != nil {
		return err
	}
	algorithms, err := compileAll(paths, engine.CompileOldFiles)
	if err != nil {
		return uncompiled(err)
	}
	in, err := openInput(c.What)
	if err != nil {
		return err
	}
	defer in.Close()
	release, evaluations := engine.NewRelease(algorithms, nil), jsontext.NewDecoder(in)
	var counts replayCounts
	for ctx.Err() == nil {
		place := fmt.Sprintf("%s: evaluation %d", in.name, counts.replayed+1)
		var evaluation score.Evaluation
		switch err := json.UnmarshalDecode(evaluations, &evaluation); {
		case errors.Is(err, io.EOF) && counts.replayed == 0:
			return fmt.Errorf("%s has no evaluation", in.name)
		case errors.Is(err, io.EOF):
			return counts.verdict()
		case err != nil || evaluation.Status == "":
			return fmt.Errorf("%s is not as assay score --format jsonl prints it", place)
		}
		replay, err := release.Replay(&evaluation)
		if err != nil {
			return fmt.Errorf("%s: %w", place, err)
		}
		counts.add(place, replay.Differences)
	}
	return context.Cause(ctx)
}

func replayAll(ctx context.Context, api client.Client) error {
	var counts replayCounts
	request := client.Request{Method: http.MethodPost, Path: "/admin/replays"}
	for {
		var page catalog.Replays
		if _, err := api.Persist(ctx, request, &page); err != nil {
			return err
		}
		for _, mismatch := range page.Mismatches {
			counts.add(mismatch.ID, mismatch.Differences)
		}
		counts.replayed, counts.skipped = counts.replayed+page.Matched, counts.skipped+page.Skipped
		if page.Next == nil {
			return counts.verdict()
		}
		request.Path = "/admin/replays?cursor=" + url.QueryEscape(*page.Next)
	}
}

type replayCounts struct{ replayed, differing, skipped int }

func (t *replayCounts) add(place string, differences []string) {
	t.replayed++
	if len(differences) > 0 {
		t.differing++
		fmt.Printf("%s differs: %s\n", place, files.Printable(strings.Join(differences, "; ")))
	}
}

func (t *replayCounts) verdict() error {
	summary := fmt.Sprintf("%s replayed, %d differing", plural(t.replayed, "evaluation"), t.differing)
	if t.skipped > 0 {
		summary += fmt.Sprintf(", %d skipped as unfinished or erased", t.skipped)
	}
	if t.differing > 0 {
		return exitError{errors.New(summary), exitMismatch}
	}
	fmt.Println(summary)
	return nil
}
