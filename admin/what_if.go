package admin

import (
	"context"

	"github.com/assay-engine/assay/internal/auth"
)

// WhatIf explains how a stored version would have dealt with an evaluation, from its record alone.
func (e Explanations) WhatIf(ctx context.Context, who auth.Identity, id, name string, version int) (*Explanation, error) {
	if err := requireStaff(who); err != nil {
		return nil, err
	}
	algorithm, err := e.catalog.Algorithm(ctx, name, version)
	if err != nil {
		return nil, err
	}
	return Drafts(e).tryRecording(ctx, who, algorithm, id)
}
