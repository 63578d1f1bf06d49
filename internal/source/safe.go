package source

import (
	"slices"
	"strings"

	"github.com/assay-engine/assay/engine/score"
)

// Safe reports whether a request changes nothing at the source.
func (c *Config) Safe(request score.Request) bool {
	return request.Kind != score.Post || slices.Contains(c.SafePosts, "/"+strings.TrimPrefix(request.Subject, "/"))
}
