package redisd

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

var (
	// The manifest lists the file that is being appended to last.
	lastIncrement = regexp.MustCompile(`file (\S+) seq \d+ type i.*\n*$`)

	errDamaged = errors.New("not a command")
)

// dropTornWrite cuts the append-only file back to its last whole command or transaction.
// What follows was never acknowledged.
//
// Redis's own recovery is not enough. If the tear is inside a command of a transaction, Redis 7.0 cuts that command but
// leaves MULTI open, and on the next start discards every write made since. It also refuses the zeros of a power cut.
func dropTornWrite(folder string, log *slog.Logger) error {
	manifest, err := os.ReadFile(filepath.Join(folder, "appendonly.aof.manifest"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	match := lastIncrement.FindSubmatch(manifest)
	if match == nil {
		return nil
	}
	file, err := os.OpenFile(filepath.Join(folder, string(match[1])), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	written, err := endBeforeZeros(file, size)
	if err != nil {
		return err
	}
	whole, err := endOfWholeWrites(io.NewSectionReader(file, 0, written))
	switch {
	case errors.Is(err, errDamaged):
		return nil // cutting here could drop acknowledged writes; Redis refuses the file and says what to do
	case err != nil || whole == size:
		return err
	}
	log.Warn("dropping a torn last write, which was never acknowledged", "file", file.Name(), "bytes", size-whole)
	return errors.Join(file.Truncate(whole), file.Sync())
}

// endBeforeZeros skips back over the zeros left where a file had grown but its last write had not landed.
func endBeforeZeros(file io.ReaderAt, end int64) (int64, error) {
	buffer := make([]byte, 4096)
	for end > 0 {
		block := buffer[:min(end, int64(len(buffer)))]
		end -= int64(len(block))
		if _, err := file.ReadAt(block, end); err != nil {
			return 0, err
		}
		if kept := len(bytes.TrimRight(block, "\x00")); kept > 0 {
			return end + int64(kept), nil
		}
	}
	return 0, nil
}

func endOfWholeWrites(file io.Reader) (end int64, err error) {
	commands := commandReader{input: bufio.NewReaderSize(file, 64<<10)}
	for inTransaction := false; ; {
		name, err := commands.next()
		if errors.Is(err, io.EOF) {
			return end, nil
		}
		if err != nil {
			return 0, err
		}
		if bytes.EqualFold(name, []byte("MULTI")) {
			inTransaction = true
		} else if !inTransaction || bytes.EqualFold(name, []byte("EXEC")) {
			inTransaction, end = false, commands.offset
		}
	}
}

// commandReader walks commands written as "*count", then "$length" and the bytes of each word, all on lines of their own.
type commandReader struct {
	input  *bufio.Reader
	offset int64
	name   [len("MULTI.")]byte
}

// next skips a command, and gives enough of its name to tell MULTI and EXEC from the rest.
func (r *commandReader) next() (name []byte, err error) {
	words, err := r.number('*')
	if err != nil {
		return nil, err
	}
	for word := range words {
		length, err := r.number('$')
		if err != nil {
			return nil, err
		}
		if word == 0 {
			start, _ := r.input.Peek(min(length, len(r.name))) // Discard reports a short one
			name = append(r.name[:0], start...)
		}
		skipped, err := r.input.Discard(length + len("\r\n"))
		r.offset += int64(skipped)
		if err != nil {
			return nil, err
		}
	}
	return name, nil
}

func (r *commandReader) number(mark byte) (int, error) {
	line, err := r.input.ReadSlice('\n')
	r.offset += int64(len(line))
	if errors.Is(err, bufio.ErrBufferFull) {
		return 0, errDamaged
	}
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseUint(string(bytes.TrimSpace(line[1:])), 10, 30)
	if err != nil || line[0] != mark {
		return 0, errDamaged
	}
	return int(n), nil
}
