package catalog

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// Changeset is a change to what is live. It is backtested as one, and goes live as one release.
type Changeset struct {
	Versions map[string]int `json:"versions,omitempty" doc:"The versions of algorithms and policies that go live."`
	Retire   []string       `json:"retire,omitempty" doc:"The algorithms and policies that go out of use."`
	Lists    map[string]int `json:"lists,omitempty" doc:"The versions of lists that go live."`
}

// maxParts bounds the work of one request, far above the number of scripts that a deployment has.
const maxParts = 2000

// OneVersion is the change that makes a version of an algorithm or a policy live.
func OneVersion(name string, version int) Changeset {
	return Changeset{Versions: map[string]int{name: version}}
}

// Between is the change that leads from one release to another. A list that only the first has stays, because a
// list is never taken out of use.
func Between(from, to *Release) Changeset {
	change := Changeset{Versions: to.Algorithms, Lists: to.Lists}
	for _, name := range slices.Sorted(maps.Keys(from.Algorithms)) {
		if to.Algorithms[name] == 0 {
			change.Retire = append(change.Retire, name)
		}
	}
	return change.Beyond(from)
}

// Size is the number of its parts.
func (c Changeset) Size() int { return len(c.Versions) + len(c.Retire) + len(c.Lists) }

// Only gives the version of a change that has no other part, or else "" and 0.
func (c Changeset) Only() (name string, version int) {
	if c.Size() == 1 {
		for name, version := range c.Versions {
			return name, version
		}
	}
	return "", 0
}

// Beyond leaves out the parts that a release has already.
func (c Changeset) Beyond(release *Release) Changeset {
	rest := Changeset{Versions: maps.Clone(c.Versions), Retire: slices.Clone(c.Retire), Lists: maps.Clone(c.Lists)}
	maps.DeleteFunc(rest.Versions, func(name string, version int) bool { return release.Algorithms[name] == version })
	maps.DeleteFunc(rest.Lists, func(name string, version int) bool { return release.Lists[name] == version })
	rest.Retire = slices.DeleteFunc(rest.Retire, func(name string) bool { return release.Algorithms[name] == 0 })
	return rest
}

// ApplyTo makes the change in a release that has yet to be stored.
func (c Changeset) ApplyTo(release *Release) {
	maps.Copy(release.Algorithms, c.Versions)
	maps.Copy(release.Lists, c.Lists)
	for _, name := range c.Retire {
		delete(release.Algorithms, name)
	}
}

// After is what the change would make of a release. It keeps the number.
func (c Changeset) After(release *Release) *Release {
	next := &Release{Number: release.Number, Algorithms: map[string]int{}, Lists: map[string]int{}}
	maps.Copy(next.Algorithms, release.Algorithms)
	maps.Copy(next.Lists, release.Lists)
	c.ApplyTo(next)
	return next
}

// String names the parts, as in "age v2, retiring size, list sanctions v7". Equal changes give the same text.
func (c Changeset) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(c.Versions)) {
		parts = append(parts, keyOf(name, c.Versions[name]))
	}
	for _, name := range slices.Sorted(slices.Values(c.Retire)) {
		parts = append(parts, "retiring "+name)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Lists)) {
		parts = append(parts, "list "+keyOf(name, c.Lists[name]))
	}
	return strings.Join(parts, ", ")
}

// Validate refuses a change that is empty, contradicts itself, or names what was never uploaded.
func (c Changeset) Validate(ctx context.Context, q db.Querier) error {
	switch size := c.Size(); {
	case size == 0:
		return score.Invalid("versions", "is required, unless the change has retire or lists")
	case size > maxParts:
		return score.Invalid("versions", "a change may have %d parts, and this has %d", maxParts, size)
	}
	var faults score.Diagnostics
	for i, name := range c.Retire {
		if _, both := c.Versions[name]; both {
			faults.Add(fmt.Sprintf("retire[%d]", i), "%.64q is also among the versions", name)
		} else if slices.Index(c.Retire, name) < i {
			faults.Add(fmt.Sprintf("retire[%d]", i), "%.64q is named twice", name)
		}
	}
	if err := faults.Err(); err != nil {
		return err
	}
	return c.checkStored(ctx, q)
}

func (c Changeset) checkStored(ctx context.Context, q db.Querier) error {
	for _, name := range slices.Sorted(maps.Keys(c.Versions)) {
		if _, err := GetVersion(ctx, q, name, c.Versions[name]); err != nil {
			return err
		}
	}
	for _, name := range c.Retire {
		if err := CheckExists(ctx, q, name); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Lists)) {
		const query = "SELECT count(*) FROM list_contents WHERE name = $1 AND version = $2"
		found, err := db.One[int](ctx, q, query, name, c.Lists[name])
		if err != nil {
			return err
		}
		if found == 0 {
			return fault.NotFound.Errorf("the list %q has no version %d", name, c.Lists[name])
		}
	}
	return nil
}

// CheckExists refuses a name of which no version was ever uploaded.
func CheckExists(ctx context.Context, q db.Querier, name string) error {
	latest, err := LatestVersion(ctx, q, name)
	if err == nil && latest == 0 {
		return fault.NotFound.Errorf("there is no algorithm %q", name)
	}
	return err
}
