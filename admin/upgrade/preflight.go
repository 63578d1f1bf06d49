package upgrade

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/store"
)

// preflight changes nothing, so whatever it finds can be mended with the earlier release.
func (u *upgrade) preflight(ctx context.Context) error {
	if err := u.awaitSilence(ctx); err != nil {
		return err
	}
	faults, err := u.countryFaults(ctx)
	if err != nil || faults == nil {
		return err
	}
	return fmt.Errorf("the upgrade has not begun, because countries become ISO codes, and these would stop matching. "+
		"With the earlier release, have each compare with the code as well, and then try again:\n  %s",
		strings.Join(faults, "\n  "))
}

// awaitSilence tells a process that is alive, and so renews its heartbeat, from one that was killed a moment ago.
func (u *upgrade) awaitSilence(ctx context.Context) error {
	const heartbeats = "assay:{statistics}:heartbeats" // each process, by when it is taken for dead
	first := map[string]float64{}
	for round := 0; ; round++ {
		now, err := u.old.redis.Time(ctx).Result()
		if err != nil {
			return err
		}
		alive, err := u.old.redis.ZRangeByScoreWithScores(ctx, heartbeats, &redis.ZRangeBy{
			Min: "(" + strconv.FormatInt(now.UnixMilli(), 10), Max: "+inf",
		}).Result()
		if err != nil || len(alive) == 0 {
			return err
		}
		for _, process := range alive {
			id, _ := process.Member.(string)
			if round > 0 && process.Score != first[id] {
				return u.stillRunning(ctx, id)
			}
			first[id] = process.Score
		}
		if round == 0 {
			u.report("waiting up to 15 seconds to see that the earlier release's processes have stopped")
		}
		if err := pause.For(ctx, 200*time.Millisecond); err != nil {
			return err
		}
	}
}

func (u *upgrade) stillRunning(ctx context.Context, id string) error {
	var process store.Process
	_ = json.Unmarshal([]byte(u.old.redis.HGet(ctx, "assay:{statistics}:processes", id).Val()),
		&process) // only to name it
	return fmt.Errorf(
		"the upgrade has not begun, because a process of the earlier release is running (%d on %s): stop them all",
		process.PID, process.Host)
}

// countryFaults names each place where a live rule compares a country with another spelling, and not with its code.
func (u *upgrade) countryFaults(ctx context.Context) (faults []string, err error) {
	note := func(place string, err error) {
		if err == nil {
			return
		}
		for _, fault := range score.DiagnosticsOf(err) {
			faults = append(faults, place+": "+fault.Error())
		}
	}
	live, err := u.old.liveVersions(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(live)) {
		version, err := get[struct {
			Source string `json:"source"`
		}](ctx, u.old, "version", rowID(name, live[name]))
		if err != nil {
			return nil, err
		}
		algorithm, err := engine.Compile(version.Source, live[name])
		if err == nil {
			err = algorithm.CheckCountries()
		}
		note(fmt.Sprintf("version %d of the algorithm %s", live[name], name), err)
	}
	type expressions struct {
		Where  string `json:"where"`
		RankBy string `json:"rank_by"`
	}
	for _, table := range []string{"leaderboard", "webhook"} {
		err := each(ctx, u.old, table, func(name string, row *expressions) error {
			note("the "+table+" "+name, filter.CheckCountries(row.Where, row.RankBy))
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return faults, nil
}

func (o old) liveVersions(ctx context.Context) (map[string]int, error) {
	ids, err := o.redis.HKeys(ctx, controlKey("table:release")).Result()
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	release, err := get[catalog.Release](ctx, o, "release", slices.Max(ids))
	if err != nil {
		return nil, err
	}
	return release.Algorithms, nil
}
