package names

import "unicode/utf8"

// key is a hash of something that similar names share. It is FNV-1a, so an index is the same in every process.
type key uint32

// Each sort of key starts from its own value.
const (
	meaningKey key = 2166136261 + iota<<8
	textKey
	skeletonKey
	spellingKey
)

func (k key) with(r rune) key { return (k ^ key(r)) * 16777619 }

func (k key) withAll(runes []rune) key {
	for _, r := range runes {
		k = k.with(r)
	}
	return k
}

// anchors are the words by which a name is filed: the distinctive ones, or else all that mean something.
func (n *name) anchors() (set wordSet) {
	for _, weakest := range [...]class{numeral, structure} {
		for i := range n.words {
			if w := &n.words[i]; w.class <= weakest && (len(w.text) > 1 || w.class == numeral) && !(w.dotted && w.class == distinctive && i+1 < len(n.words)) {
				set |= 1 << i
			}
		}
		if set != 0 {
			return set
		}
	}
	return 1<<len(n.words) - 1
}

// wordKeys gives the keys of each anchor and of each run of words that may be written as one, with the words behind each.
func (n *name) wordKeys(yield func(key, wordSet)) {
	anchors := n.anchors()
	var space [64]rune
	for i := range n.words {
		w := &n.words[i]
		if anchors.has(i) {
			w.keys(func(k key) { yield(k, 1<<i) })
		}
		skeleton := appendSkeleton(space[:0], w.sound)
		for j := i + 1; j < min(i+maxJoined, len(n.words)); j++ {
			skeleton = appendSkeleton(skeleton, n.words[j].sound)
			if span := wordSet(1<<(j+1) - 1<<i); span&anchors != 0 {
				yield(skeletonKey.withAll(skeleton), span)
			}
		}
	}
}

// keys are shared by words with one meaning, with the same consonants, or a typo apart.
func (w *word) keys(yield func(key)) {
	if w.meaning != "" {
		yield(meaningKey.withAll([]rune(w.meaning)))
	}
	if w.isDigits() {
		return
	}
	var space [64]rune
	skeleton := appendSkeleton(space[:0], w.sound)
	withOmissions(skeletonKey, skeleton, len(skeleton) >= 5, yield)
	withOmissions(textKey, []rune(w.text), w.length >= 4, yield)
}

// withOmissions gives the key of some letters and, if asked, the keys of the same less each one.
func withOmissions(start key, letters []rune, omit bool, yield func(key)) {
	yield(start.withAll(letters))
	for i := 0; omit && i < len(letters); i++ {
		yield(start.withAll(letters[:i]).withAll(letters[i+1:]))
	}
}

// appendSkeleton adds the families of a sound's firm letters, which faint edits leave as they are.
func appendSkeleton(skeleton []rune, sound string) []rune {
	for _, r := range sound {
		if family := familyOf(r); !isFaint(r) && (len(skeleton) == 0 || skeleton[len(skeleton)-1] != family) {
			skeleton = append(skeleton, family)
		}
	}
	return skeleton
}

// spellingKeys gives a key for each third of a name that one slip may have hit, made of the letters outside that third.
// A name is filed with no slack, and sought with a slack of one letter in its length.
func (n *name) spellingKeys(slack int, yield func(key)) {
	for _, text := range [...]string{n.spelled, n.core} {
		letters, count := []rune(text), utf8.RuneCountInString(text)
		for length := max(0, count-slack); length <= count+slack; length++ {
			for third := range 3 {
				// The gap takes one letter more, for a swap across its edge.
				before, after := third*length/3, max(0, length-(third+1)*length/3-1)
				yield(spellingKey.with(rune(3*length + third)).withAll(letters[:before]).withAll(letters[count-after:]))
			}
		}
	}
}
