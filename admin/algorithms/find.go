package algorithms

import (
	"context"
	"slices"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
)

// Found is the stored versions that have some content.
type Found struct {
	Name     string `json:"name"`
	Versions []int  `json:"versions" doc:"Newest first."`
}

// Find gives the versions whose source, tests and modules are those of an upload, whatever their line endings.
// It lets one folder serve several servers, on each of which the same script has another number.
func (a *Algorithms) Find(ctx context.Context, upload Upload) (*Found, error) {
	modules, err := a.available(ctx, upload.Modules)
	if err != nil {
		return nil, err
	}
	compiled, _, err := upload.compile(modules)
	if err != nil {
		return nil, err
	}
	sameLogic, err := db.All[int](ctx, a.queue.DB,
		"SELECT version FROM algorithm_versions WHERE name = $1 AND fingerprint = $2 ORDER BY version DESC",
		compiled.Name, sandbox.Fingerprint(compiled.Source, compiled.Modules...))
	if err != nil {
		return nil, err
	}
	found := &Found{Name: compiled.Name}
	for _, number := range sameLogic {
		stored, err := a.texts(ctx, compiled.Name, number)
		if err != nil {
			return nil, err
		}
		if stored.holds(compiled) && (upload.Tests == nil || sameText(stored.tests, *upload.Tests)) {
			found.Versions = append(found.Versions, number)
		}
	}
	return found, nil
}

func (t texts) holds(script *engine.Algorithm) bool {
	sameModule := func(a, b score.Module) bool { return a.Name == b.Name && sameText(a.Source, b.Source) }
	return sameText(t.source, script.Source) && slices.EqualFunc(t.modules.Code(), script.Modules, sameModule)
}

func sameText(a, b string) bool { return catalog.PlainText(a) == catalog.PlainText(b) }
