package testkit

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// The seed is fixed, so that a run fails only for what has changed. -rapid.seed=0 draws a new one.
func init() { _ = flag.Set("rapid.seed", "1") }

// Property checks something on many made-up inputs.
func Property(t *testing.T, check func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, check)
}
