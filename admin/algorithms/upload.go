package algorithms

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/internal/verify"
)

// Upload is a new version.
type Upload struct {
	Source string `json:"source"`

	// Modules has sources by name. Any other module that the script requires is the server's newest.
	Modules map[string]string `json:"modules,omitempty"`

	// Tests is the test file. Nil keeps that of the newest version, so that no upload sheds its tests by accident;
	// the empty text drops them.
	Tests   *string `json:"tests,omitzero"`
	Message string  `json:"message,omitempty"`

	// Base is the version that was edited, or 0 for a new algorithm. The upload is refused if that is no longer the
	// newest, since it would drop what the newer ones changed. Nil goes ahead whatever is there.
	Base *int `json:"base_version,omitzero"`

	// BaseName is the algorithm that Base is a version of, where that is known. A renamed script is a new algorithm.
	BaseName string `json:"-"`
}

// Stale is the refusal of an upload that is not based on the newest version.
type Stale struct {
	Name         string
	Base, Latest int
	LatestBy     string
}

func (s *Stale) Error() string { return s.Unwrap().Error() }

// Unwrap gives the public fault.
func (s *Stale) Unwrap() error {
	if s.Base == 0 {
		return fault.Conflict.Errorf("%s exists already, and %s uploaded its version %d: "+
			"choose another name, or base this on that version", s.Name, s.LatestBy, s.Latest)
	}
	return fault.Conflict.Errorf("this is based on version %d of %s, but the newest is version %d, by %s: "+
		"take in what that changed, and base this on it", s.Base, s.Name, s.Latest, s.LatestBy)
}

// Plan is what an upload would store.
type Plan struct {
	score.Declaration
	Version       int            `json:"version"` // the newest, if nothing changed, or else the next
	SourceChanged bool           `json:"source_changed"`
	TestsChanged  bool           `json:"tests_changed"`
	Report        *verify.Report `json:"report"`

	// ModulesChanged names the modules whose text the newest version does not have.
	// NeedVersions names the other algorithms whose newest version has another text of one of those.
	ModulesChanged []string `json:"modules_changed"`
	NeedVersions   []string `json:"need_versions"`

	tests   string
	modules catalog.ModuleVersions
	fields  []keys.Field // that must be filled from history before it can go live
}

// Changed reports whether the upload would make a version.
func (p *Plan) Changed() bool { return p.SourceChanged || p.TestsChanged || len(p.ModulesChanged) > 0 }

// TestsFile is the File of a fault in an upload's tests. A fault in its source has none, and for one in a module
// see [score.ModuleFile].
const TestsFile = "tests"

const (
	maxMessage     = 4096
	maxTestingTime = 30 * time.Second
)

// Check compiles and tests an upload, and stores nothing. A failed test is in the report, and is no error.
func (a *Algorithms) Check(ctx context.Context, who auth.Identity, upload Upload) (*Plan, error) {
	if err := who.Require(auth.Author); err != nil {
		return nil, err
	}
	modules, err := a.available(ctx, upload.Modules)
	if err != nil {
		return nil, err
	}
	compiled, suite, err := upload.compile(modules)
	if err != nil {
		return nil, err
	}
	plan, err := a.compare(ctx, compiled, upload.Tests, modules)
	if err != nil {
		return nil, err
	}
	if err := a.checkBase(ctx, plan, upload); err != nil {
		return nil, err
	}
	if suite == nil {
		if suite, err = verify.Parse(plan.tests); err != nil {
			return nil, score.DiagnosticsOf(err).In(TestsFile)
		}
	}
	tooSlow := score.Diagnostic{
		File: TestsFile, Message: "the tests run for longer than the limit of " + maxTestingTime.String(),
	}
	ctx, cancel := context.WithTimeoutCause(ctx, maxTestingTime, tooSlow)
	defer cancel()
	plan.Report, err = suite.Run(ctx, compiled)
	return plan, err
}

// compile gives every fault of every part. The suite is nil if the upload brings no tests.
func (u Upload) compile(modules catalog.ModuleVersions) (compiled *engine.Algorithm, suite *verify.Suite, err error) {
	var faults score.Diagnostics
	if compiled, err = engine.CompileNew(u.Source, 0, modules.Code()...); err != nil {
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
	if u.Base != nil && *u.Base < 0 {
		faults.Add("base_version", "must be a version, or 0 for a new algorithm")
	}
	return compiled, suite, faults.Err()
}

func (a *Algorithms) compare(
	ctx context.Context, compiled *engine.Algorithm, tests *string, modules catalog.ModuleVersions,
) (*Plan, error) {
	latest, err := catalog.LatestVersion(ctx, a.queue.DB, compiled.Name)
	if err != nil {
		return nil, err
	}
	before, err := a.texts(ctx, compiled.Name, latest)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Declaration: compiled.Declaration, Version: latest, tests: *cmp.Or(tests, &before.tests)}
	plan.fields = slices.DeleteFunc(keys.FieldsOf(compiled), func(field keys.Field) bool { return field == keys.Documents })
	plan.SourceChanged = catalog.PlainText(compiled.Source) != catalog.PlainText(before.source)
	plan.TestsChanged = catalog.PlainText(plan.tests) != catalog.PlainText(before.tests)
	if err := a.planModules(ctx, plan, compiled.Modules, modules, before.modules); err != nil {
		return nil, err
	}
	if plan.Changed() {
		plan.Version++
	}
	return plan, nil
}

// checkBase lets an upload that changes nothing pass, so that one whose reply was lost can be sent again.
func (a *Algorithms) checkBase(ctx context.Context, plan *Plan, upload Upload) error {
	if upload.Base == nil || !plan.Changed() || plan.Version == 1 {
		return nil
	}
	stale := &Stale{Name: plan.Name, Base: *upload.Base, Latest: plan.Version - 1}
	if upload.BaseName != "" && upload.BaseName != plan.Name {
		stale.Base = 0
	}
	if stale.Base == stale.Latest {
		return nil
	}
	latest, err := a.Version(ctx, plan.Name, stale.Latest)
	if err != nil {
		return err
	}
	stale.LatestBy = latest.CreatedBy
	return stale
}

var errOvertaken = errors.New("another version came first")

// Upload stores the next version of the algorithm that the source names, even if its tests fail.
// The newest version's source, tests and modules give that version again, and created is then false.
func (a *Algorithms) Upload(
	ctx context.Context, who auth.Identity, upload Upload,
) (version *catalog.Version, created bool, err error) {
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
		err = a.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) (err error) {
			if version, err = add(ctx, tx, plan, upload); err != nil {
				return err
			}
			return a.queue.Declare(ctx, tx, plan.fields)
		})
		if !errors.Is(err, errOvertaken) {
			return version, true, err
		}
	}
}

func add(ctx context.Context, tx *db.Tx, plan *Plan, upload Upload) (*catalog.Version, error) {
	latest, err := catalog.LatestVersion(ctx, tx, plan.Name)
	if err != nil {
		return nil, err
	}
	if latest+1 != plan.Version {
		return nil, errOvertaken
	}
	modules, err := storeModules(ctx, tx, plan, upload.Message)
	if err != nil {
		return nil, err
	}
	version := &catalog.Version{
		Declaration: plan.Declaration, Version: plan.Version, Modules: modules,
		Source: upload.Source, SHA256: Digest(upload.Source, plan.tests, modules.Code()), Message: upload.Message,
		Tests:     catalog.TestCount{Passed: plan.Report.Passed, Failed: plan.Report.Failed},
		CreatedAt: tx.Now, CreatedBy: tx.Actor,
	}
	if err := catalog.AddVersion(tx, version); err != nil {
		return nil, err
	}
	details := map[string]string{"version": strconv.Itoa(version.Version), "sha256": version.SHA256}
	tx.Audit("algorithm.upload", version.Name, details)
	return version, PutTests(tx, &Tests{Name: plan.Name, Version: plan.Version, File: plan.tests, Report: *plan.Report})
}

// Digest is a version's SHA256, which covers all that an approval is about. The modules are in order of name.
// Two digests side by side are no Lua, so the two forms cannot meet.
func Digest(source, tests string, modules []score.Module) string {
	if tests == "" && len(modules) == 0 {
		return auth.Digest([]byte(source))
	}
	parts := auth.Digest([]byte(source)) + auth.Digest([]byte(tests))
	for _, module := range modules {
		parts += "\n" + module.Name + " " + moduleDigest(module.Source)
	}
	return auth.Digest([]byte(parts))
}
