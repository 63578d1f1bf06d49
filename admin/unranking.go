package admin

import (
	"context"
	"errors"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
)

// These go with the erasure that calls them, which has yet to move to the database.

func (s services) eraseEvaluations(context.Context, []record.ID, func(*score.Evaluation)) ([]*score.Evaluation, error) {
	return nil, errors.ErrUnsupported
}

func (s services) unrank(context.Context, record.Shard) error { return errors.ErrUnsupported }
