package lists

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/assay-engine/assay/engine/names"
	"github.com/assay-engine/assay/engine/score"
)

// Update tells which questions one version of a list answers otherwise than another. It is safe for concurrent use.
//
// Nearly every question has found nothing, and can find something now only among the entries that were added or
// changed. So it is put to a small list of those, and the work is in proportion to the change.
type Update struct{ before, after, fresh *List }

// NewUpdate compares two versions. Before is nil if there was none.
func NewUpdate(before, after *List) *Update {
	u := &Update{before: before, after: after, fresh: after}
	if before == nil {
		return u
	}
	differences := Compare(before, after)
	if len(differences) < after.Len()/2 { // or a second index would cost more than it saves
		u.fresh = Collect(func(yield func(Entry) bool) {
			for _, d := range differences {
				if !d.Removed() && !yield(d.after.entry()) {
					return
				}
			}
		})
		for _, layer := range u.fresh.layers {
			layer.index().RememberWords()
		}
	}
	return u
}

// Alters reports whether the two versions may answer a recorded question differently. It is exact but for a page
// of a search with cleared hits: those take up no room on it, so only asking again with the clearings can tell.
func (u *Update) Alters(call *score.Call) bool {
	if u.before == nil {
		return true
	}
	if string(call.Answer) == "[]" && call.Cleared == nil && !u.mayFind(call.Request) {
		return false
	}
	was, _ := u.before.Answer(call.Request) // a question that is at fault has no answer in either
	is, _ := u.after.Answer(call.Request)
	isPage := bytes.Contains(is, []byte(`"truncated":true`)) || bytes.Contains(call.Params, []byte("offset"))
	return !bytes.Equal(was, is) || call.Cleared != nil && isPage
}

// mayFind is false only if no fresh entry is among a question's matches, on any page of them.
func (u *Update) mayFind(request score.Request) bool {
	if request.Kind == score.Lookup {
		return len(u.fresh.Lookup(request.Subject)) > 0
	}
	// Nearly every name is ruled out before its options are read.
	mayMatch := func(l layer) bool { return l.index().MayMatch(request.Subject) }
	if !bytes.Contains(request.Params, []byte("threshold")) && !slices.ContainsFunc(u.fresh.layers, mayMatch) {
		return false
	}
	query, err := parseOptions(request.Params)
	// Below the usual threshold, what an index finds depends a little on what else it holds.
	if err != nil || cmp.Or(query.Threshold, names.Match) < names.Match {
		return true
	}
	query.Name = request.Subject
	for _, layer := range u.fresh.layers {
		if len(layer.search(query, nil)) > 0 {
			return true
		}
	}
	return false
}
