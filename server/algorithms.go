package server

import (
	"bytes"
	"cmp"
	"context"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
)

func (s *Server) algorithmRoutes() []route {
	return []route{
		on("POST /admin/algorithms", "uploadAlgorithm", authors,
			"Upload a Lua file, bare or as JSON with its tests, as the next version of the algorithm that it names", s.upload,
			fiber.StatusCreated, fiber.StatusOK),
		on("POST /admin/drafts/check", "checkDraft", authors, "Compile and test what an upload would, and store nothing",
			s.check),
		on("POST /admin/drafts/find", "findDraft", staff, "Find the versions that have an upload's content", s.findDraft),
		on("POST /admin/drafts/try", "tryDraft", authors, "Run a draft on one company with a trace, and store nothing",
			creating(s.admin.Algorithms.Try)),
		on("GET /admin/algorithms", "listAlgorithms", staff, "List algorithms", listing(s.admin.Algorithms.List)),
		on("GET /admin/algorithms/:name", "getAlgorithm", staff, "Get an algorithm", byName(s.admin.Algorithms.Get)),
		on("GET /admin/algorithms/:name/versions", "listVersions", staff, "List an algorithm's versions, newest first",
			listingOf(s.admin.Algorithms.Versions)),
		on("GET /admin/algorithms/:name/versions/:version", "getVersion", staff, "Get a version with its source",
			byVersion(s.admin.Algorithms.Version)),
		on("GET /admin/algorithms/:name/versions/:version/tests", "getVersionTests", staff,
			"Get a version's tests, with their report and coverage", byVersion(s.admin.Algorithms.Tests)),
	}
}

type uploadInput struct {
	Message string `query:"message" doc:"What this version changes, for its reviewer."`
	Base    *int   `query:"base_version" doc:"The version that was edited, or 0 for none. It must still be the newest."`
	Body    []byte `body:"text/plain" doc:"The Lua file, or a JSON object with source, tests, modules, message and base_version."`
}

// parse goes by the body and not by its Content-Type, which clients seldom set with care.
// No Lua file starts with a brace.
func (in uploadInput) parse() (upload algorithms.Upload, err error) {
	if body := bytes.TrimLeft(in.Body, "\uFEFF \t\r\n"); bytes.HasPrefix(body, []byte("{")) {
		err = decodeBody(body, &upload)
	} else {
		upload.Source = string(in.Body)
	}
	upload.Message, upload.Base = cmp.Or(upload.Message, in.Message), cmp.Or(upload.Base, in.Base)
	return upload, err
}

func (s *Server) upload(ctx context.Context, who auth.Identity, in uploadInput) (reply[catalog.Version], error) {
	upload, err := in.parse()
	if err != nil {
		return reply[catalog.Version]{}, err
	}
	return created(s.admin.Algorithms.Upload(ctx, who, upload))
}

func (s *Server) check(ctx context.Context, who auth.Identity, in uploadInput) (*algorithms.Plan, error) {
	upload, err := in.parse()
	if err != nil {
		return nil, err
	}
	return s.admin.Algorithms.Check(ctx, who, upload)
}

func (s *Server) findDraft(ctx context.Context, _ auth.Identity, in jsonBody[algorithms.Upload]) (*algorithms.Found, error) {
	return s.admin.Algorithms.Find(ctx, in.Body)
}
