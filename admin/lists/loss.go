package lists

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"time"
	"unicode"

	watchlist "github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
)

// lossWindow is how long small losses add up, unless someone confirms one meanwhile.
const lossWindow = 30 * 24 * time.Hour

// lossOf says what a version would lose in place of the live one, or gives "" if that is too little to hold it back.
//
// A publisher delists and adds parties all the time. So against the live version every name that is gone counts,
// and against earlier ones only a list that has shrunk, or has been mostly replaced.
func (l *Lists) lossOf(ctx context.Context, next *ListVersion, live int) (string, error) {
	if live == 0 {
		return "", nil
	}
	current, err := l.Version(ctx, next.Name, live)
	if err != nil {
		return "", err
	}
	const tenth, half = 10, 2
	if reason, err := l.gone(ctx, current, next, tenth); err != nil || reason != "" {
		return reason, err
	}
	recent, err := recentlyLive(ctx, l.queue.DB, next.Name)
	if err != nil || len(recent) == 0 {
		return "", err
	}
	for i := range recent {
		earlier := &recent[i]
		shrunk := loss{earlier.Entries - next.Entries, earlier.distinctNames() - next.distinctNames()}
		if reason := shrunk.over(earlier, tenth); reason != "" {
			return reason, nil
		}
	}
	if oldest := &recent[0]; oldest.Version != live {
		return l.gone(ctx, oldest, next, half)
	}
	return "", nil
}

// recentlyLive gives the versions that were live within the window, oldest first, from the last confirmed one on.
func recentlyLive(ctx context.Context, q db.Querier, name string) ([]ListVersion, error) {
	return db.All[ListVersion](ctx, q, `
		SELECT * FROM list_versions WHERE name = $1 AND (replaced_at IS NULL OR replaced_at > $2)
			AND live_at >= (SELECT coalesce(max(confirmed_at), 0) FROM list_versions WHERE name = $1)
		ORDER BY live_at, version`, name, score.Now().Add(-lossWindow))
}

// gone words a loss of more than one part in so many.
func (l *Lists) gone(ctx context.Context, from, to *ListVersion, parts int) (string, error) {
	before, err := l.queue.Catalog.ListOnce(ctx, from.Name, from.Version)
	if err != nil {
		return "", err
	}
	after, err := l.queue.Catalog.List(ctx, to.Name, to.Version)
	if err != nil {
		return "", err
	}
	lost := lossIn(watchlist.Compare(before, after.List))
	lost.entries = max(lost.entries, from.Entries-to.Entries)
	if reason := lost.over(from, parts); reason != "" {
		return reason, nil
	}
	// A file without its column of numbers keeps every name, and would yet clear whoever is known by a number.
	const enough = 10
	if from.Identifiers >= enough && 2*to.Identifiers < from.Identifiers {
		return lossText(from.Identifiers-to.Identifiers, from.Identifiers, "identifiers", from), nil
	}
	return "", nil
}

type loss struct{ entries, names int }

func (l loss) over(from *ListVersion, parts int) string {
	switch {
	case l.entries*parts > from.Entries:
		return lossText(l.entries, from.Entries, "entries", from)
	case l.names*parts > from.distinctNames():
		return lossText(l.names, from.distinctNames(), "names", from)
	}
	return ""
}

func lossText(lost, of int, what string, from *ListVersion) string {
	return fmt.Sprintf("it loses %d of the %d %s of version %d", lost, of, what, from.Version)
}

// lossIn goes by names and not by ids, which a file may number anew, or give to other parties.
// An entry is lost if nothing now goes by any of its names, or with no name, by any of its identifiers.
func lossIn(differences []watchlist.Difference) (lost loss) {
	arrived := map[uint64]int32{}
	for _, difference := range differences {
		if entry := difference.After(); entry != nil {
			for _, text := range slices.Concat(entry.Names(), entry.Identifiers) {
				arrived[wordsOf(text)]++
			}
		}
	}
	for _, difference := range differences {
		entry := difference.Before()
		if entry == nil {
			continue
		}
		texts, named := entry.Names(), true
		if len(texts) == 0 {
			texts, named = entry.Identifiers, false
		}
		missing := 0
		for _, text := range texts {
			if key := wordsOf(text); arrived[key] > 0 {
				arrived[key]--
			} else {
				missing++
			}
		}
		if named {
			lost.names += missing
		}
		if missing == len(texts) {
			lost.entries++
		}
	}
	return lost
}

var seed = maphash.MakeSeed()

// wordsOf is the same for "SMITH, John" and "John Smith", as one publisher's two formats may have them.
func wordsOf(text string) (sum uint64) {
	between := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }
	for word := range strings.FieldsFuncSeq(strings.ToUpper(text), between) {
		sum += maphash.String(seed, word)
	}
	return sum
}
