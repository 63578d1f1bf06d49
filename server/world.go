package server

import (
	"bytes"
	"context"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin/lists"
	watchlist "github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/listfile"
	"github.com/assay-engine/assay/internal/source"
)

func (s *Server) worldRoutes() []route {
	return []route{
		on("PUT /admin/sources/:name", "putSource", admins, "Set up or replace a source", s.putSource),
		on("GET /admin/sources", "listSources", staff, "List sources", listing(s.admin.Sources.List)),
		on("GET /admin/sources/:name", "getSource", staff, "Get a source", reading(s.admin.Sources.Get)),
		on("DELETE /admin/sources/:name", "deleteSource", admins, "Delete a source that no live algorithm uses", acting(s.admin.Sources.Delete)),
		on("PUT /admin/lists/:name", "uploadList", admins, "Upload a CSV or JSON file as the live version of a list", s.uploadList, fiber.StatusCreated, fiber.StatusOK),
		on("GET /admin/lists", "listLists", staff, "List the live version of every list", listing(s.admin.Lists.Live)),
		on("GET /admin/lists/:name/versions", "listListVersions", staff, "List a list's versions, newest first", listingOf(s.admin.Lists.Versions)),
		on("GET /admin/lists/:list/search", "searchList", staff, "Look up a name or an identifier as a script would", s.searchList),
	}
}

func (s *Server) putSource(ctx context.Context, who auth.Identity, in namedBody[source.Config]) (*source.Config, error) {
	if in.Body.Name != "" && in.Body.Name != in.Name {
		return nil, score.Invalid("name", "differs from the name in the path")
	}
	in.Body.Name = in.Name
	return &in.Body, s.admin.Sources.Put(ctx, who, &in.Body)
}

type uploadListInput struct {
	named
	Encoding string   `query:"encoding" doc:"The file's encoding, if it is not UTF-8."`
	Map      []string `query:"map" doc:"FIELD=COLUMN, for a file with column names of its own."`
	File     []byte   `body:"text/csv,application/json"`
}

func (s *Server) uploadList(ctx context.Context, who auth.Identity, in uploadListInput) (reply[lists.ListVersion], error) {
	options := files.Options{Encoding: in.Encoding, Map: map[string]string{}}
	for _, pair := range in.Map {
		field, column, _ := strings.Cut(pair, "=")
		options.Map[field] = column
	}
	list, err := listfile.Read(bytes.NewReader(in.File), options)
	if err != nil {
		return reply[lists.ListVersion]{}, score.DiagnosticsOf(err)
	}
	return created(s.admin.Lists.Upload(ctx, who, in.Name, list.Entries))
}

type searchListInput struct {
	List       string `path:"list"`
	Name       string `query:"name" doc:"A name to match loosely."`
	Identifier string `query:"identifier" doc:"An identifier to match exactly."`
}

type listMatch struct {
	watchlist.Entry
	Score   float64 `json:"score,omitzero" doc:"For a search by name: how alike they are, up to 1."`
	Matched string  `json:"matched,omitempty" doc:"For a search by name: the name or alias that is most alike."`
	Why     string  `json:"why,omitempty" doc:"For a search by name: why the entry matches, for people to read."`
}

func (s *Server) searchList(ctx context.Context, _ auth.Identity, in searchListInput) (page db.Page[listMatch], err error) {
	matches, err := s.admin.Lists.Search(ctx, in.List, in.Name, in.Identifier)
	if err == nil {
		err = json.Unmarshal(matches, &page.Items)
	}
	return page, err
}
