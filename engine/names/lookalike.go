package names

import (
	"slices"
	"strings"
)

// LookalikeKeys gives a few texts, of which two companies' names share one if they differ only in legal form, case,
// spacing, word order, spelling by ear or one slip of a letter. They serve where there are too many names for an
// [Index] in memory, and only pick the pairs that are worth scoring. Stored indexes depend on them.
func LookalikeKeys(text string) []string {
	_, all, _ := read(text, Company)
	words := slices.DeleteFunc(slices.Clone(all), func(w word) bool { return w.class > common })
	if len(words) == 0 {
		words = all
	}
	if len(words) == 0 {
		return nil
	}
	sounds, meanings := make([]string, len(words)), make([]string, len(words))
	for i, w := range words {
		sounds[i], meanings[i] = soundOf(w.text), w.meaning
		if w.meaning == "" {
			meanings[i] = outline(sounds[i])
		}
	}
	keys := []string{inAnyOrder(meanings), outline(strings.Join(sounds, ""))}
	if len(words) == 1 {
		keys = append(keys, omissions([]rune(words[0].text))...)
	} else {
		keys = append(keys, withOneWordBlurred(words, meanings)...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// outline is a sound's skeleton, unless too many words would share that. A number is kept whole.
func outline(sound string) string {
	const telling = 4
	if skeleton := appendSkeleton(nil, sound); len(skeleton) >= telling && !strings.ContainsAny(sound, "0123456789") {
		return string(skeleton)
	}
	return sound
}

func inAnyOrder(words []string) string {
	return strings.Join(slices.Sorted(slices.Values(words)), " ")
}

// omissions are shared by two words that are one slip apart.
func omissions(letters []rune) []string {
	const shortest, longest = 5, 14
	keys := []string{string(letters)}
	if len(letters) >= longest {
		keys = append(keys, string(letters[:longest/2-1])+"-", "-"+string(letters[len(letters)-longest/2:]))
	}
	if len(letters) >= shortest && len(letters) <= longest {
		for i := range letters {
			keys = append(keys, string(letters[:i])+string(letters[i+1:]))
		}
	}
	return keys
}

// withOneWordBlurred keeps only the start, or only the end, of each word in turn. A slip spares one of the two.
func withOneWordBlurred(words []word, meanings []string) (keys []string) {
	const mostWords, start, end = 5, 2, 3
	for i, w := range words[:min(len(words), mostWords)] {
		letters := []rune(w.text)
		if w.class == numeral || len(letters) <= end {
			continue
		}
		others := inAnyOrder(slices.Delete(slices.Clone(meanings), i, i+1))
		keys = append(keys, others+" "+string(letters[:start])+"-", others+" -"+string(letters[len(letters)-end:]))
	}
	return keys
}
