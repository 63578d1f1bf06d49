package console

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/assay-engine/assay/admin/lists"
	watchlist "github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/source"
)

func (c *console) listsPage(r *request) error {
	states, err := lists.States(r.ctx, c.queue.DB)
	if err != nil {
		return err
	}
	return r.page("lists", "Lists", states)
}

type listPage struct {
	*lists.ListState
	Versions    db.Page[lists.ListVersion]
	Matches     *lists.ListMatches
	SearchFault string
}

// listPage shows a search's matches in place of the versions, so that the page has one thing to page through.
func (c *console) listPage(r *request) (err error) {
	var page listPage
	if page.ListState, err = c.admin.Lists.State(r.ctx, r.param("name")); err != nil {
		return err
	}
	if r.query("q") == "" {
		page.Versions, err = c.admin.Lists.Versions(r.ctx, page.Name, r.paging())
	} else if page.Matches, err = c.admin.Lists.Search(r.ctx, listSearch(r)); errors.As(err, new(score.Diagnostics)) {
		page.SearchFault, err = err.Error(), nil
	}
	if err != nil {
		return err
	}
	return r.page("list", page.Name, page)
}

func listSearch(r *request) lists.Search {
	search := lists.Search{List: r.param("name"), Limit: 20, Cursor: r.query("cursor")}
	if r.query("by") == "identifier" {
		search.Identifier = r.query("q")
	} else {
		search.Name, search.Kinds, search.BirthDate = r.query("q"), []string{r.query("kind")}, r.query("birth_date")
	}
	return search
}

type listVersionPage struct {
	*lists.ListVersion
	Live    int
	Diff    *lists.ListDiff
	Entries db.Page[watchlist.Entry]
}

func (c *console) listVersion(r *request) (page listVersionPage, err error) {
	state, err := c.admin.Lists.State(r.ctx, r.param("name"))
	if err != nil {
		return page, err
	}
	page.Live = state.LiveVersion()
	page.ListVersion, err = c.admin.Lists.Version(r.ctx, state.Name, whole(r.param("version")))
	return page, err
}

func (c *console) listVersionPage(r *request) error {
	page, err := c.listVersion(r)
	if err != nil {
		return err
	}
	page.Diff, err = c.admin.Lists.Diff(r.ctx, page.Name, page.Version, whole(r.query("against")), r.paging())
	if err != nil {
		return err
	}
	return r.page("list-version", fmt.Sprintf("%s v%d", page.Name, page.Version), page)
}

func (c *console) listEntriesPage(r *request) error {
	page, err := c.listVersion(r)
	if err != nil {
		return err
	}
	if page.Entries, err = c.admin.Lists.Entries(r.ctx, page.Name, page.Version, r.paging()); err != nil {
		return err
	}
	return r.page("list-version", fmt.Sprintf("%s v%d", page.Name, page.Version), page)
}

func (c *console) downloadList(r *request) error {
	page, err := c.listVersion(r)
	if err != nil {
		return err
	}
	write, err := c.admin.Lists.Download(r.ctx, page.Name, page.Version)
	if err != nil {
		return err
	}
	r.http.Attachment(fmt.Sprintf("%s-v%d.jsonl", page.Name, page.Version))
	from, to := io.Pipe() // Fiber closes it when the reader leaves, and an error cuts the reply short
	go func() {
		buffered := bufio.NewWriterSize(to, 32<<10)
		_ = to.CloseWithError(errors.Join(write(buffered), buffered.Flush()))
	}()
	return r.http.SendStream(from)
}

func listVersionPath(name string, version int) string {
	return fmt.Sprintf("/lists/%s/versions/%d", name, version)
}

// listDone leads to the version's page, which for one that is held back says why, and what to do.
func (r *request) listDone(version *lists.ListVersion, err error) error {
	if held, ok := errors.AsType[*lists.HeldError](err); ok {
		return r.redirect(listVersionPath(held.Name, held.Version))
	}
	if err != nil {
		return err
	}
	state := "is not live"
	if version.Status == lists.Live {
		state = "is live"
	}
	return r.done(nil, listVersionPath(version.Name, version.Version), "Version %d %s, with %s.",
		version.Version, state, plural(version.Entries, "entry"))
}

func (c *console) uploadList(r *request) error {
	file, err := r.upload()
	if err != nil {
		return err
	}
	defer file.Close()
	upload := lists.Upload{Name: r.field("name"), File: file, Options: fileOptions(r), Draft: r.field("draft") != ""}
	upload.Options.Sheet, upload.Options.Entry = r.field("sheet"), r.field("entry")
	version, created, err := c.admin.Lists.Upload(r.ctx, r.who, upload)
	if err == nil && !created {
		return r.done(nil, listVersionPath(version.Name, version.Version),
			"Nothing has changed: version %d has the same entries.", version.Version)
	}
	return r.listDone(version, err)
}

// shownLive is the version that was live on the page from which a form came.
func shownLive(r *request) lists.ListActivation {
	if r.field("live") == "" {
		return lists.ListActivation{}
	}
	return lists.ListActivation{ExpectedLive: new(whole(r.field("live")))}
}

func (c *console) activateList(r *request) error {
	return r.listDone(c.admin.Lists.Activate(r.ctx, r.who, r.param("name"), whole(r.param("version")), shownLive(r)))
}

func (c *console) confirmList(r *request) error {
	return r.listDone(c.admin.Lists.Confirm(r.ctx, r.who, r.param("name"), whole(r.param("version")), shownLive(r)))
}

func (c *console) dismissList(r *request) error {
	return r.listDone(c.admin.Lists.Dismiss(r.ctx, r.who, r.param("name"), whole(r.param("version"))))
}

func (c *console) followList(r *request) error {
	options := fileOptions(r)
	auth := source.Auth{
		Type: source.AuthType(r.field("auth")), Secret: r.field("secret"),
		Name: r.field("auth_name"), Username: r.field("username"),
	}
	_, err := c.admin.Lists.Follow(r.ctx, r.who, r.field("name"), lists.ListFollowing{
		Download: source.Download{URL: r.field("url"), Auth: auth, RedirectTo: r.lines("redirect_to")},
		Every:    r.field("every"), MaxAge: r.field("max_age"), Encoding: options.Encoding, Map: options.Map,
		DateOrder: options.DateOrder, Sheet: r.field("sheet"), Entry: r.field("entry"),
	})
	return r.done(err, "/lists/"+r.field("name"), "The file is being fetched.")
}

func (c *console) fetchList(r *request) error {
	_, err := c.admin.Lists.Fetch(r.ctx, r.who, r.param("name"))
	return r.done(err, "/lists/"+r.param("name"), "The file is being fetched.")
}

func (c *console) unfollowList(r *request) error {
	return r.done(c.admin.Lists.Unfollow(r.ctx, r.who, r.param("name")), "/lists", "%s follows no URL now.",
		r.param("name"))
}
