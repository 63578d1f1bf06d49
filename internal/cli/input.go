package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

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
		progressbar.OptionSetVisibility(visible), progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(filepath.Base(in.name)),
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
