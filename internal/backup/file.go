package backup

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"github.com/assay-engine/assay/internal/db"
)

// Format numbers the file's layout and the meaning of its parts. Format 1 is read by the upgrade.
const Format = 2

// header gives that, and then the version of the database's schema or, in format 1, of Redis's keys.
const header = "assay backup %d, store format %d\n"

// create writes a file that only its owner can read, and that has its name only once it is whole.
func create(path string, write func(*gob.Encoder) error) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file, and a backup would replace it", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // it is gone if all went well
	if err := errors.Join(encode(file, write), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func encode(file io.Writer, write func(*gob.Encoder) error) error {
	sum := sha256.New()
	summed := io.MultiWriter(file, sum)
	if _, err := fmt.Fprintf(summed, header, Format, db.SchemaVersion); err != nil {
		return err
	}
	compressor, err := zstd.NewWriter(summed)
	if err != nil {
		return err
	}
	if err := errors.Join(write(gob.NewEncoder(compressor)), compressor.Close()); err != nil {
		return err
	}
	_, err = file.Write(sum.Sum(nil))
	return err
}

// File is a backup that has been found whole.
type File struct {
	Format int
	schema int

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
	line, _ := bufio.NewReader(f.file).ReadSlice('\n') // a failure leaves no header
	if _, err := fmt.Sscanf(string(line), header, &f.Format, &f.schema); err != nil {
		return errors.New("this is not a backup of Assay")
	}
	if f.Format > Format || f.schema > db.SchemaVersion {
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

// Each gives visit the parts of a backup in turn, once. T is what the file's format holds.
func Each[T any](f *File, visit func(T) error) error {
	decompressor, err := zstd.NewReader(f.body)
	if err != nil {
		return err
	}
	defer decompressor.Close()
	for parts := gob.NewDecoder(decompressor); ; {
		var part T
		if err := parts.Decode(&part); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(part); err != nil {
			return err
		}
	}
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }
