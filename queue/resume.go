package queue

import (
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/store"
)

// JobsToResume gives the jobs that open evaluations of one shard need when they come back from a backup.
func JobsToResume(open []*score.Evaluation) []store.Job { return jobsFor(open, bulkQueue) }
