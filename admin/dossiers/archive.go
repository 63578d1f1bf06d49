package dossiers

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/admin/labels"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
)

// Format numbers the layout of an archive. Auditors keep theirs for years, so every later release must check this one.
const Format = 1

// The files of an archive, besides the scripts.
const (
	manifestFile    = "manifest.json"
	pageFile        = "index.html"
	companyFile     = "company.json"
	evaluationsFile = "evaluations.jsonl"
	scriptsFile     = "scripts.json"
	releasesFile    = "releases.json"
	listsFile       = "lists.json"
	casesFile       = "cases.json"
	auditFile       = "audit.json"
)

var everyFile = []string{
	pageFile, companyFile, evaluationsFile, scriptsFile, releasesFile, listsFile, casesFile, auditFile,
}

// scriptFolder holds one version with its modules, laid out as its author had them.
func scriptFolder(id score.AlgorithmVersion) string {
	return fmt.Sprintf("scripts/%s/v%d", id.Name, id.Version)
}

func scriptFile(id score.AlgorithmVersion) string { return scriptFolder(id) + "/" + id.Name + ".lua" }

// Manifest says what an archive is.
type Manifest struct {
	Format    int              `json:"format"`
	Company   score.CompanyKey `json:"company"`
	CreatedAt time.Time        `json:"created_at"`
	CreatedBy string           `json:"created_by"`

	Evaluations int          `json:"evaluations"`
	Damaged     []string     `json:"damaged"`    // evaluations that the server could not read
	AuditHead   db.AuditHead `json:"audit_head"` // the end of the whole log

	Files map[string]string `json:"files"` // the SHA-256 of every other file
}

// Company is where a company stands.
type Company struct {
	Current   []*history.CompanyScore `json:"current"` // under each policy
	Clearings []cases.Clearing        `json:"clearings"`
	Label     *labels.Label           `json:"label"`
}

// Script is a version of an algorithm or a policy, with who let it go live. Its text is in a file of its own.
type Script struct {
	catalog.Version
	File        string              `json:"file"`
	Approvals   []review.Approval   `json:"approvals"`
	Activations []review.Activation `json:"activations"`
}

// Case is a case with its discussion.
type Case struct {
	cases.Detail
	Comments []comments.Row `json:"comments"`
}

// archive is a zip that notes the checksum of each file.
type archive struct {
	zip       *zip.Writer
	checksums map[string]string
}

func newArchive(out io.Writer) *archive { return &archive{zip.NewWriter(out), map[string]string{}} }

func (a *archive) add(name string, write func(io.Writer) error) error {
	file, err := a.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: score.Now()})
	if err != nil {
		return err
	}
	hash := sha256.New()
	if err := write(io.MultiWriter(file, hash)); err != nil {
		return err
	}
	a.checksums[name] = hex.EncodeToString(hash.Sum(nil))
	return nil
}

func (a *archive) addText(name, text string) error {
	return a.add(name, func(out io.Writer) error {
		_, err := io.WriteString(out, text)
		return err
	})
}

func (a *archive) addJSON(name string, value any) error {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return a.addText(name, string(text)+"\n")
}

// finish writes the manifest last, so an archive that was cut short has none.
func (a *archive) finish(manifest Manifest) error {
	manifest.Files = a.checksums
	if err := a.addJSON(manifestFile, manifest); err != nil {
		return err
	}
	return a.zip.Close()
}

// ListVersion identifies a version of a list that some run read.
type ListVersion struct {
	Name      string    `json:"name"`
	Version   int       `json:"version"`
	Entries   int       `json:"entries"`
	SHA256    string    `json:"sha256"`
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`
}
