package leaderboards

import (
	"strings"

	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/record"
)

// entry is what a board stores for a company: its name, for the sake of ties, a zero byte, and the precedence of the
// evaluation that stands for it. All else is read from that evaluation.
//
// A company whose evaluation does not match has an entry with no name and no rank. It stays behind, so that an older
// evaluation that finishes late does not bring the company back.
type entry string

const (
	idSize = len(record.ID{})

	// tieBytes is how much of a name decides a tie.
	tieBytes = 256

	// standIn ends the entry of an evaluation that cannot be a company's best: it is incomplete, or does not match.
	// Only boards that keep the best write it.
	standIn = "?"
)

// aboveZero keeps the order of names and frees the zero byte, so that a name sorts before those that it begins.
var aboveZero = strings.NewReplacer("\x00", "\x01\x01", "\x01", "\x01\x02")

func (e entry) afterName() string { return string(e[strings.IndexByte(string(e), 0)+1:]) }

func (e entry) isStandIn() bool { return len(e.afterName())%idSize != 0 }

func (e entry) precedence() string {
	rest := e.afterName()
	return rest[:len(rest)-len(rest)%idSize]
}

// evaluation is the last part of the precedence.
func (e entry) evaluation() (id record.ID) {
	precedence := e.precedence()
	copy(id[:], precedence[len(precedence)-idSize:])
	return id
}

// fieldOf is as much of a company's reference as fits the allocator's size class of 16 bytes.
func fieldOf(company record.CompanyRef) string { return string(company[2:]) }

// candidate is an evaluation that may stand for its company.
type candidate struct {
	entry  entry
	ranked bool
	score  float64 // signed
}

func (d *Definition) candidateOf(rec record.Record, verdict filter.Verdict) candidate {
	var name, end string
	if verdict.Matches {
		name = aboveZero.Replace(verdict.Subject.Name[:min(len(verdict.Subject.Name), tieBytes)])
	}
	if d.Keep == KeepBest && (!verdict.Matches || !verdict.Complete) {
		end = standIn
	}
	return candidate{entry(name + "\x00" + string(rec.Precedence()) + end), verdict.Matches, d.signed(verdict.Score)}
}

// signed turns a score into the stored one and back. Every board is read from its highest stored score down,
// which puts ties in reverse order of name either way.
func (d *Definition) signed(score float64) float64 {
	if d.Order == Ascending {
		return 0 - score // never -0
	}
	return score + 0
}

// displaces is a total order, so the outcome is the same in whatever order evaluations are offered, and however often.
// An outage leaves points out of a score, so an incomplete evaluation is never a company's best: it stands in only
// while it is current, and the company has no complete one that matches.
func (d *Definition) displaces(offered, held candidate) bool {
	switch {
	case held.entry == "":
		return true
	case d.Keep == KeepLatest:
	case offered.entry.isStandIn() != held.entry.isStandIn():
		return held.entry.isStandIn()
	case !held.entry.isStandIn() && offered.score != held.score:
		return offered.score > held.score
	}
	return offered.entry.precedence() > held.entry.precedence()
}
