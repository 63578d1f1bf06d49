package server

import (
	"context"
	"maps"
	"slices"

	"github.com/assay-engine/assay/admin"
	"github.com/assay-engine/assay/internal/auth"
)

func (s *Server) releaseRoutes() []route {
	return []route{
		on("POST /admin/algorithms/:name/versions/:version/activate", "activateVersion", staff, "Make a version live, or roll back to it", s.activate),
		on("POST /admin/algorithms/:name/retire", "retireAlgorithm", admins, "Take an algorithm out of use", acting(s.admin.Releases.Retire)),
		on("GET /admin/releases", "listReleases", staff, "List the sets of versions that have been live, newest first", listing(s.admin.Releases.List)),
		on("GET /release", "getRelease", anyRole, "Name the algorithms that are live", s.getRelease),
	}
}

func (s *Server) activate(ctx context.Context, who auth.Identity, in versionID) (*admin.Activation, error) {
	return s.admin.Releases.Activate(ctx, who, in.Name, in.Version)
}

type liveRelease struct {
	Number     int      `json:"number"`
	Algorithms []string `json:"algorithms"`
}

func (s *Server) getRelease(ctx context.Context, _ auth.Identity, _ none) (liveRelease, error) {
	release, err := s.store.CurrentRelease(ctx)
	return liveRelease{release.Number, slices.Sorted(maps.Keys(release.Algorithms))}, err
}
