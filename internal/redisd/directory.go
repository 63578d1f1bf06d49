package redisd

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/assay-engine/assay/internal/pause"
)

const (
	// maxSocketPath fits the 104 bytes that macOS allows, and Linux's 108.
	maxSocketPath = 100

	// writerTimeout is ample for a killed server to leave, or for its fork to finish a rewrite.
	writerTimeout = time.Minute
)

// directory is the folder of Redis's files, inside a data directory that this process has locked.
type directory struct {
	path   string
	socket string
	owner  *flock.Flock
}

func openDirectory(dataDir string) (*directory, error) {
	path, err := makePrivate(dataDir)
	if err != nil {
		return nil, fmt.Errorf("cannot use the data directory %s: %w", dataDir, err)
	}
	d := &directory{path: path, socket: socketPath(path), owner: flock.New(filepath.Join(path, "assay.lock"))}
	locked, err := d.owner.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the data directory %s: %w", dataDir, err)
	}
	if !locked {
		return nil, inUseError{dataDir, socketURL(d.socket)}
	}
	return d, nil
}

type inUseError struct{ dataDir, url string }

func (e inUseError) Error() string {
	return fmt.Sprintf("the data directory %s is in use by another Assay; stop that one, choose another --data-dir, "+
		"or share its Redis with --redis %s and its database with --database", e.dataDir, e.url)
}

func socketURL(socket string) string { return (&url.URL{Scheme: "unix", Path: socket}).String() }

// realPath is the one path of Redis's folder that all spellings of a data directory share.
func realPath(dataDir string) (string, error) {
	path, err := filepath.Abs(filepath.Join(dataDir, "redis"))
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// makePrivate creates the folder for Redis's files, and gives its real path.
func makePrivate(dataDir string) (string, error) {
	path := filepath.Join(dataDir, "redis")
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", err
	}
	// A shared folder, such as /tmp or one that holds anything else, is left as it is: the inner one guards the data.
	if entries, _ := os.ReadDir(dataDir); len(entries) == 1 {
		if info, err := os.Stat(dataDir); err == nil && info.Mode()&fs.ModeSticky == 0 {
			_ = os.Chmod(dataDir, 0o700)
		}
	}
	if err := os.Chmod(path, 0o700); err != nil {
		return "", err
	}
	return realPath(dataDir)
}

// socketPath is beside the data if that is short enough. Otherwise it is in /tmp, since TMPDIR may be long or vary.
func socketPath(dir string) string {
	if path := filepath.Join(dir, "redis.sock"); len(path) <= maxSocketPath {
		return path
	}
	digest := sha256.Sum256([]byte(dir))
	return fmt.Sprintf("/tmp/assay-%d-%x/redis.sock", os.Getuid(), digest[:8])
}

func (d *directory) close() error {
	if folder := filepath.Dir(d.socket); folder != d.path {
		_ = os.Remove(d.socket) // only a killed server leaves it
		_ = os.Remove(folder)
	}
	return d.owner.Unlock()
}

// lockForWriter takes a second lock, for the server to inherit. The owner's lock ends with Assay, a moment before
// its server has died; this one lasts as long as any process that could write to the files.
func (d *directory) lockForWriter(ctx context.Context) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(d.path, "redis.lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, writerTimeout)
	defer cancel()
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return file, nil
		}
		if errors.Is(err, syscall.EWOULDBLOCK) {
			err = pause.For(ctx, pollInterval)
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("waiting for an earlier Redis to leave %s: %w", d.path, err), file.Close())
		}
	}
}

// prepare clears up after a crash. The caller holds the writer's lock.
func (d *directory) prepare(log *slog.Logger) error {
	if err := claimFolder(filepath.Dir(d.socket)); err != nil {
		return err
	}
	// Redis never removes a rewrite that was cut short, and that copy of the data would outlive an erasure.
	rewrites, _ := fs.Glob(os.DirFS(d.path), "temp-*.aof") // only a bad pattern fails
	for _, name := range rewrites {
		if err := os.Remove(filepath.Join(d.path, name)); err != nil {
			return err
		}
	}
	return dropTornWrite(filepath.Join(d.path, "appendonlydir"), log)
}

// claimFolder makes the socket's folder. Its name can be guessed, so one that is already there must be ours alone.
func claimFolder(path string) error {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() || info.Mode().Perm() != 0o700 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return fmt.Errorf("%s must be a folder that belongs to this user, with mode 0700", path)
	}
	return nil
}
