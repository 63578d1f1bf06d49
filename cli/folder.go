package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
)

// folder is the scripts that should be live, set against a server. It goes by their content, since the same script
// has another number on every server.
type folder struct {
	api     client.Client
	scripts []script
	live    *catalog.Release
	wanted  catalog.Release // the version with each script's content, or 0 while the server has none
}

// loadFolder refuses a folder that could not be live as a whole.
func loadFolder(dir string) ([]script, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, exitError{fmt.Errorf("%s is a file: give the folder of all that should be live", dir), exitUsage}
	}
	scripts, err := scriptFiles{Paths: []string{dir}}.load()
	if err != nil {
		return nil, err
	}
	declared := make([]score.Declaration, len(scripts))
	for i, script := range scripts {
		declared[i] = script.Declaration
	}
	if err := engine.CheckPolicies(declared); err != nil {
		return nil, exitError{fmt.Errorf("%s: %w", dir, err), exitDoesNotCompile}
	}
	return scripts, nil
}

// compareFolder changes nothing. It tests the scripts that the server lacks, as their upload would.
func compareFolder(ctx context.Context, api client.Client, scripts []script) (*folder, error) {
	var latest review.ReleaseDiff
	if err := api.Get(ctx, releasesPath+"/diff", &latest); err != nil {
		return nil, err
	}
	f := &folder{api: api, scripts: scripts, live: latest.To, wanted: catalog.Release{Algorithms: map[string]int{}}}
	failed := false
	for _, script := range scripts {
		var found algorithms.Found
		err := sendScript(ctx, api, "/admin/drafts/find", script, script.upload(), &found)
		if err != nil {
			return nil, err
		}
		if f.wanted.Algorithms[script.Name], err = f.choose(ctx, found); err != nil {
			return nil, err
		}
		if len(found.Versions) == 0 {
			var plan algorithms.Plan
			if err := sendScript(ctx, api, "/admin/drafts/check", script, script.upload(), &plan); err != nil {
				return nil, err
			}
			printFailures(script, plan.Report)
			failed = failed || plan.Report.Failed > 0
		}
	}
	if failed {
		return nil, exitError{errors.New("a script whose tests fail cannot go live, so nothing was uploaded"), exitMismatch}
	}
	return f, nil
}

// choose takes, of versions with the same content, the live one, or else the newest that the caller may activate.
func (f *folder) choose(ctx context.Context, found algorithms.Found) (int, error) {
	switch live := f.live.Algorithms[found.Name]; {
	case len(found.Versions) == 0:
		return 0, nil
	case slices.Contains(found.Versions, live):
		return live, nil
	}
	for _, number := range found.Versions {
		if status, err := f.statusOf(ctx, found.Name, number); err != nil || status.MayActivate {
			return number, err
		}
	}
	return found.Versions[0], nil
}

func (f *folder) statusOf(ctx context.Context, name string, number int) (status review.Status, err error) {
	err = f.api.Get(ctx, versionArgs{name, versionNumber(number)}.path("/review"), &status)
	return status, err
}

// isLive reports whether a release has the folder's scripts, and no others.
func (f *folder) isLive(release *catalog.Release) bool {
	return maps.Equal(release.Algorithms, f.wanted.Algorithms)
}

func (f *folder) unstored() []script {
	return slices.DeleteFunc(slices.Clone(f.scripts), func(s script) bool { return f.wanted.Algorithms[s.Name] != 0 })
}

// printPlan has a line for each script of the folder, and for each that is live and not in it.
func (f *folder) printPlan(out io.Writer) {
	for _, script := range f.scripts {
		live, wanted := f.live.Algorithms[script.Name], f.wanted.Algorithms[script.Name]
		to := "a new version"
		if wanted != 0 {
			to = fmt.Sprintf("v%d, which the server has", wanted)
		}
		switch live {
		case 0:
			fmt.Fprintf(out, "add        %s as %s\n", script.Name, to)
		case wanted:
			fmt.Fprintf(out, "unchanged  %s v%d\n", script.Name, live)
		default:
			fmt.Fprintf(out, "change     %s v%d → %s\n", script.Name, live, to)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.live.Algorithms)) {
		if _, kept := f.wanted.Algorithms[name]; !kept {
			fmt.Fprintf(out, "retire     %s v%d\n", name, f.live.Algorithms[name])
		}
	}
}

// upload stores the scripts that the server lacks, and gives the change that makes the folder live.
func (f *folder) upload(ctx context.Context, message string, out io.Writer) (catalog.Changeset, error) {
	for _, script := range f.unstored() {
		upload := script.upload()
		upload.Message = score.ValidText(message)
		var version catalog.Version
		if err := sendScript(ctx, f.api, "/admin/algorithms", script, upload, &version); err != nil {
			return catalog.Changeset{}, err
		}
		f.wanted.Algorithms[script.Name] = version.Version
		fmt.Fprintf(out, "Uploaded %s v%d.\n", version.Name, version.Version)
	}
	return catalog.Between(f.live, &f.wanted), nil
}

// requestReviews asks for the approvals that keep the caller from making a change live.
func (f *folder) requestReviews(ctx context.Context, change catalog.Changeset, note string) error {
	for _, name := range slices.Sorted(maps.Keys(change.Versions)) {
		version := versionArgs{name, versionNumber(change.Versions[name])}
		status, err := f.statusOf(ctx, name, change.Versions[name])
		if err != nil {
			return err
		}
		if status.MayActivate || len(status.ApprovedBy()) > 0 || status.Stage == review.StageTestsFail {
			continue
		}
		ask := review.NewReviewRequest{Note: score.ValidText(note)}
		if err := f.api.Send(ctx, http.MethodPost, version.path("/review_request"), ask, nil); err != nil {
			return err
		}
		fmt.Printf("%s awaits review. A reviewer runs: assay approve %s %d\n", version, name, version.Version)
	}
	return nil
}
