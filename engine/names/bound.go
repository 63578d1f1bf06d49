package names

// mayMatch reports whether a record could score [Match] by its words if each that has a partner were paired in full.
// Some words of each name may be known to have one.
func (s *search) mayMatch(r uint32, found, foundListed wordSet) bool {
	flags := s.flagsAt(r)
	telling, tellingListed := found, foundListed // in a pair with a needed word
	isClose := found != 0 || s.hasInitials
	for i, term := range s.words.at(r) {
		words := s.pairsOf(term)
		if words&closely != 0 {
			words &^= closely
			isClose = isClose || flags[i].class() != legalForm || words&^s.legalForms != 0
		}
		if words == 0 {
			continue
		}
		found, foundListed = found|words, foundListed|1<<i
		if flags[i].class() <= common || words&s.sought.needed != 0 {
			telling, tellingListed = telling|words, tellingListed|1<<i
		}
	}
	if !isClose {
		return false
	}
	a, b := boundOf(s.soughtFlags, found), boundOf(flags, foundListed)
	switch {
	case a.lacksPartner == b.lacksPartner:
		return !a.lacksPartner
	case min(telling.count(), tellingListed.count()) >= 2 && !a.lacksCommon && !b.lacksCommon:
		return true // people drop names
	default:
		return (a.paired+b.paired)*whole >= Match*whole*(a.paired+b.paired+a.unpaired+b.unpaired)
	}
}

// bound is the best that the words of a name can fare.
type bound struct {
	paired, unpaired          int // weights
	lacksPartner, lacksCommon bool
}

func boundOf(words []flags, found wordSet) (b bound) {
	for i, f := range words {
		weight := weightOf(f.class(), f&isLetter != 0)
		if found.has(i) {
			b.paired += weight
			continue
		}
		if marks(f)&bracketed != 0 {
			weight /= 2
		}
		b.unpaired += weight
		b.lacksPartner, b.lacksCommon = b.lacksPartner || f.class() <= common, b.lacksCommon || f.class() == common
	}
	return b
}
