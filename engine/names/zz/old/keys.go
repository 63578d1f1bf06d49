package names

import "slices"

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

// anchors are the words by which a name is filed: the distinctive ones, or failing that the most telling it has.
func (n *name) anchors() (set wordSet) {
	for _, weakest := range [...]class{numeral, structure, legalForm} {
		for i := range n.words {
			if w := &n.words[i]; w.class <= weakest && (len(w.text) > 1 || w.class == numeral) {
				set |= 1 << i
			}
		}
		if set != 0 {
			break
		}
	}
	return set
}

// anchorCount leaves out abbreviations, which share no key with the words that they stand for.
func (n *name) anchorCount() int {
	anchors := n.anchors()
	for i := range n.words {
		if n.words[i].dotted {
			anchors &^= 1 << i
		}
	}
	return anchors.count()
}

func (n *name) eachAnchor(yield func(*word, wordSet) bool) {
	anchors := n.anchors()
	for i := range n.words {
		if anchors.has(i) && !yield(&n.words[i], 1<<i) {
			return
		}
	}
}

// eachRun gives, as one word, each run of words that another name may write so, with the anchors in it.
func (n *name) eachRun(yield func(*word, wordSet) bool) {
	anchors := n.anchors()
	for i := range n.words {
		for end := i + 2; end <= min(i+maxJoined, len(n.words)); end++ {
			if within := wordSet(1<<end-1<<i) & anchors; within != 0 && !yield(new(joinWords(n.words[i:end])), within) {
				return
			}
		}
	}
}

// runKeys are the main ones of [word.keys]: a name has many more runs than words.
func (w *word) runKeys(yield func(key)) {
	yield(textKey.withAll([]rune(w.sound)))
	skeletonKeys(w.sound, yield)
}

// ofRun is the key under which a run is filed. Runs are kept apart because they pair only with single words.
func (k key) ofRun(severalAnchors bool) key {
	if severalAnchors {
		return k.with(2)
	}
	return k.with(1)
}

// keys are shared by words with one meaning, with the same consonants, or a typo apart.
func (w *word) keys(yield func(key)) {
	if w.meaning != "" {
		yield(meaningKey.withAll([]rune(w.meaning)))
	}
	if w.isDigits() {
		return
	}
	withOmissions(textKey, []rune(w.sound), w.length >= 4, yield)
	if w.text != w.sound {
		withOmissions(textKey, []rune(w.text), w.length >= 4, yield)
	}
	if w.length >= 5 {
		skeletonKeys(w.sound, yield)
	}
}

// skeletonKeys go by the families of a sound's firm letters, which faint edits leave as they are.
func skeletonKeys(sound string, yield func(key)) {
	skeleton := make([]rune, 0, 32)
	for i, r := range sound {
		if !isFaint(r) {
			skeleton = append(skeleton, familyOf(r))
		} else if i == 0 {
			skeleton = append(skeleton, vowel)
		}
	}
	if skeleton = slices.Compact(skeleton); len(skeleton) >= 3 {
		withOmissions(skeletonKey, skeleton, len(skeleton) >= 5, yield)
	}
}

// withOmissions gives the key of some letters and, if asked, the keys of the same less each one.
func withOmissions(start key, letters []rune, omit bool, yield func(key)) {
	yield(start.withAll(letters))
	for i := 0; omit && i < len(letters); i++ {
		yield(start.withAll(letters[:i]).withAll(letters[i+1:]))
	}
}

// spellingKeys gives a key for each part of a name that one slip may have hit, made of the letters outside that part.
// A name is filed with no slack, and sought with a slack of one letter in its length.
func (n *name) spellingKeys(slack int, yield func(key)) {
	const parts = 8
	for _, text := range slices.Compact([]string{n.spelled, n.core}) {
		letters := []rune(text)
		count := len(letters)
		for length := max(0, count-slack); length <= count+slack; length++ {
			for part := range parts {
				// The gap takes one letter more, for a swap across its edge.
				before, after := part*length/parts, max(0, length-(part+1)*length/parts-1)
				yield(spellingKey.with(rune(parts*length + part)).withAll(letters[:before]).withAll(letters[count-after:]))
			}
		}
	}
}
