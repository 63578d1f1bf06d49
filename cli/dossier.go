package cli

import (
	"archive/zip"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"github.com/assay-engine/assay/admin/dossiers"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/files"
)

type dossierCommand struct {
	Company string `arg:"" help:"The company, as COUNTRY:NATIONAL_ID."`
	Output  string `short:"o" placeholder:"FILE" help:"Where to write the zip: dossier-COUNTRY-ID.zip unless told."`
	remote
}

func (c *dossierCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	company := score.ParseKey(c.Company)
	request := client.Request{Method: http.MethodGet, Path: "/companies/" + url.PathEscape(string(company)) + "/dossier"}
	response, err := api.Open(ctx, request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	path, hash := cmp.Or(c.Output, dossiers.Filename(company)), sha256.New()
	if err := saveWhole(path, io.TeeReader(response.Body, hash)); err != nil {
		return fmt.Errorf("the dossier was not saved: %w", err)
	}
	fmt.Printf("Wrote %s, whose SHA-256 is %x.\nIts index.html is the page to print. To check it: assay replay %[1]s\n",
		path, hash.Sum(nil))
	return nil
}

// saveWhole never leaves part of a file under the name. Only its owner can read it.
func saveWhole(path string, content io.Reader) error {
	part, err := os.CreateTemp(filepath.Dir(path), ".assay-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(part.Name()) }() // there is none after the rename
	_, err = io.Copy(part, content)
	if err := errors.Join(err, part.Close()); err != nil {
		return err
	}
	return os.Rename(part.Name(), path)
}

// checkDossier takes a zip, or the folder that one was unpacked into.
func checkDossier(ctx context.Context, path string) error {
	var content fs.FS
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		content = os.DirFS(path)
	} else if archive, err := zip.OpenReader(path); err == nil {
		defer archive.Close()
		content = archive
	} else {
		return fmt.Errorf("%q is no evaluation's id, and cannot be opened as a dossier (%w); "+
			"to replay a file of evaluations, name its algorithms with --algorithms DIR", path, err)
	}
	verdict, err := dossiers.Check(ctx, content)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	fmt.Println(files.Printable(fmt.Sprintf("The dossier of %s, made by %s at %s",
		verdict.Company, verdict.CreatedBy, timeText(verdict.CreatedAt))))
	for _, problem := range verdict.Problems {
		fmt.Println(files.Printable(problem))
	}
	if len(verdict.Problems) > 0 {
		return exitError{fmt.Errorf("the dossier has %s", plural(len(verdict.Problems), "problem")), exitMismatch}
	}
	fmt.Printf("Its files match their checksums (%d), and its audit entries their hashes (%d).\n",
		len(verdict.Files), verdict.AuditEntries)
	return (&replayCounts{replayed: verdict.Replayed, skipped: verdict.Skipped}).verdict()
}
