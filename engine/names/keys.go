package names

import (
	"math/bits"
	"slices"
	"unicode/utf8"
)

// key is a hash of something that similar names share. It is FNV-1a, so it is the same in every process.
type key uint32

// Each sort of key starts from its own value.
const (
	meaningKey key = 2166136261 + iota<<24 - 1<<30
	variantKey
	skeletonKey
	omissionKey
	slipKey
	soundKey
	initialKey
	startKey
	sameStartKey
	dottedKey
	commonKey
	contractionKey
	digestKey
)

func (k key) with(r rune) key { return (k ^ key(r)) * 16777619 }

func (k key) withAll(runes []rune) key {
	for _, r := range runes {
		k = k.with(r)
	}
	return k
}

func (k key) withText(text string) key {
	for i := range len(text) {
		k = k.with(rune(text[i]))
	}
	return k
}

// appendSkeleton gives the families of a sound's firm letters, which faint edits leave as they are.
// It leaves out v too, which Arabic script cannot tell from u.
func appendSkeleton(skeleton []rune, sound string) []rune {
	for i, r := range sound {
		family := familyOf(r)
		if isFaint(r) || r == 'v' {
			if i > 0 {
				continue
			}
			family = vowel
		}
		if len(skeleton) == 0 || skeleton[len(skeleton)-1] != family {
			skeleton = append(skeleton, family)
		}
	}
	return skeleton
}

func skeletonKeyOf(sound string) key {
	return skeletonKey.withAll(appendSkeleton(make([]rune, 0, 32), sound))
}

// joinKeyOf is shared by a word and the words that it joins: their skeleton, or their sound if that says too little.
func joinKeyOf(sound string) key {
	if skeleton := appendSkeleton(make([]rune, 0, 32), sound); len(skeleton) >= 3 && len(sound) >= 6 {
		return skeletonKey.withAll(skeleton)
	}
	return soundKey.withText(sound)
}

// eachRun gives the key of each run of words that another name may write as one, with where the run starts.
// A legal form is joined only letter for letter, so a run that has one at an end goes by its sound.
func eachRun(words []word, yield func(start int, k key)) {
	text, sound := make([]byte, 0, 64), make([]byte, 0, 64)
	for i := range words {
		text = append(text[:0], words[i].text...)
		for end := i + 1; end < min(i+maxJoined, len(words)); end++ {
			text = append(text, words[end].text...)
			sound = appendSound(sound[:0], string(text))
			if words[i].class == legalForm || words[end].class == legalForm {
				yield(i, soundKey.withText(string(sound)))
			} else {
				yield(i, joinKeyOf(string(sound)))
			}
		}
	}
}

// joinKeys are those of the runs that a word may pair with.
func (w *word) joinKeys() []key {
	return slices.Compact([]key{joinKeyOf(w.sound), soundKey.withText(w.sound)})
}

// faintGaps is how many letters longer a sound may be than another that it pairs with by their skeleton.
const faintGaps = 2

// appendSkeletonKeys brings together the words that may be several faint edits apart, which takes one of them to be
// long. A word from a script without vowels, or of syllables, meets all that have its skeleton.
func (w *word) appendSkeletonKeys(keys []key, slack int) []key {
	const mostUnwritten = 13 // vowels that [consonantLikeness] can pass over
	short, long, foreign := w.skeleton.with(1), w.skeleton.with(2), w.skeleton.with(3)
	isLong, isForeign, size := w.length > shortWord, w.has(unvowelled|syllabic), len(w.sound)
	if slack == filing {
		switch {
		case isForeign:
			return append(keys, foreign)
		case isLong:
			return append(keys, long.with(rune(size)))
		default:
			return append(keys, short.with(rune(size)))
		}
	}
	gaps := faintGaps
	if isForeign {
		gaps = mostUnwritten
	}
	for length := max(1, size-gaps); length <= size+gaps; length++ {
		if keys = append(keys, long.with(rune(length))); isLong || isForeign {
			keys = append(keys, short.with(rune(length)))
		}
	}
	return append(keys, foreign)
}

// akin reports whether two words are near in one of the ways that [word.keys] cover. No others pair by spelling.
func akin(a, b *word) bool {
	if a.skeleton == b.skeleton && max(len(a.sound)-len(b.sound), len(b.sound)-len(a.sound)) <= faintGaps ||
		oneSlipApart(a.text, b.text) || oneSlipApart(a.sound, b.sound) {
		return true
	}
	if min(a.length, b.length) < longWord {
		return false
	}
	ofA := a.appendOmissionKeys(make([]key, 0, 16))
	return slices.ContainsFunc(b.appendOmissionKeys(make([]key, 0, 16)), func(k key) bool {
		return slices.Contains(ofA, k)
	})
}

// appendOmissionKeys gives the keys of a long word's skeleton, whole and less each letter.
func (w *word) appendOmissionKeys(keys []key) []key {
	const fewestLetters, mostLetters = 4, 15
	if w.length < longWord {
		return keys
	}
	skeleton := appendSkeleton(make([]rune, 0, 32), w.sound)
	if len(skeleton) < fewestLetters || len(skeleton) > mostLetters {
		return keys
	}
	keys = append(keys, omissionKey.withAll(skeleton))
	for i := 0; len(skeleton) > fewestLetters && i < len(skeleton); i++ {
		keys = append(keys, omissionKey.withAll(skeleton[:i]).withAll(skeleton[i+1:]))
	}
	return keys
}

// Each slack is how far the length of a text may be from that of another whose slip keys it shares.
const filing, seeking = 0, 1

// appendSlipKeys gives keys of which one slip spares one: for each third of a text, the letters outside it.
// That would leave too few of a short text, which has a key for the whole, and one less each letter.
func appendSlipKeys(keys []key, text string, slack int) []key {
	const parts = 3
	letters := make([]rune, 0, 64)
	for _, r := range text {
		letters = append(letters, r)
	}
	count := len(letters)
	if count <= shortWord+slack {
		keys = append(keys, slipKey.withAll(letters))
		for i := range letters {
			keys = append(keys, slipKey.withAll(letters[:i]).withAll(letters[i+1:]))
		}
	}
	for length := max(shortWord+1, count-slack); length <= count+slack; length++ {
		for part := range parts {
			// The gap takes one letter more, for a swap across its edge.
			before, after := part*length/parts, max(0, length-(part+1)*length/parts-1)
			start := slipKey.with(rune(parts*length + part))
			keys = append(keys, start.withAll(letters[:before]).withAll(letters[count-after:]))
		}
	}
	return keys
}

// parity has a bit for each letter that a text has an odd number of. One slip flips two bits at most.
type parity uint32

func parityOf(text string) (p parity) {
	for _, r := range text {
		p ^= 1 << (r % 32)
	}
	return p
}

func (p parity) near(other parity) bool { return bits.OnesCount32(uint32(p^other)) <= 2 }

// keys gives the keys by which a word is filed, or seeks its partners, other than those of [appendSlipKeys].
// Some are lopsided: an abbreviation is filed where a full word seeks, and the other way round.
func (w *word) keys(keys []key, slack int) []key {
	if w.meaning != "" {
		keys = append(keys, meaningKey.withText(w.meaning))
	}
	keys = append(w.appendOmissionKeys(w.appendSkeletonKeys(keys, slack)), soundKey.withText(w.sound))
	if slack == filing {
		keys = append(keys, joinKeyOf(w.sound))
	}
	for _, group := range knownPeople().variants[w.variants] {
		keys = append(keys, variantKey.with(rune(group>>8)).with(rune(group&0xff)))
	}
	add := func(sort key, text string, filed, seeks bool) {
		if slack == filing && filed || slack == seeking && seeks {
			keys = append(keys, sort.withText(text))
		}
	}
	for _, letter := range initialsOf(w.text, w.marks) {
		add(initialKey, string(rune(letter)), w.isInitial(), true)
	}
	isCommon, mayBeShort := w.class.isCommon(), w.class == distinctive
	add(commonKey, w.text[:1], isCommon, w.isContraction())
	add(contractionKey, w.text[:1], mayBeShort && w.isContraction(), isCommon)
	if w.length >= 3 {
		start := firstLetters(w.text, 3)
		add(startKey, start, true, w.has(dotted) || isCommon)
		add(dottedKey, start, w.has(dotted) || isCommon, true)
	}
	for length := int(w.length) - 2*slack; w.mayDifferLate() && length <= int(w.length)+2*slack; length++ {
		keys = append(keys, sameStartKey.withText(w.text[:startLetters]).with(rune(length)))
	}
	return keys
}

func firstLetters(text string, count int) string {
	end := 0
	for range count {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	return text[:end]
}
