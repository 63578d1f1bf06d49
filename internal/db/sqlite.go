package db

import (
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// Another process, such as a backup, may be writing. That takes moments, so a long wait means that it is stuck.
const sqliteBusy = "_pragma=busy_timeout(30000)"

var sqliteWriter = strings.Join([]string{
	sqliteBusy,
	"_pragma=page_size(8192)", // records fill smaller pages badly, and larger ones make each changed index entry dear
	"_journal_mode=WAL",
	"_pragma=synchronous(FULL)",             // Redis drops what has been committed
	"_pragma=fullfsync(1)",                  // without which macOS leaves it in the drive's cache
	"_pragma=secure_delete(1)",              // what is deleted must not stay in free pages
	"_pragma=temp_store(MEMORY)",            // nor in temporary files
	"_pragma=cache_size(-32768)",            // KiB
	"_pragma=wal_autocheckpoint(8192)",      // pages; an index page that many batches change is then copied once
	"_pragma=journal_size_limit(134217728)", // bytes to which the log shrinks after a long reader has let it grow
	"_txlock=immediate",
}, "&")

const sqliteReader = sqliteBusy + "&_pragma=query_only(1)&_pragma=temp_store(MEMORY)"

func (d *DB) connectSQLite(path string) error {
	if path == "" {
		return errors.New("sqlite: must be followed by the path of a file")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if err := createPrivate(path); err != nil {
		return err
	}
	d.dialect = sqliteDialect
	d.path = path
	address := (&url.URL{Scheme: "file", Path: path}).String() + "?"
	if d.writers, err = sql.Open("sqlite", address+sqliteWriter); err != nil {
		return err
	}
	d.writers.SetMaxOpenConns(1)
	if d.readers, err = sql.Open("sqlite", address+sqliteReader); err != nil {
		return err
	}
	size := max(8, 2*runtime.GOMAXPROCS(0))
	d.readers.SetMaxOpenConns(size)
	d.readers.SetMaxIdleConns(size)
	return nil
}

// createPrivate makes a new database its owner's alone. SQLite gives its log the same mode.
// It never opens one that exists: closing a file drops all of this process's locks on it.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// sqliteOutage gives the refusal for an error that may pass by itself, or nil.
func sqliteOutage(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return nil
	}
	const primaryCode = 0xff
	switch failure.Code() & primaryCode {
	case codes.SQLITE_FULL:
		return errDiskFull
	case codes.SQLITE_BUSY, codes.SQLITE_IOERR, codes.SQLITE_CANTOPEN, codes.SQLITE_READONLY, codes.SQLITE_NOMEM:
		return ErrUnreachable
	}
	return nil
}
