package dossiers

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
)

// Verdict is the outcome of checking an archive. It has passed if there are no problems.
type Verdict struct {
	Manifest
	Replayed     int
	Skipped      int // unfinished or erased
	AuditEntries int
	Problems     []string
}

func (v *Verdict) problem(format string, args ...any) {
	v.Problems = append(v.Problems, fmt.Sprintf(format, args...))
}

// Check takes an archive, or the folder that it was unpacked into. It compares each file with its checksum and each
// audit entry with its hash, and replays every evaluation with the archive's own scripts.
// The error is for what is no dossier at all.
func Check(ctx context.Context, files fs.FS) (*Verdict, error) {
	verdict := new(Verdict)
	if err := readJSON(files, manifestFile, &verdict.Manifest); err != nil || verdict.Format < 1 {
		return nil, fmt.Errorf("it is no dossier, or not all of one: it has no %s that can be read", manifestFile)
	}
	if verdict.Format > Format {
		return nil, fmt.Errorf("the dossier is of format %d, and this build reads up to %d", verdict.Format, Format)
	}
	for _, id := range verdict.Damaged {
		verdict.problem("evaluation %s was damaged on the server, and is missing", id)
	}
	verdict.checkFiles(files)
	verdict.checkAudit(files)
	if err := verdict.replay(ctx, files); err != nil {
		verdict.problem("%s cannot be read: %v", evaluationsFile, err)
	}
	return verdict, context.Cause(ctx)
}

// maxFileBytes bounds what is read whole. Only the evaluations can be more, and they are read one by one.
const maxFileBytes = 256 << 20

func readFile(files fs.FS, name string) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", name, maxFileBytes>>20)
	}
	return text, err
}

func readJSON(files fs.FS, name string, into any) error {
	text, err := readFile(files, name)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func (v *Verdict) checkFiles(files fs.FS) {
	for _, name := range slices.Sorted(maps.Keys(v.Files)) {
		switch sum, err := checksum(files, name); {
		case err != nil:
			v.problem("%s cannot be read: %v", name, err)
		case sum != v.Files[name]:
			v.problem("%s was altered", name)
		}
	}
	for _, name := range everyFile {
		if v.Files[name] == "" {
			v.problem("%s is not in the manifest", name)
		}
	}
	scripts, _ := fs.Glob(files, "scripts/*/*/*.lua") // the patterns are sound
	modules, _ := fs.Glob(files, "scripts/*/*/*/*.lua")
	for _, name := range slices.Concat(scripts, modules) {
		if v.Files[name] == "" && !strings.HasPrefix(path.Base(name), ".") { // macOS leaves hidden copies
			v.problem("%s is not in the manifest", name)
		}
	}
}

func checksum(files fs.FS, name string) (string, error) {
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

func (v *Verdict) checkAudit(files fs.FS) {
	var entries []db.AuditEntry
	if err := readJSON(files, auditFile, &entries); err != nil {
		v.problem("%s cannot be read: %v", auditFile, err)
	}
	v.AuditEntries = len(entries)
	for i, entry := range entries {
		unchained := i > 0 && entries[i-1].Number+1 == entry.Number && entries[i-1].Hash != entry.Previous
		if !entry.Intact() || unchained {
			v.problem("audit entry %d was altered", entry.Number)
		}
	}
}

func (v *Verdict) replay(ctx context.Context, files fs.FS) error {
	file, err := files.Open(evaluationsFile)
	if err != nil {
		return err
	}
	defer file.Close()
	scripts := library{files, map[score.AlgorithmVersion]*engine.Algorithm{}}
	for lines := jsontext.NewDecoder(file); ctx.Err() == nil; {
		var evaluation score.Evaluation
		if err := json.UnmarshalDecode(lines, &evaluation); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if evaluation.Erased() || !evaluation.Status.Finished() {
			v.Skipped++
			continue
		}
		v.Replayed++
		for _, difference := range v.differences(scripts, &evaluation) {
			v.problem("evaluation %s differs: %s", evaluation.ID, difference)
		}
	}
	if found := v.Replayed + v.Skipped; found != v.Evaluations {
		v.problem("the manifest counts %d evaluations, and there are %d", v.Evaluations, found)
	}
	return nil
}

func (v *Verdict) differences(scripts library, evaluation *score.Evaluation) []string {
	company, err := engine.CompanyOf(evaluation)
	if err != nil {
		return []string{"its company cannot be read: " + err.Error()}
	}
	if company.Key() != v.Company {
		return []string{"it is of another company"}
	}
	var algorithms []*engine.Algorithm
	for _, id := range scriptsOf(evaluation) {
		algorithm, err := scripts.compile(id)
		if err != nil {
			return []string{fmt.Sprintf("%s cannot be used: %v", scriptFile(id), err)}
		}
		algorithms = append(algorithms, algorithm)
	}
	return engine.NewRelease(algorithms, nil).ReplayOn(evaluation, company).Differences
}

// library compiles each of an archive's scripts once.
type library struct {
	files    fs.FS
	compiled map[score.AlgorithmVersion]*engine.Algorithm
}

func (l library) compile(id score.AlgorithmVersion) (*engine.Algorithm, error) {
	if l.compiled[id] != nil {
		return l.compiled[id], nil
	}
	source, err := readFile(l.files, scriptFile(id))
	if err != nil {
		return nil, err
	}
	folder, err := fs.Sub(l.files, scriptFolder(id))
	if err != nil {
		return nil, err
	}
	modules, err := engine.ModulesIn(folder)
	if err != nil {
		return nil, err
	}
	l.compiled[id], err = engine.Compile(string(source), id.Version, modules...)
	return l.compiled[id], err
}
