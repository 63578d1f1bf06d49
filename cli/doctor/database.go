package doctor

import (
	"context"
	"path/filepath"
	"time"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/store"
)

const mebibyte = 1 << 20

// database reports whether it is this deployment's, and so worth reading further.
func (f *findings) database(ctx context.Context, s *store.Store, d *db.DB) bool {
	condition, err := d.Condition(ctx)
	switch {
	case err != nil:
		f.add(Fault, "the database cannot be examined: %v", err)
		return false
	case d.IsPostgres():
		f.postgres(condition)
		f.standby(condition.Replication)
	default:
		f.sqlite(d.Path(), condition)
	}
	if err := history.CheckPair(ctx, s, d); err != nil {
		f.add(Fault, "%v", err)
		return false
	}
	f.add(OK, "Redis and the database belong together")
	return true
}

func (f *findings) sqlite(path string, condition db.Condition) {
	f.add(OK, "SQLite %s: %d MiB in %s", condition.Version, condition.Bytes/mebibyte, path)
	f.disk("the database's", filepath.Dir(path), condition.Bytes)
}

func (f *findings) postgres(condition db.Condition) {
	f.add(OK, "PostgreSQL %s: %d MiB", condition.Version, condition.Bytes/mebibyte)
	for _, need := range []struct {
		name, value string
		level       Level
		otherwise   string
	}{
		{"fsync", "on", Fault, "a power cut would lose decisions that Redis has dropped"},
		{"full_page_writes", "on", Warning, "a power cut could damage the database, unless its storage tears no page"},
		{"autovacuum", "on", Warning, "queries will slow down, and erased data will stay in the database's files"},
		{"server_encoding", "UTF8", Warning, "names in some scripts may be refused"},
	} {
		if value := condition.Settings[need.name]; value != need.value {
			f.add(need.level, "%s: set PostgreSQL's %s to %s (it is %q)", need.otherwise, need.name, need.value, value)
		}
	}
}

func (f *findings) standby(replication db.Replication) {
	switch refusal := replication.Refusal(); {
	case refusal != nil:
		f.add(Fault, "new work is refused, because %v", refusal)
	case replication.Reached == 0:
		f.add(OK, "the database has no standby that is up to date, so the loss of its disk calls for a backup")
	case replication.Synchronous:
		f.add(OK, "a synchronous standby has all that the database has")
	default:
		f.add(OK, "an asynchronous standby has all that the database has")
	}
}

func (f *findings) filer(ctx context.Context, s *store.Store) error {
	const remedy = "the log of any process says why, or none is running"
	unfiled, err := s.FilingBacklog(ctx)
	switch age := unfiled.Age.Round(time.Second); {
	case err != nil:
		return err
	case age > time.Minute:
		f.add(Fault, "the filer is stuck: %d unfiled, the oldest for %v; %s", unfiled.Count, age, remedy)
	case age > 10*time.Second:
		f.add(Warning, "the filer is behind: %d unfiled, the oldest for %v; %s", unfiled.Count, age, remedy)
	default:
		f.add(OK, "the filer keeps up: %d unfiled", unfiled.Count)
	}
	return nil
}
