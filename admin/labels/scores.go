package labels

import (
	"maps"
	"math"
	"slices"
)

// ScoreQuality is how well the trust score tells good companies from bad. Its measures are null without both kinds.
type ScoreQuality struct {
	// AUC is the chance that a good company scores above a bad one. A tie counts as half.
	AUC *float64 `json:"auc"`
	// KS is the widest gap, at any cut-off, between the shares of the bad and of the good that fall below it.
	KS       *float64 `json:"ks"`
	KSCutOff *float64 `json:"ks_cut_off"` // the lowest at which the gap is that wide

	Distribution []Band   `json:"distribution"` // lowest first
	CutOffs      []CutOff `json:"cut_offs"`     // lowest first
}

// Band counts the companies whose scores lie from one value to another, both included.
type Band struct {
	From float64 `json:"from"`
	To   float64 `json:"to"`
	Bad  int     `json:"bad"`
	Good int     `json:"good"`
}

// CutOff is what would come of approving every company with at least some score.
type CutOff struct {
	Score    float64 `json:"score"`
	Approved int     `json:"approved"`
	Losses   int     `json:"losses"` // the bad among them
}

// These bound the report. AUC and KS always go by every score.
const (
	maxBands   = 24
	maxCutOffs = 40
)

// measure takes a band for each score.
func measure(byScore map[float64]*Band) (quality ScoreQuality) {
	var bands []Band
	bad, good := 0, 0
	for _, value := range slices.Sorted(maps.Keys(byScore)) {
		bands = append(bands, *byScore[value])
		bad, good = bad+byScore[value].Bad, good+byScore[value].Good
	}
	// Both sums are of whole numbers, so that no rounding decides between two cut-offs.
	var badBelow, goodBelow, halfWins, widest, widestAt int
	cutOffs := make([]CutOff, len(bands))
	for i, band := range bands {
		cutOffs[i] = CutOff{Score: band.From, Approved: bad + good - badBelow - goodBelow, Losses: bad - badBelow}
		if gap := badBelow*good - goodBelow*bad; max(gap, -gap) > widest {
			widest, widestAt = max(gap, -gap), i
		}
		halfWins += band.Good * (2*badBelow + band.Bad)
		badBelow, goodBelow = badBelow+band.Bad, goodBelow+band.Good
	}
	if pairs := float64(bad * good); pairs > 0 {
		quality.AUC, quality.KS = new(float64(halfWins)/2/pairs), new(float64(widest)/pairs)
		quality.KSCutOff = &bands[widestAt].From
	}
	quality.Distribution, quality.CutOffs = widen(bands), thin(cutOffs, widestAt)
	return quality
}

// widen joins too many bands into those of equal width. Each still names the lowest and highest score that is in it.
func widen(bands []Band) (wide []Band) {
	if len(bands) <= maxBands {
		return bands
	}
	low, high := bands[0].From, bands[len(bands)-1].From
	place := func(value float64) float64 { return min(math.Floor((value-low)/(high-low)*maxBands), maxBands-1) }
	for _, band := range bands {
		if len(wide) == 0 || place(band.From) != place(wide[len(wide)-1].From) {
			wide = append(wide, Band{From: band.From})
		}
		last := &wide[len(wide)-1]
		last.To, last.Bad, last.Good = band.To, last.Bad+band.Bad, last.Good+band.Good
	}
	return wide
}

// thin keeps, of too many cut-offs, those that are evenly spaced in approvals, and the one at an index.
func thin(cutOffs []CutOff, wanted int) (kept []CutOff) {
	if len(cutOffs) <= maxCutOffs {
		return cutOffs
	}
	step := func(at int) int { return (cutOffs[at].Approved*maxCutOffs - 1) / cutOffs[0].Approved }
	for i, cutOff := range cutOffs {
		if i == 0 || i == wanted || step(i) != step(i-1) {
			kept = append(kept, cutOff)
		}
	}
	return kept
}
