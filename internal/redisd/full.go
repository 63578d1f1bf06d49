package redisd

import "github.com/assay-engine/assay/internal/disk"

// A server that syncs every write exits when one fails, so on a full disk it would die again at each restart.
// It is then started so that it takes no writes, and serves reads until there is room.

// leastRoom is enough for a server to write for a while. New work is refused long before.
const leastRoom = 1 << 20

// readOnlyArguments refuse every write, for want of a replica. Keys still expire, and the failure to note that
// must not end the server, which is all that the second setting is for.
var readOnlyArguments = []string{"--min-replicas-to-write", "1", "--appendfsync", "everysec"}

func (d *directory) isFull() bool {
	space, err := disk.Of(d.path)
	return err == nil && space.Free < leastRoom
}
