package cli

import (
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/assay-engine/assay/internal/files"
)

// readingFlags settles what a file of companies does not say itself.
type readingFlags struct {
	Encoding  string            `placeholder:"NAME" help:"The file's encoding, if it is not UTF-8."`
	Map       map[string]string `placeholder:"FIELD=COLUMN" mapsep:"none" help:"Take a field from a column of another name."`
	Set       map[string]string `placeholder:"FIELD=TEXT" mapsep:"none" help:"Give a field to rows that lack it, such as country=BR."`
	Text      []string          `placeholder:"COLUMN" sep:"none" help:"Keep a column as text."`
	Decimal   string            `placeholder:"point|comma" help:"The decimal mark, where the file leaves it open."`
	DateOrder string            `placeholder:"dmy|mdy" help:"The order within dates, where the file leaves it open."`
	Columns   []string          `placeholder:"NAME" help:"The columns in order, for a file that has no header."`
	Sheet     string            `placeholder:"NAME" help:"The sheet to read, in a workbook with several."`
	Entry     string            `placeholder:"NAME" help:"The file to read, in a zip with several."`
}

// maxUnpacked is above any national register. A command streams its file, so the size costs only time.
const maxUnpacked = 64 << 30

func (f readingFlags) companies(in *input) iter.Seq2[files.Row, error] {
	return files.Companies(in, f.options())
}

func (f readingFlags) options() files.Options {
	return files.Options{
		Encoding: f.Encoding, Map: f.Map, Set: f.Set, Text: f.Text, Decimal: f.Decimal, DateOrder: f.DateOrder,
		Columns: f.Columns, Sheet: f.Sheet, Entry: f.Entry, MaxUnpacked: maxUnpacked,
	}
}

// input is a file that can be read twice, and shows on a terminal how far the reading has come.
type input struct {
	*os.File
	name     string
	progress *progressbar.ProgressBar
}

// openInput takes "-" for standard input.
func openInput(path string) (*input, error) {
	in := &input{File: os.Stdin, name: "stdin"}
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		in = &input{File: file, name: path}
	}
	size, err := in.spool()
	if err != nil {
		return nil, errors.Join(err, in.File.Close())
	}
	// A bar would tear the lines of results that go to the same terminal, and those show progress themselves.
	visible := term.IsTerminal(int(os.Stderr.Fd())) && !term.IsTerminal(int(os.Stdout.Fd()))
	in.progress = progressbar.NewOptions64(max(size, 1),
		progressbar.OptionSetVisibility(visible), progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription(filepath.Base(in.name)),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	return in, nil
}

// spool copies a pipe to a file that has no name, and gives the input's size.
func (in *input) spool() (int64, error) {
	info, err := in.Stat()
	if err != nil {
		return 0, err
	}
	if info.Mode().IsRegular() {
		return info.Size(), nil
	}
	pipe := in.File
	spooled, err := os.CreateTemp("", "assay-input-")
	if err != nil {
		return 0, err
	}
	defer pipe.Close()
	in.File = spooled
	if err := os.Remove(spooled.Name()); err != nil {
		return 0, err
	}
	size, err := io.Copy(spooled, pipe)
	if err != nil {
		return 0, err
	}
	_, err = spooled.Seek(0, io.SeekStart)
	return size, err
}

// showProgress moves the bar to where the file is being read.
func (in *input) showProgress() {
	if position, err := in.Seek(0, io.SeekCurrent); err == nil {
		_ = in.progress.Set64(min(position, in.progress.GetMax64()-1))
	}
}

func (in *input) Close() error { return errors.Join(in.progress.Finish(), in.File.Close()) }
