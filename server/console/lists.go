package console

import (
	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/admin/lists"
	watchlist "github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/listfile"
)

func (c *console) listsPage(v *visit) error {
	live, err := c.admin.Lists.Live(v.ctx, v.paging())
	if err != nil {
		return err
	}
	return v.page("lists", "Lists", live)
}

type listPage struct {
	Name     string
	Versions db.Page[lists.ListVersion]
	Matches  []listMatch
}

type listMatch struct {
	watchlist.Entry
	Score float64 `json:"score"`
}

func (c *console) listPage(v *visit) (err error) {
	page := listPage{Name: v.param("name")}
	if page.Versions, err = c.admin.Lists.Versions(v.ctx, page.Name, v.paging()); err != nil {
		return err
	}
	if name, identifier := v.query("q"), ""; name != "" {
		if v.query("by") == "identifier" {
			name, identifier = identifier, name
		}
		answer, err := c.admin.Lists.Search(v.ctx, page.Name, name, identifier)
		if err != nil {
			return err
		}
		if err := json.Unmarshal(answer, &page.Matches); err != nil {
			return err
		}
	}
	return v.page("list", page.Name, page)
}

func (c *console) uploadList(v *visit) error {
	file, err := v.upload()
	if err != nil {
		return err
	}
	defer file.Close()
	list, err := listfile.Read(file, fileOptions(v))
	if err != nil {
		return score.DiagnosticsOf(err)
	}
	version, _, err := c.admin.Lists.Upload(v.ctx, v.who, v.field("name"), list.Entries)
	if err != nil {
		return err
	}
	return v.done(nil, "/lists/"+version.Name, "Version %d is live, with %s. %s.",
		version.Version, plural(version.Entries, "entry"), list.Summary)
}
