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

func (c *console) listsPage(v *visit) error {
	states, err := lists.States(v.ctx, c.queue.DB)
	if err != nil {
		return err
	}
	return v.page("lists", "Lists", states)
}

type listPage struct {
	*lists.ListState
	Versions    db.Page[lists.ListVersion]
	Matches     *lists.ListMatches
	SearchFault string
}

// listPage shows a search's matches in place of the versions, so that the page has one thing to page through.
func (c *console) listPage(v *visit) (err error) {
	var page listPage
	if page.ListState, err = c.admin.Lists.State(v.ctx, v.param("name")); err != nil {
		return err
	}
	if v.query("q") == "" {
		page.Versions, err = c.admin.Lists.Versions(v.ctx, page.Name, v.paging())
	} else if page.Matches, err = c.admin.Lists.Search(v.ctx, listSearch(v)); errors.As(err, new(score.Diagnostics)) {
		page.SearchFault, err = err.Error(), nil
	}
	if err != nil {
		return err
	}
	return v.page("list", page.Name, page)
}

func listSearch(v *visit) lists.Search {
	search := lists.Search{List: v.param("name"), Limit: 20, Cursor: v.query("cursor")}
	if v.query("by") == "identifier" {
		search.Identifier = v.query("q")
	} else {
		search.Name, search.Kinds, search.BirthDate = v.query("q"), []string{v.query("kind")}, v.query("birth_date")
	}
	return search
}

type listVersionPage struct {
	*lists.ListVersion
	Live    int
	Diff    *lists.ListDiff
	Entries db.Page[watchlist.Entry]
}

func (c *console) listVersion(v *visit) (page listVersionPage, err error) {
	state, err := c.admin.Lists.State(v.ctx, v.param("name"))
	if err != nil {
		return page, err
	}
	page.Live = state.LiveVersion()
	page.ListVersion, err = c.admin.Lists.Version(v.ctx, state.Name, whole(v.param("version")))
	return page, err
}

func (c *console) listVersionPage(v *visit) error {
	page, err := c.listVersion(v)
	if err != nil {
		return err
	}
	page.Diff, err = c.admin.Lists.Diff(v.ctx, page.Name, page.Version, whole(v.query("against")), v.paging())
	if err != nil {
		return err
	}
	return v.page("list-version", fmt.Sprintf("%s v%d", page.Name, page.Version), page)
}

func (c *console) listEntriesPage(v *visit) error {
	page, err := c.listVersion(v)
	if err != nil {
		return err
	}
	if page.Entries, err = c.admin.Lists.Entries(v.ctx, page.Name, page.Version, v.paging()); err != nil {
		return err
	}
	return v.page("list-version", fmt.Sprintf("%s v%d", page.Name, page.Version), page)
}

func (c *console) downloadList(v *visit) error {
	page, err := c.listVersion(v)
	if err != nil {
		return err
	}
	write, err := c.admin.Lists.Download(v.ctx, page.Name, page.Version)
	if err != nil {
		return err
	}
	v.http.Attachment(fmt.Sprintf("%s-v%d.jsonl", page.Name, page.Version))
	from, to := io.Pipe() // Fiber closes it when the reader leaves, and an error cuts the reply short
	go func() {
		buffered := bufio.NewWriterSize(to, 32<<10)
		_ = to.CloseWithError(errors.Join(write(buffered), buffered.Flush()))
	}()
	return v.http.SendStream(from)
}

func listVersionPath(name string, version int) string {
	return fmt.Sprintf("/lists/%s/versions/%d", name, version)
}

// listDone leads to the version's page, which for one that is held back says why, and what to do.
func (v *visit) listDone(version *lists.ListVersion, err error) error {
	if held, ok := errors.AsType[*lists.HeldError](err); ok {
		return v.redirect(listVersionPath(held.Name, held.Version))
	}
	if err != nil {
		return err
	}
	state := "is not live"
	if version.Status == lists.Live {
		state = "is live"
	}
	return v.done(nil, listVersionPath(version.Name, version.Version), "Version %d %s, with %s.",
		version.Version, state, plural(version.Entries, "entry"))
}

func (c *console) uploadList(v *visit) error {
	file, err := v.upload()
	if err != nil {
		return err
	}
	defer file.Close()
	upload := lists.Upload{Name: v.field("name"), File: file, Options: fileOptions(v), Draft: v.field("draft") != ""}
	upload.Options.Sheet, upload.Options.Entry = v.field("sheet"), v.field("entry")
	version, created, err := c.admin.Lists.Upload(v.ctx, v.who, upload)
	if err == nil && !created {
		return v.done(nil, listVersionPath(version.Name, version.Version),
			"Nothing has changed: version %d has the same entries.", version.Version)
	}
	return v.listDone(version, err)
}

// shownLive is the version that was live on the page from which a form came.
func shownLive(v *visit) lists.ListActivation {
	if v.field("live") == "" {
		return lists.ListActivation{}
	}
	return lists.ListActivation{ExpectedLive: new(whole(v.field("live")))}
}

func (c *console) activateList(v *visit) error {
	return v.listDone(c.admin.Lists.Activate(v.ctx, v.who, v.param("name"), whole(v.param("version")), shownLive(v)))
}

func (c *console) confirmList(v *visit) error {
	return v.listDone(c.admin.Lists.Confirm(v.ctx, v.who, v.param("name"), whole(v.param("version")), shownLive(v)))
}

func (c *console) dismissList(v *visit) error {
	return v.listDone(c.admin.Lists.Dismiss(v.ctx, v.who, v.param("name"), whole(v.param("version"))))
}

func (c *console) followList(v *visit) error {
	options := fileOptions(v)
	auth := source.Auth{
		Type: source.AuthType(v.field("auth")), Secret: v.field("secret"),
		Name: v.field("auth_name"), Username: v.field("username"),
	}
	_, err := c.admin.Lists.Follow(v.ctx, v.who, v.field("name"), lists.ListFollowing{
		Download: source.Download{URL: v.field("url"), Auth: auth, RedirectTo: v.lines("redirect_to")},
		Every:    v.field("every"), MaxAge: v.field("max_age"), Encoding: options.Encoding, Map: options.Map,
		DateOrder: options.DateOrder, Sheet: v.field("sheet"), Entry: v.field("entry"),
	})
	return v.done(err, "/lists/"+v.field("name"), "The file is being fetched.")
}

func (c *console) fetchList(v *visit) error {
	_, err := c.admin.Lists.Fetch(v.ctx, v.who, v.param("name"))
	return v.done(err, "/lists/"+v.param("name"), "The file is being fetched.")
}

func (c *console) unfollowList(v *visit) error {
	return v.done(c.admin.Lists.Unfollow(v.ctx, v.who, v.param("name")), "/lists", "%s follows no URL now.",
		v.param("name"))
}
