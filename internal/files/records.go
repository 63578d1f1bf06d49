package files

import (
	"bufio"
	"errors"
	"io"
	"strings"
)

// recordReader splits CSV into cells. Unlike encoding/csv, it keeps a stray quote as text and still notices a quote
// that is never closed: that package either refuses both, or lets the second swallow the rows below it.
type recordReader struct {
	in        *bufio.Reader
	separator string
	spaces    string // what may stand between a separator and a quote
	sheet     bool   // count records and not lines, as a spreadsheet does

	line  int // on which the last record starts
	lines int // read so far
	cells []string
}

var (
	errStrayQuote = errors.New(`a quote is out of place; a cell with quotes is written "the ""best"" one"`)
	errOpenQuote  = errors.New("a quote is opened and not closed")
)

func newRecordReader(in io.Reader, separator rune) *recordReader {
	r := &recordReader{in: bufio.NewReader(in), separator: string(separator)}
	r.spaces = strings.Replace(" \t", r.separator, "", 1)
	return r
}

func (r *recordReader) nextLine() (string, error) {
	text, err := r.in.ReadString('\n')
	if err != nil && (text == "" || !errors.Is(err, io.EOF)) {
		return "", err
	}
	r.lines++
	return strings.TrimSuffix(text, "\n"), nil
}

// read gives the next record, which the one after it overwrites. After errStrayQuote it can go on with the next line.
func (r *recordReader) read() ([]string, error) {
	if r.sheet {
		r.lines = r.line
	}
	r.line, r.cells = r.lines+1, r.cells[:0]
	rest, err := r.nextLine()
	for more := true; more && err == nil; {
		var cell string
		if quoted := strings.TrimLeft(rest, r.spaces); strings.HasPrefix(quoted, `"`) {
			cell, rest, err = r.quoted(quoted)
			_, rest, more = strings.Cut(rest, r.separator)
		} else {
			cell, rest, more = strings.Cut(rest, r.separator)
		}
		r.cells = append(r.cells, cell)
	}
	return r.cells, err
}

func (r *recordReader) endsCell(rest string) bool {
	rest = strings.TrimLeft(rest, r.spaces)
	return rest == "" || strings.HasPrefix(rest, r.separator)
}

// quoted reads a cell that starts with a quote, and gives what is left of the line on which it ends.
func (r *recordReader) quoted(text string) (cell, rest string, err error) {
	var above strings.Builder // its earlier lines
	for line, from := text[1:], 0; ; {
		i := strings.IndexByte(line[from:], '"')
		switch i += from; {
		case i < from:
			above.WriteString(line + "\n")
			if line, err = r.nextLine(); errors.Is(err, io.EOF) {
				return "", "", errOpenQuote
			} else if err != nil {
				return "", "", err
			}
			from = 0
		case strings.HasPrefix(line[i+1:], `"`):
			from = i + 2
		case r.endsCell(line[i+1:]):
			return strings.ReplaceAll(above.String()+line[:i], `""`, `"`), line[i+1:], nil
		case above.Len() > 0: // more likely the start of another row's cell than a part of this one
			return "", "", errOpenQuote
		default:
			return r.unescaped(text, i+1)
		}
	}
}

// unescaped reads a cell whose writer did not double its quotes. The first of those is at text[stray].
func (r *recordReader) unescaped(text string, stray int) (cell, rest string, err error) {
	const longestCell = 1000 // with the limit on cells, it keeps a line of quotes from being searched over and over
	opens := strings.ContainsRune(` ("`, rune(text[stray-1]))
	quotes, unpaired := strings.Count(text[:stray+1], `"`), 0
	for i := stray + 1; i <= min(len(text), stray+longestCell) && len(r.cells) < maxColumns; i++ {
		if i < len(text) && !strings.HasPrefix(text[i:], r.separator) {
			quotes += strings.Count(text[i:i+1], `"`)
			continue
		}
		written := strings.TrimRight(text[:i], r.spaces)
		switch paired, closed := quotes%2 == 0, strings.HasSuffix(written, `"`); {
		case paired && !opens && unpaired == 0: // "Aurora" Ltd
			return written, text[i:], nil
		case paired && closed && opens: // "The "Best" Co"
			return written[1 : len(written)-1], text[i:], nil
		case closed && unpaired == 0: // "The 12" Vinyl Co", unless a better end follows
			unpaired = len(written)
		}
	}
	if unpaired == 0 {
		return "", "", errStrayQuote
	}
	return text[1 : unpaired-1], text[unpaired:], nil
}
