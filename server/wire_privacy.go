package server

import (
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/openapi"
	"github.com/assay-engine/assay/internal/store"
)

func (s *Server) privacyRoutes() []route { return s.personalDataRoutes() }

// A later enum of a type replaces an earlier one.
func init() {
	enums = append(enums,
		openapi.EnumOf(score.Waiting, score.Processing, score.Processed, score.TimedOut, score.Failed, score.ErasedRun),
		openapi.EnumOf(store.LearningNames, store.FindingNamesakes, store.Erasing, store.CatchingUp, store.RewritingFiles, store.ErasureDone))
}
