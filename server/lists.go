package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin/lists"
	watchlist "github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/server/problem"
)

func (s *Server) listRoutes() []route {
	const list, version = "/admin/lists/:name", "/admin/lists/:name/versions/:version"
	l := s.admin.Lists
	return []route{
		on("PUT "+list, "uploadList", admins, "Upload a file as the next version of a list", s.uploadList,
			fiber.StatusCreated, fiber.StatusOK),
		on("GET /admin/lists", "listLists", people, "List the live version of every list", listing(l.Live)),
		on("GET "+list, "getList", people, "Get a list's live version, held versions and fetches", byName(l.State)),
		on("GET /admin/lists/:list/search", "searchList", people, "Look up a name or an identifier as a script would",
			s.searchList),
		on("GET "+list+"/versions", "listListVersions", people, "List a list's versions, newest first",
			listingOf(l.Versions)),
		on("GET "+version, "getListVersion", people, "Get a version of a list", byVersion(l.Version)),
		on("GET "+version+"/entries", "listListEntries", people, "List a version's entries", s.listEntries),
		on("GET "+version+"/download", "downloadList", people, "Download a version as JSON Lines", s.downloadList),
		on("GET "+version+"/diff", "diffList", people, "List the entries that differ from another version's", s.diffList),
		on("POST "+version+"/activate", "activateListVersion", admins, "Make a draft live, or roll back",
			s.activateList),
		on("POST "+version+"/confirm", "confirmListVersion", reviewers, "Make a version live whatever it loses",
			onVersionWith(l.Confirm)),
		on("POST "+version+"/dismiss", "dismissListVersion", reviewers, "End a held version's wait",
			onVersion(l.Dismiss)),
		on("PUT "+list+"/follow", "followList", admins, "Fetch a list from a URL on a schedule", updating(l.Follow)),
		on("DELETE "+list+"/follow", "unfollowList", admins, "Stop fetching a list", onNamed(l.Unfollow)),
		on("POST "+list+"/fetch", "fetchList", admins, "Fetch a list's URL now", s.fetchList, fiber.StatusAccepted),
	}
}

type uploadListInput struct {
	named
	Draft     bool     `query:"draft" doc:"Store it, and leave the live version as it is."`
	Encoding  string   `query:"encoding" doc:"The file's encoding, if it is not UTF-8."`
	Map       []string `query:"map" doc:"FIELD=COLUMN, for a file with column names of its own."`
	DateOrder string   `query:"date_order" doc:"dmy or mdy, where the file leaves it open."`
	Sheet     string   `query:"sheet" doc:"The sheet to read, in a workbook with several."`
	Entry     string   `query:"entry" doc:"The file to read, in a zip with several."`
	File      []byte   `body:"text/csv,application/json,application/octet-stream"`
}

func (s *Server) uploadList(
	ctx context.Context, who auth.Identity, in uploadListInput,
) (reply[lists.ListVersion], error) {
	options := files.Options{
		Encoding: in.Encoding, Map: map[string]string{}, DateOrder: in.DateOrder, Sheet: in.Sheet, Entry: in.Entry,
	}
	for _, pair := range in.Map {
		field, column, _ := strings.Cut(pair, "=")
		options.Map[field] = column
	}
	version, isNew, err := s.admin.Lists.Upload(ctx, who,
		lists.Upload{Name: in.Name, File: bytes.NewReader(in.File), Options: options, Draft: in.Draft})
	return created(version, isNew, namingDraft(err))
}

func (s *Server) activateList(
	ctx context.Context, who auth.Identity, in versionBody[lists.ListActivation],
) (*lists.ListVersion, error) {
	version, err := s.admin.Lists.Activate(ctx, who, in.Name, in.Version, in.Body)
	return version, namingDraft(err)
}

// namingDraft gives a program the number of a version that was held back.
func namingDraft(err error) error {
	held, ok := errors.AsType[*lists.HeldError](err)
	if !ok {
		return err
	}
	refusal := problem.Of(err)
	refusal.Draft = held.Version
	return refusal
}

func (s *Server) searchList(ctx context.Context, _ auth.Identity, in lists.Search) (*lists.ListMatches, error) {
	return s.admin.Lists.Search(ctx, in)
}

type versionPaging struct {
	versionID
	db.Paging
}

func (s *Server) listEntries(ctx context.Context, _ auth.Identity, in versionPaging) (db.Page[watchlist.Entry], error) {
	return s.admin.Lists.Entries(ctx, in.Name, in.Version, in.Paging)
}

type listDownload struct {
	stream `media:"application/x-ndjson"`
}

func (s *Server) downloadList(ctx context.Context, _ auth.Identity, in versionID) (listDownload, error) {
	write, err := s.admin.Lists.Download(ctx, in.Name, in.Version)
	return listDownload{s.newStream("application/x-ndjson", fmt.Sprintf("%s-v%d.jsonl", in.Name, in.Version),
		func(_ context.Context, out io.Writer) error { return write(out) })}, err
}

type diffListInput struct {
	versionPaging
	Against int `query:"against" doc:"Unless told, the live version for a draft, or else the one that it replaced."`
}

func (s *Server) diffList(ctx context.Context, _ auth.Identity, in diffListInput) (*lists.ListDiff, error) {
	return s.admin.Lists.Diff(ctx, in.Name, in.Version, in.Against, in.Paging)
}

func (s *Server) fetchList(ctx context.Context, who auth.Identity, in named) (*lists.ListFollow, error) {
	return s.admin.Lists.Fetch(ctx, who, in.Name)
}
