package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/internal/db"
)

// The commands that only read entries are in list_entries.go, and those of a followed URL in list_follow.go.
type listCommand struct {
	Push     listPushCommand     `cmd:"" help:"Upload a publisher's file, or your own, as a list's next version."`
	Ls       listLsCommand       `cmd:"" help:"Show the live version of every list."`
	Versions listVersionsCommand `cmd:"" help:"Show a list's versions, newest first."`
	Show     listShowCommand     `cmd:"" help:"Show how a list stands, or what a version holds."`
	Diff     listDiffCommand     `cmd:"" help:"Show the entries that a version adds, changes and removes."`
	Download listDownloadCommand `cmd:"" help:"Write a version as JSON Lines, which upload again unchanged."`
	Search   listSearchCommand   `cmd:"" help:"Search a list as a script would."`
	Activate listActivateCommand `cmd:"" help:"Make a draft live."`
	Rollback listRollbackCommand `cmd:"" help:"Make an earlier version live again."`
	Confirm  listConfirmCommand  `cmd:"" help:"Make a version live that was held back for what it loses."`
	Dismiss  listDismissCommand  `cmd:"" help:"Turn down a version that was held back."`
	Follow   listFollowCommand   `cmd:"" help:"Fetch a list from a URL, now and on a schedule."`
	Fetch    listFetchCommand    `cmd:"" help:"Fetch a list's URL now."`
	Unfollow listUnfollowCommand `cmd:"" help:"Stop fetching a list."`
}

type listArg struct {
	Name string `arg:"" help:"The list, such as sanctions."`
	remote
}

func (a listArg) path() string { return "/admin/lists/" + url.PathEscape(a.Name) }

func (a listArg) versionPath(version int) string {
	return a.path() + "/versions/" + strconv.Itoa(version)
}

// orLive gives the live version in place of 0.
func (a listArg) orLive(ctx context.Context, version int) (int, error) {
	if version != 0 {
		return version, nil
	}
	var state lists.ListState
	if err := a.get(ctx, a.path(), &state); err != nil {
		return 0, err
	}
	if state.Live == nil {
		return 0, fmt.Errorf("the list %s has no live version; name one", a.Name)
	}
	return state.Live.Version, nil
}

// listFileFlags settles what a list's file does not say itself. No publisher's file needs them.
type listFileFlags struct {
	Encoding  string            `placeholder:"NAME" help:"The file's encoding, if it is not UTF-8."`
	Map       map[string]string `placeholder:"FIELD=COLUMN" mapsep:"none" help:"Take a field from another column."`
	DateOrder string            `placeholder:"dmy|mdy" help:"The order within dates, where the file leaves it open."`
	Sheet     string            `placeholder:"NAME" help:"The sheet to read, in a workbook with several."`
	Entry     string            `placeholder:"NAME" help:"The file to read, in a zip with several."`
}

// queryOf takes pairs of name and value, and leaves out those with no value.
func queryOf(pairs ...string) url.Values {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return query
}

type listPushCommand struct {
	listArg
	File  string `arg:"" help:"The file as it comes, or - for standard input."`
	Draft bool   `help:"Store it, and leave the live version as it is."`
	listFileFlags
}

func (c *listPushCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	content, err := readListFile(c.File)
	if err != nil {
		return err
	}
	query := queryOf("draft", strconv.FormatBool(c.Draft),
		"encoding", c.Encoding, "date_order", c.DateOrder, "sheet", c.Sheet, "entry", c.Entry)
	for field, column := range c.Map {
		query.Add("map", field+"="+column)
	}
	var version lists.ListVersion
	request := client.Request{Method: http.MethodPut, Path: c.path() + "?" + query.Encode(), Body: content}
	status, err := api.Do(ctx, request, &version)
	if err != nil {
		return err
	}
	printLines("", "Read "+version.Summary.String()+".")
	if status == http.StatusOK && version.Status == lists.Live {
		fmt.Printf("%s v%d is unchanged.\n", version.Name, version.Version)
	} else {
		fmt.Printf("%s: %s.\n", listStanding(&version), changesText(version.ListChanges))
	}
	return nil
}

func readListFile(path string) ([]byte, error) {
	file := os.Stdin
	if path != "-" {
		opened, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		file = opened
	}
	content, err := io.ReadAll(io.LimitReader(file, lists.MaxFileBytes+1))
	if len(content) > lists.MaxFileBytes {
		return nil, lists.ErrTooLarge
	}
	return content, err
}

func listStanding(v *lists.ListVersion) string {
	status := map[lists.ListStatus]string{lists.Draft: "a draft", lists.Held: "held back"}[v.Status]
	return fmt.Sprintf("%s v%d is %s", v.Name, v.Version, cmp.Or(status, string(v.Status)))
}

func changesText(c lists.ListChanges) string {
	text := fmt.Sprintf("%d added, %d changed, %d removed", c.Added, c.Changed, c.Removed)
	if c.Against != 0 {
		text += fmt.Sprintf(" against v%d", c.Against)
	}
	return text
}

var listHeader = strings.Fields("LIST VERSION STATUS ENTRIES NAMES ADDED CHANGED REMOVED AT BY")

func listRow(v *lists.ListVersion) []string {
	row := []string{v.Name, strconv.Itoa(v.Version), string(v.Status)}
	for _, count := range []int{v.Entries, v.Names, v.Added, v.Changed, v.Removed} {
		row = append(row, strconv.Itoa(count))
	}
	return append(row, timeText(v.CreatedAt), v.CreatedBy)
}

type listLsCommand struct{ remote }

func (c *listLsCommand) Run(ctx context.Context) error {
	return printList(ctx, c.remote, "/admin/lists", listHeader, listRow)
}

type listVersionsCommand struct{ listArg }

func (c *listVersionsCommand) Run(ctx context.Context) error {
	return printList(ctx, c.remote, c.path()+"/versions", listHeader, listRow)
}

type listShowCommand struct {
	listArg
	Version int `arg:"" optional:"" help:"A version to show in place of the list."`
}

func (c *listShowCommand) Run(ctx context.Context) error {
	if c.Version != 0 {
		var version lists.ListVersion
		if err := c.get(ctx, c.versionPath(c.Version), &version); err != nil {
			return err
		}
		printListVersion(&version)
		return nil
	}
	var state lists.ListState
	if err := c.get(ctx, c.path(), &state); err != nil {
		return err
	}
	printListState(&state)
	return nil
}

func printListVersion(v *lists.ListVersion) {
	fmt.Printf("%s: %s.\n", listStanding(v), changesText(v.ListChanges))
	printLines("  ", fmt.Sprintf("Stored at %s by %s.\nRead %s.\nSHA-256 %s",
		timeText(v.CreatedAt), v.CreatedBy, v.Summary, v.SHA256))
	if v.Hold != nil {
		printLines("  ", "It waits to be confirmed, because "+v.Hold.Reason+".")
	}
	if v.ConfirmedAt != nil {
		printLines("  ", "Confirmed at "+timeText(*v.ConfirmedAt)+" by "+v.ConfirmedBy+".")
	}
}

func printListState(state *lists.ListState) {
	if state.Live != nil {
		printListVersion(state.Live)
	} else {
		fmt.Printf("%s has no live version.\n", state.Name)
	}
	if follow := state.Follow; follow != nil {
		printLines("", fmt.Sprintf("It follows %s every %s, next at %s.",
			follow.URL, follow.Every, timeText(follow.NextAt)))
	}
	for _, warning := range state.Warnings {
		printLines("", "Warning: "+warning+".")
	}
}

type listVersionArg struct {
	listArg
	Version int `arg:"" help:"The version's number."`
}

// act posts to a version, and says how it then stands.
func (a listArg) act(ctx context.Context, number int, action string, in any) error {
	var version lists.ListVersion
	if err := a.call(ctx, http.MethodPost, a.versionPath(number)+"/"+action, in, &version); err != nil {
		return err
	}
	fmt.Printf("%s.\n", listStanding(&version))
	return nil
}

type listActivateCommand struct{ listVersionArg }

func (c *listActivateCommand) Run(ctx context.Context) error {
	return c.act(ctx, c.Version, "activate", nil)
}

type listDismissCommand struct{ listVersionArg }

func (c *listDismissCommand) Run(ctx context.Context) error {
	return c.act(ctx, c.Version, "dismiss", nil)
}

type listConfirmCommand struct {
	listVersionArg
	ExpectedVersion *int `placeholder:"N" help:"The live version, if another has gone live since this one was drafted."`
}

func (c *listConfirmCommand) Run(ctx context.Context) error {
	return c.act(ctx, c.Version, "confirm", lists.ListActivation{ExpectedLive: c.ExpectedVersion})
}

type listRollbackCommand struct {
	listArg
	Version int `arg:"" optional:"" help:"Unless told, the newest before the live one that has itself been live."`
}

func (c *listRollbackCommand) Run(ctx context.Context) error {
	if c.Version != 0 {
		return c.act(ctx, c.Version, "activate", nil)
	}
	live, err := c.orLive(ctx, 0)
	if err != nil {
		return err
	}
	var earlier db.Page[lists.ListVersion]
	query := queryOf("cursor", strconv.Itoa(live), "limit", strconv.Itoa(db.MaxPageSize))
	if err := c.get(ctx, c.path()+"/versions?"+query.Encode(), &earlier); err != nil {
		return err
	}
	for _, version := range earlier.Items {
		if version.LiveAt != nil {
			return c.act(ctx, version.Version, "activate", lists.ListActivation{ExpectedLive: &live})
		}
	}
	return fmt.Errorf("no version of %s before v%d has been live", c.Name, live)
}
