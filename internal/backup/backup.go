// Package backup is the file that holds a copy of the store: [Write] makes one, and [Open] checks and reads one.
//
// The file is a line that names its formats, then the store's chunks as a gob stream compressed with zstd,
// then the SHA-256 of all that came before.
package backup

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"github.com/assay-engine/assay/internal/store"
)

// format numbers the file's layout and the meaning of its chunks.
const format = 1

const heading = "assay backup %d, store format %d\n"

// Write copies a store to a file that only its owner can read, and that has its name only once it is whole.
func Write(ctx context.Context, from *store.Store, path string) (store.Contents, error) {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return store.Contents{}, fmt.Errorf("%s is not a plain file, and a backup would replace it", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return store.Contents{}, err
	}
	defer func() { _ = os.Remove(file.Name()) }() // it is gone if all went well
	contents, err := encode(ctx, from, file)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return contents, err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return contents, err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return contents, err
	}
	return contents, errors.Join(folder.Sync(), folder.Close())
}

func encode(ctx context.Context, from *store.Store, file io.Writer) (contents store.Contents, err error) {
	sum := sha256.New()
	summed := io.MultiWriter(file, sum)
	if _, err := fmt.Fprintf(summed, heading, format, store.Format); err != nil {
		return contents, err
	}
	compressor, err := zstd.NewWriter(summed)
	if err != nil {
		return contents, err
	}
	chunks := gob.NewEncoder(compressor)
	contents, err = from.Export(ctx, func(chunk store.Chunk) error { return chunks.Encode(chunk) })
	if err := errors.Join(err, compressor.Close()); err != nil {
		return contents, err
	}
	_, err = file.Write(sum.Sum(nil))
	return contents, err
}

// File is a backup that has been found whole.
type File struct {
	StoreFormat int

	file *os.File
	body *io.SectionReader
}

// Open reads all of a backup, and refuses one that is cut short, altered, or too new.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if err := f.verify(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return f, nil
}

func (f *File) verify() error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	line, _ := bufio.NewReader(f.file).ReadSlice('\n') // a failure leaves no heading
	var fileFormat int
	if _, err := fmt.Sscanf(string(line), heading, &fileFormat, &f.StoreFormat); err != nil {
		return errors.New("this is not a backup of Assay")
	}
	if fileFormat > format || f.StoreFormat > store.Format {
		return errors.New("a newer Assay made this backup: upgrade to restore it")
	}
	end := info.Size() - sha256.Size
	sum, stored := sha256.New(), make([]byte, sha256.Size)
	if _, err := io.Copy(sum, io.NewSectionReader(f.file, 0, end)); err != nil {
		return err
	}
	if _, err := f.file.ReadAt(stored, end); err != nil || !bytes.Equal(stored, sum.Sum(nil)) {
		return errors.New("the backup is cut short or altered: its checksum does not match")
	}
	f.body = io.NewSectionReader(f.file, int64(len(line)), end-int64(len(line)))
	return nil
}

// Chunks yields what the backup holds, once.
func (f *File) Chunks(yield func(store.Chunk, error) bool) {
	decompressor, err := zstd.NewReader(f.body)
	if err != nil {
		yield(store.Chunk{}, err)
		return
	}
	defer decompressor.Close()
	for chunks := gob.NewDecoder(decompressor); ; {
		var chunk store.Chunk
		if err := chunks.Decode(&chunk); errors.Is(err, io.EOF) || !yield(chunk, err) || err != nil {
			return
		}
	}
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }
