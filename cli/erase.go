package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/assay-engine/assay/admin/privacy"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
)

type eraseCommand struct {
	Company    string      `xor:"subject" required:"" placeholder:"COUNTRY:NATIONAL_ID" help:"The company to erase."`
	Person     string      `xor:"subject" required:"" placeholder:"DOCUMENT" help:"The person to erase."`
	Name       []string    `sep:"none" placeholder:"NAME" help:"A name to look for, besides those that the records give."`
	Evaluation []record.ID `placeholder:"ID" help:"A doubtful evaluation to erase as well."`
	DryRun     bool        `xor:"ask" help:"Show what would go, and change nothing."`
	Yes        bool        `xor:"ask" help:"Go ahead without asking. An erasure cannot be undone."`
	remote
}

func (c *eraseCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	if !c.Yes {
		if err := c.erase(ctx, api, true); err != nil || c.DryRun {
			return err
		}
		if !confirm(ctx, "Erase? This cannot be undone.") {
			return exitError{errors.New("nothing was erased: answer yes, or add --yes, to go ahead"), exitUsage}
		}
	}
	return c.erase(ctx, api, false)
}

// confirm takes the end of the input, or an interrupt, for no.
func confirm(ctx context.Context, question string) bool {
	fmt.Fprint(os.Stderr, question, " [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return slices.Contains([]string{"y", "yes"}, answer)
	case <-ctx.Done():
		return false
	}
}

func (c *eraseCommand) erase(ctx context.Context, api client.Client, dryRun bool) error {
	party := privacy.Party{NationalID: c.Company, Document: c.Person}
	if country, nationalID, found := strings.Cut(c.Company, ":"); found {
		party.Country, party.NationalID = country, nationalID
	}
	request := privacy.NewErasure{Party: party, Names: c.Name, Evaluations: c.Evaluation, DryRun: dryRun}
	var erasure privacy.Erasure
	if err := api.Send(ctx, http.MethodPost, "/admin/erasures", request, &erasure); err != nil {
		return err
	}
	if dryRun {
		fmt.Fprintln(os.Stderr, "Counting what would go.")
	} else {
		fmt.Fprintf(os.Stderr, "Started erasure %s. It goes on if you stop waiting.\n", erasure.ID)
	}
	if err := awaitErasure(ctx, api, &erasure); err != nil {
		return err
	}
	if erasure.Status != score.Failed {
		printErasure(&erasure)
		return nil
	}
	if !dryRun {
		fmt.Printf("Erased %d evaluations, and %d runs of others.\n", erasure.Erased, erasure.RunsErased)
	}
	return errors.New("the erasure failed: " + erasure.Error)
}

// awaitErasure tells what a long wait is for.
func awaitErasure(ctx context.Context, api client.Client, erasure *privacy.Erasure) error {
	poll, told := client.Request{Method: http.MethodGet, Path: "/admin/erasures/" + erasure.ID}, ""
	for !erasure.Status.Finished() {
		news := told
		switch {
		case len(erasure.Notes) > 0:
			news = erasure.Notes[len(erasure.Notes)-1] + "."
		case erasure.IndexedAt != nil && !erasure.DryRun && told == "":
			news = "All that the index finds is done. Searching the rest."
		}
		if news != told {
			told = news
			fmt.Fprintln(os.Stderr, news)
		}
		if err := pause.For(ctx, 200*time.Millisecond); err != nil {
			return err
		}
		if _, err := api.Persist(ctx, poll, erasure); err != nil {
			return err
		}
	}
	return nil
}

func printErasure(erasure *privacy.Erasure) {
	erased, kept, removed := "Erased", "Kept", "Removed"
	if erasure.DryRun {
		erased, kept, removed = "Would erase", "Would keep", "Would remove"
	}
	fmt.Printf("%s %d evaluations, and %d runs of others.\n", erased, erasure.Erased, erasure.RunsErased)
	printKept(kept, erasure.Held, "under a legal hold")
	printKept(kept, erasure.Retained, "inside the minimum retention")
	printKept(kept, erasure.Doubtful, "that may be about someone else; to erase one, repeat this with --evaluation ID")
	for _, version := range erasure.TestsRemoved {
		fmt.Printf("%s the stored tests of %s: take the data out of your own copy too.\n", removed, version)
	}
	for _, row := range erasure.Mentions {
		fmt.Printf("Still mentioned in %s.\n", row)
	}
	if erasure.DryRun {
		return
	}
	if erasure.FilesRewritten {
		fmt.Println("Redis has rewritten its append-only file.")
	}
	for _, note := range erasure.Notes {
		fmt.Println(note + ".")
	}
	fmt.Println("Older backups still hold what was erased.")
}

func printKept(verb string, kept privacy.Kept, why string) {
	if kept.Count > 0 {
		fmt.Printf("%s %d evaluations %s:\n", verb, kept.Count, why)
	}
	for _, id := range kept.Evaluations {
		fmt.Println(" ", id)
	}
}
