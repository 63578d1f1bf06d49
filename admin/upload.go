package admin

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/internal/verify"
)

// Upload is a new version.
type Upload struct {
	Source string `json:"source"`

	// Tests is the test file. Nil keeps that of the newest version, so that no upload sheds its tests by accident;
	// the empty text drops them.
	Tests   *string `json:"tests,omitzero"`
	Message string  `json:"message,omitempty"`
}

// Plan is what an upload would store.
type Plan struct {
	score.Declaration
	Version       int            `json:"version"` // the newest, if nothing changed, or else the next
	SourceChanged bool           `json:"source_changed"`
	TestsChanged  bool           `json:"tests_changed"`
	Report        *verify.Report `json:"report"`

	tests string
}

// Changed reports whether the upload would make a version.
func (p *Plan) Changed() bool { return p.SourceChanged || p.TestsChanged }

// TestsFile is the File of a fault in an upload's tests. A fault in its source has none.
const TestsFile = "tests"

const (
	maxMessage     = 4096
	maxTestingTime = 30 * time.Second
)

// Check compiles and tests an upload, and stores nothing. A failed test is in the report, and is no error.
func (a Algorithms) Check(ctx context.Context, who auth.Identity, upload Upload) (*Plan, error) {
	if err := who.Require(auth.Author); err != nil {
		return nil, err
	}
	compiled, suite, err := upload.compile()
	if err != nil {
		return nil, err
	}
	plan, err := a.compare(ctx, compiled, upload.Tests)
	if err != nil {
		return nil, err
	}
	if suite == nil {
		if suite, err = verify.Parse(plan.tests); err != nil {
			return nil, score.DiagnosticsOf(err).In(TestsFile)
		}
	}
	tooSlow := score.Diagnostic{File: TestsFile, Message: "the tests run for longer than the limit of " + maxTestingTime.String()}
	ctx, cancel := context.WithTimeoutCause(ctx, maxTestingTime, tooSlow)
	defer cancel()
	plan.Report, err = suite.Run(ctx, compiled)
	return plan, err
}

// compile gives every fault of every part. The suite is nil if the upload brings no tests.
func (u Upload) compile() (compiled *engine.Algorithm, suite *verify.Suite, err error) {
	var faults score.Diagnostics
	if compiled, err = engine.CompileNew(u.Source, 0); err != nil {
		faults = score.DiagnosticsOf(err)
	}
	if u.Tests != nil {
		if suite, err = verify.Parse(*u.Tests); err != nil {
			faults = append(faults, score.DiagnosticsOf(err).In(TestsFile)...)
		}
	}
	if len(u.Message) > maxMessage {
		faults.Add("message", "is longer than %d bytes", maxMessage)
	}
	return compiled, suite, faults.Err()
}

func (a Algorithms) compare(ctx context.Context, compiled *engine.Algorithm, tests *string) (*Plan, error) {
	newest, err := a.store.Versions().Last(ctx, store.RowsOf(compiled.Name))
	before := &store.Tests{}
	if newest == nil {
		newest = &store.Version{}
	} else {
		before, err = a.store.Tests().Get(ctx, store.RowID(newest.Name, newest.Version))
	}
	if err != nil {
		return nil, err
	}
	plan := &Plan{Declaration: compiled.Declaration, Version: newest.Version, tests: *cmp.Or(tests, &before.File)}
	plan.SourceChanged, plan.TestsChanged = plainText(compiled.Source) != plainText(newest.Source), plainText(plan.tests) != plainText(before.File)
	if plan.Changed() {
		plan.Version++
	}
	return plan, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// plainText looks past what an editor or a checkout adds, as Lua and YAML do.
func plainText(text string) string { return lineEnds.Replace(strings.TrimPrefix(text, "\uFEFF")) }

var errOvertaken = errors.New("another version came first")

// Upload stores the next version of the algorithm that the source names, even if its tests fail.
// The newest version's source and tests give that version again, and created is then false.
func (a Algorithms) Upload(ctx context.Context, who auth.Identity, upload Upload) (version *store.Version, created bool, err error) {
	for {
		// Tests take their time, and changes wait for each other, so the plan is made outside one.
		plan, err := a.Check(ctx, who, upload)
		if err != nil {
			return nil, false, err
		}
		if !plan.Changed() {
			version, err = a.Version(ctx, plan.Name, plan.Version)
			return version, false, err
		}
		err = a.queue.Change(ctx, who.Actor(), func(tx *store.Tx) (err error) {
			version, err = a.add(ctx, tx, plan, upload)
			return err
		})
		if !errors.Is(err, errOvertaken) {
			return version, true, err
		}
	}
}

func (a Algorithms) add(ctx context.Context, tx *store.Tx, plan *Plan, upload Upload) (*store.Version, error) {
	id := store.RowID(plan.Name, plan.Version)
	if taken, err := a.store.Versions().Find(ctx, id); err != nil || taken != nil {
		return nil, cmp.Or(err, errOvertaken)
	}
	version := &store.Version{
		Declaration: plan.Declaration, Version: plan.Version, Source: upload.Source, SHA256: contentDigest(upload.Source, plan.tests),
		Message: upload.Message, Tests: store.TestCount{Passed: plan.Report.Passed, Failed: plan.Report.Failed}, CreatedAt: tx.Now, CreatedBy: tx.Actor,
	}
	a.store.Versions().Put(tx, id, version)
	a.store.Tests().Put(tx, id, &store.Tests{File: plan.tests, Report: *plan.Report})
	a.store.Algorithms().Put(tx, version.Name, &store.Algorithm{Name: version.Name, Description: version.Description, LatestVersion: version.Version})
	tx.Audit("algorithm.upload", version.Name, map[string]string{"version": strconv.Itoa(version.Version), "sha256": version.SHA256})
	return version, nil
}

// contentDigest covers all that an approval is about. Two digests side by side are no Lua, so the two forms cannot meet.
func contentDigest(source, tests string) string {
	if tests == "" {
		return digest([]byte(source))
	}
	return digest([]byte(digest([]byte(source)) + digest([]byte(tests))))
}
