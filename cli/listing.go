package cli

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
)

// eachItem visits a whole list, page by page.
func eachItem[T any](
	ctx context.Context, api client.Client, path string, query url.Values, visit func(*T) error,
) error {
	for {
		var page db.Page[T]
		if err := api.Get(ctx, path+"?"+query.Encode(), &page); err != nil {
			return err
		}
		for i := range page.Items {
			if err := visit(&page.Items[i]); err != nil {
				return err
			}
		}
		if page.Next == nil {
			return nil
		}
		query.Set("cursor", *page.Next)
	}
}

// printList prints a whole list as a table, or says that it is empty.
func printList[T any](ctx context.Context, r remote, path string, header []string, cells func(*T) []string) error {
	api, err := r.connect(ctx)
	if err != nil {
		return err
	}
	rows := [][]string{header}
	err = eachItem(ctx, api, path, url.Values{}, func(item *T) error {
		rows = append(rows, cells(item))
		return nil
	})
	if err == nil {
		printTable(rows)
	}
	return err
}

// printTable aligns rows under a header. Their cells may be anyone's text.
func printTable(rows [][]string) {
	if len(rows) == 1 {
		fmt.Println("None.")
		return
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, cells := range rows {
		for _, cell := range cells {
			fmt.Fprint(table, files.Printable(cell), "\t")
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // a builder takes every write
	printLines("", text.String())
}

// printLines prints anyone's text, each line after an indent.
func printLines(indent, text string) {
	for line := range strings.Lines(text) {
		fmt.Println(strings.TrimRight(indent+files.Printable(line), " "))
	}
}

func timeText(at time.Time) string { return at.UTC().Format(time.RFC3339) }

func plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
