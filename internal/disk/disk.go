// Package disk tells whether the disk under a folder has room for new work.
package disk

import "syscall"

// greatestReserve covers the largest request, SQLite's log between two checkpoints, and a rewrite of Redis's file.
const greatestReserve = 256 << 20

// Space is in bytes.
type Space struct {
	Free int64

	// Reserve is kept for accepted work to finish in. On a small disk it is a quarter of the whole.
	Reserve int64
}

// Of measures the disk that holds a folder.
func Of(dir string) (Space, error) {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(dir, &disk); err != nil {
		return Space{}, err
	}
	block := int64(disk.Bsize) //nolint:unconvert // macOS has another type
	return Space{Free: int64(disk.Bavail) * block, Reserve: min(greatestReserve, int64(disk.Blocks)*block/4)}, nil
}

// Spare is what new work may take. Below zero, none is accepted.
func (s Space) Spare() int64 { return s.Free - s.Reserve }
