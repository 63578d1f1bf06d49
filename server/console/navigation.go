package console

import (
	"slices"
	"strings"

	"github.com/assay-engine/assay/internal/auth"
)

// destination is a link of the navigation. It is shown to whoever may open its page.
type destination struct {
	Label, Path, Icon string
	under             []string    // further first parts of a path that count as this one
	only              []auth.Role // if it is of use to fewer than may open it
}

// sections are the tabs at the top. Each leads to the first of its pages that the user may open.
var sections = []struct {
	label string
	pages []destination
}{
	{"Overview", []destination{{Label: "Overview", only: scriptReaders}}},
	{"Cases", []destination{{Label: "Cases", Path: "/cases", only: []auth.Role{auth.Analyst, auth.Auditor}}}},
	{"Companies", []destination{
		{Label: "Companies", Path: "/companies"},
		{Label: "Evaluations", Path: "/evaluations"},
		{Label: "Files", Path: "/batches", under: []string{"submit"}},
		{Label: "Monitoring", Path: "/monitoring"},
		{Label: "Leaderboards", Path: "/leaderboards"},
	}},
	{"Algorithms", []destination{
		{Label: "Algorithms", Path: "/algorithms", under: []string{"editor", "modules", "backtests", "comments"}},
		{Label: "Modules", Path: "/modules"},
		{Label: "Releases", Path: "/releases"},
		{Label: "Quality", Path: "/quality"},
	}},
	{setupSection, []destination{
		{Label: "Lists", Path: "/lists", Icon: "list"},
		{Label: "Sources", Path: "/sources", Icon: "source"},
		{Label: "Webhooks", Path: "/webhooks", Icon: "send"},
		{Label: "Users", Path: "/users", Icon: "person"},
		{Label: "Keys", Path: "/keys", Icon: "key"},
		{Label: "Erasures", Path: "/erasures", Icon: "negative"},
		{Label: "Legal holds", Path: "/holds", Icon: "inconclusive"},
		{Label: "Retention", Path: "/retention", Icon: "waiting"},
		{Label: "Audit log", Path: "/audit", Icon: "history"},
	}},
}

// setupSection has too many pages for a row, so they list it at their side.
const setupSection = "Setup"

// readersOf gives the roles that may open each page.
func readersOf(routes []route) map[string][]auth.Role {
	readers := map[string][]auth.Role{}
	for _, route := range routes {
		if path, isPage := strings.CutPrefix(route.line, "GET "); isPage {
			readers[path] = route.allowed()
		}
	}
	return readers
}

type link struct {
	destination
	Current bool
}

// navigation is what one user sees on one page.
type navigation struct {
	Tabs  []link
	Pages []link // of the current section, if it has several
	Aside bool   // the page shows those itself
}

// Navigation names a section by its page where the user may open only one.
func (w view) Navigation() (shown navigation) {
	for _, section := range sections {
		var pages []link
		for _, page := range section.pages {
			roles, exists := w.request.console.readers[page.Path]
			if exists && w.Can(roles...) && (page.only == nil || w.Can(page.only...)) {
				pages = append(pages, link{page, w.In(strings.TrimPrefix(page.Path, "/")) || w.In(page.under...)})
			}
		}
		if pages == nil {
			continue
		}
		tab := link{pages[0].destination, slices.ContainsFunc(pages, func(page link) bool { return page.Current })}
		if len(pages) > 1 {
			tab.Label = section.label
		}
		if shown.Tabs = append(shown.Tabs, tab); tab.Current && len(pages) > 1 {
			shown.Pages, shown.Aside = pages, section.label == setupSection
		}
	}
	return shown
}
