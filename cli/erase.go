package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/assay-engine/assay/admin"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

type eraseCommand struct {
	Company    string      `xor:"subject" required:"" placeholder:"COUNTRY:NATIONAL_ID" help:"The company to erase."`
	Person     string      `xor:"subject" required:"" placeholder:"DOCUMENT" help:"The person to erase."`
	Name       []string    `sep:"none" placeholder:"NAME" help:"A name to look for, besides those that the records give."`
	Evaluation []record.ID `placeholder:"ID" help:"A doubtful evaluation to erase as well."`
	Yes        bool        `help:"Go ahead. An erasure cannot be undone."`
	remote
}

func (c *eraseCommand) Run(ctx context.Context) error {
	if !c.Yes {
		return exitError{errors.New("an erasure cannot be undone: add --yes to go ahead"), exitUsage}
	}
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	request := admin.NewErasure{Party: admin.Party{NationalID: c.Company, Document: c.Person}, Names: c.Name, Evaluations: c.Evaluation}
	if country, nationalID, found := strings.Cut(c.Company, ":"); found {
		request.Country, request.NationalID = country, nationalID
	}
	var erasure store.Erasure
	if err := api.Send(ctx, http.MethodPost, "/admin/erasures", request, &erasure); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Started erasure %s. It goes on if you stop waiting.\n", erasure.ID)
	for poll := (client.Request{Method: http.MethodGet, Path: "/admin/erasures/" + erasure.ID}); !erasure.Status.Finished(); {
		if err := pause.For(ctx, 200*time.Millisecond); err != nil {
			return err
		}
		if _, err := api.Persist(ctx, poll, &erasure); err != nil {
			return err
		}
	}
	printErasure(&erasure)
	return nil
}

func printErasure(erasure *store.Erasure) {
	fmt.Printf("Erased %d evaluations, and %d runs of others.\n", erasure.Erased, erasure.RunsErased)
	printKept(erasure.Held, "under a legal hold")
	printKept(erasure.Doubtful, "that may be about someone else; to erase one, repeat this with --evaluation ID")
	for _, version := range erasure.TestsRemoved {
		fmt.Printf("Removed the stored tests of %s: take the data out of your own copy too.\n", version)
	}
	for _, row := range erasure.Mentions {
		fmt.Printf("Still mentioned in %s.\n", row)
	}
	if erasure.FilesRewritten {
		fmt.Println("Redis has rewritten its append-only file.")
	}
	for _, note := range erasure.Notes {
		fmt.Println(note + ".")
	}
	fmt.Println("Older backups still hold what was erased.")
}

func printKept(kept store.Kept, why string) {
	if kept.Count > 0 {
		fmt.Printf("Kept %d evaluations %s:\n", kept.Count, why)
	}
	for _, id := range kept.Evaluations {
		fmt.Println(" ", id)
	}
}
