package files

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/assay-engine/assay/engine/score"
)

const (
	// DefaultMaxUnpacked is above the largest sanctions list, and is safe to hold in memory.
	DefaultMaxUnpacked = 512 << 20

	maxInMemory = 1 << 30 // a workbook, or an archive within another
	maxLayers   = 3       // as in a workbook, in a zip, in a gzip
)

// Unpacked is the content of a file. If that was compressed, it can seek only to its start.
type Unpacked struct {
	io.ReadSeeker

	// Workbook says that the content is one sheet, as CSV in UTF-8.
	Workbook bool
}

// Unpack opens gzip, zip and .xlsx, which it knows by their content. Any other file, and what it has already
// unpacked, comes back as it is. Of the options it uses Entry, Sheet and MaxUnpacked. It writes nothing to disk.
func Unpack(in io.ReadSeeker, options Options) (*Unpacked, error) {
	if done, ok := in.(*Unpacked); ok {
		return done, rewind(done)
	}
	limit := cmp.Or(options.MaxUnpacked, DefaultMaxUnpacked)
	for range maxLayers + 1 {
		magic, err := firstBytes(in)
		if err != nil {
			return nil, err
		}
		switch packed := in; magic {
		case "\x1f\x8b\x08":
			in = &inflater{limit: limit, open: func() (io.Reader, error) { return openGzip(packed) }}
		case "PK\x03", "PK\x05":
			archive, err := openZip(packed)
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "xl/workbook.xml" }) {
				return readWorkbook(packed, archive, options.Sheet, min(limit, maxInMemory))
			}
			if in, err = openEntry(archive, options.Entry, limit); err != nil {
				return nil, err
			}
		case "\xd0\xcf\x11":
			return nil, faultAt(0, "this is an .xls workbook, or one with a password; save it as plain .xlsx or CSV")
		default:
			return &Unpacked{ReadSeeker: in}, nil
		}
	}
	return nil, faultAt(0, "the file is packed more than %d times over", maxLayers)
}

func rewind(in io.Seeker) error {
	_, err := in.Seek(0, io.SeekStart)
	return err
}

// firstBytes leaves the file at its start.
func firstBytes(in io.ReadSeeker) (string, error) {
	if err := rewind(in); err != nil {
		return "", err
	}
	magic, err := io.ReadAll(io.LimitReader(in, 3))
	if err != nil {
		return "", err
	}
	return string(magic), rewind(in)
}

func openGzip(in io.ReadSeeker) (io.Reader, error) {
	if err := rewind(in); err != nil {
		return nil, err
	}
	return gzip.NewReader(in)
}

func openZip(in io.ReadSeeker) (*zip.Reader, error) {
	file, ok := in.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		data, err := io.ReadAll(io.LimitReader(in, maxInMemory+1))
		if err != nil {
			return nil, err
		}
		if len(data) > maxInMemory {
			return nil, unpacksTooLarge(maxInMemory)
		}
		file = bytes.NewReader(data)
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, damaged(err)
	}
	return archive, nil
}

// openEntry passes over folders, and the hidden files that an operating system adds.
func openEntry(archive *zip.Reader, wanted string, limit int64) (io.ReadSeeker, error) {
	var entries []*zip.File
	var names []string
	for _, entry := range archive.File {
		if isFolderOrHidden(entry.Name) {
			continue
		}
		if entry.Name == "mimetype" || entry.Name == "[Content_Types].xml" {
			return nil, faultAt(0, "this office document is not an .xlsx workbook; save it as that, or as CSV")
		}
		entries, names = append(entries, entry), append(names, entry.Name)
	}
	i, err := choose(names, wanted, "file", "--entry")
	if err != nil {
		return nil, err
	}
	const encrypted = 1 // of the zip format's general purpose flags
	switch entry := entries[i]; {
	case entry.Flags&encrypted != 0:
		return nil, faultAt(0, "the archive has a password; unpack it first")
	case entry.UncompressedSize64 > uint64(limit):
		return nil, unpacksTooLarge(limit)
	default:
		return &inflater{limit: limit, open: func() (io.Reader, error) { return entry.Open() }}, nil
	}
}

func isFolderOrHidden(name string) bool {
	return strings.HasSuffix(name, "/") || strings.HasPrefix(path.Base(name), ".")
}

// choose never takes the first of several, because the rows of the others would be lost in silence.
func choose(names []string, wanted, noun, flag string) (int, error) {
	switch {
	case len(names) == 0:
		return 0, faultAt(0, "the file is empty")
	case wanted == "" && len(names) == 1:
		return 0, nil
	case wanted == "":
		return 0, faultAt(0, "there are several %ss: %s; choose one with %s NAME", noun, listed(names), flag)
	}
	if i := findColumn(names, wanted); i >= 0 {
		return i, nil
	}
	return 0, score.Invalid(flag, "there is no %s %q among %s", noun, wanted, listed(names))
}

// inflater decompresses afresh after each rewind, so that a file of any size is read twice in constant memory.
type inflater struct {
	open  func() (io.Reader, error)
	limit int64

	content io.Reader
	given   int64
}

func (f *inflater) Read(p []byte) (n int, err error) {
	if f.content == nil {
		content, err := f.open()
		if err != nil {
			return 0, damaged(err)
		}
		f.content = content
	}
	n, err = f.content.Read(p)
	if f.given += int64(n); f.given > f.limit {
		return 0, unpacksTooLarge(f.limit)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

func (f *inflater) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekStart {
		return 0, errors.New("a compressed file can seek only to its start")
	}
	f.content, f.given = nil, 0
	return 0, nil
}

func damaged(err error) error {
	if _, described := errors.AsType[score.Diagnostic](err); described {
		return err
	}
	return faultAt(0, "the file is damaged or cut short (%v)", err)
}

func unpacksTooLarge(limit int64) error {
	return faultAt(0, "the file unpacks to more than the limit of %d MiB", limit>>20)
}
