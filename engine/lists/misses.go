package lists

import (
	"hash/maphash"
	"sync/atomic"

	"github.com/assay-engine/assay/engine/score"
)

// misses remembers the last searches that found nothing, as nearly all do, because several algorithms screen the same
// people in one evaluation. A search is known by two independent hashes: one chooses its slot, and the other fills it.
type misses [1 << 13]atomic.Uint64

var missSeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

// missOf gives the slot of a search, and what that holds if the search is known to find nothing.
func (l *List) missOf(request score.Request) (slot *atomic.Uint64, mark uint64) {
	if l.misses.Load() == nil { // most versions are never searched
		l.misses.CompareAndSwap(nil, new(misses))
	}
	slots, search := l.misses.Load(), [2]string{request.Subject, string(request.Params)}
	return &slots[maphash.Comparable(missSeeds[0], search)%uint64(len(slots))], maphash.Comparable(missSeeds[1], search) | 1
}
