package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay-engine/assay/engine/score"
)

// headBytes is how much of a file decides its format and holds its header.
const headBytes = 256 << 10

var (
	newline     = []byte("\n")
	errTooLarge = fmt.Errorf("the row is larger than the limit of %d MiB", score.MaxCompanyBytes>>20)
)

// source is a file as UTF-8 with "\n" line ends. It gives out little more than one row's limit between calls of nextRow.
type source struct {
	file     io.ReadSeeker
	encoding encoding.Encoding
	sheet    bool // it was made from a workbook

	text     io.Reader
	budget   int
	newlines int // given out so far
	afterCR  bool
}

func newSource(file io.ReadSeeker, name string) (*source, error) {
	s := &source{file: file, encoding: encoding.Nop}
	if content, ok := file.(*Unpacked); ok {
		s.sheet = content.Workbook
	}
	if name == "" {
		return s, nil
	}
	named, err := htmlindex.Get(name)
	if err != nil {
		return nil, score.Diagnostic{
			Field:   "--encoding",
			Message: fmt.Sprintf("%q is unknown; some names are windows-1252, shift_jis and utf-16le", name),
		}
	}
	if named != unicode.UTF8 { // its decoder would hide bad bytes
		s.encoding = named
	}
	return s, nil
}

func (s *source) rewind() error {
	s.text = transform.NewReader(bufio.NewReaderSize(s.file, 64<<10), unicode.BOMOverride(s.encoding.NewDecoder()))
	s.newlines, s.afterCR = 0, false
	s.nextRow()
	_, err := s.file.Seek(0, io.SeekStart)
	return err
}

func (s *source) head() ([]byte, error) {
	if err := s.rewind(); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(s, headBytes))
}

func (s *source) nextRow() { s.budget = score.MaxCompanyBytes + len(newline) }

func (s *source) Read(p []byte) (int, error) {
	if s.budget <= 0 {
		return 0, errTooLarge
	}
	n, err := s.text.Read(p)
	if s.afterCR || bytes.IndexByte(p[:n], '\r') >= 0 {
		n = s.unifyLineEnds(p[:n])
	}
	s.budget -= n
	s.newlines += bytes.Count(p[:n], newline)
	return n, err
}

func (s *source) unifyLineEnds(p []byte) int {
	out := p[:0]
	for _, b := range p {
		switch {
		case b == '\r':
			out = append(out, '\n')
		case b != '\n' || !s.afterCR:
			out = append(out, b)
		}
		s.afterCR = b == '\r'
	}
	return len(out)
}

// lineBefore is the line at which a parser stands that has yet to look at these buffered bytes.
func (s *source) lineBefore(unread []byte) int { return 1 + s.newlines - bytes.Count(unread, newline) }

// checkEncoding refuses text that starts at the given line and was not decoded.
func (s *source) checkEncoding(text []byte, line int) error {
	// A decoder marks the bytes that it has no letter for.
	if utf8.Valid(text) && (s.encoding == encoding.Nop || !bytes.ContainsRune(text, utf8.RuneError)) {
		return nil
	}
	line += bytes.Count(text[:bytes.IndexRune(text, utf8.RuneError)], newline)
	if s.encoding != encoding.Nop {
		return faultAt(line, "the text is not in the encoding that --encoding names")
	}
	return faultAt(line, "the text is not UTF-8; name its encoding, as in --encoding windows-1252")
}

// readFault places an error of [source.Read].
func readFault(line int, err error) error {
	if errors.Is(err, errTooLarge) {
		return faultAt(line, "%v; is a quote left open?", err)
	}
	if _, ofTheFile := errors.AsType[score.Diagnostic](err); ofTheFile {
		return err
	}
	return fmt.Errorf("line %d: %w", line, err)
}
