package names

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// The rest of a longer name is ignored, which bounds the cost of a comparison.
const (
	maxInputBytes = 2048
	maxLetters    = 256
	maxWords      = 48
)

// symbols are read before folding, which would turn ™ into letters and ´ into a space.
var symbols = strings.NewReplacer(
	"&", " and ", "＆", " and ", "+", " and ", "%", " percent ", "™", " ", "№", " ",
	"'", "", "’", "", "‘", "", "`", "", "´", "", "ʼ", "", "ʻ", "", "ʿ", "", "ʾ", "",
)

// splitter cuts a name into words of letters or of digits.
type splitter struct {
	words   []word
	letters int

	current   []byte
	isDigits  bool
	bracketed bool
	inAcronym bool // the last word is letters such as "S.A." and a dot came just now
}

// split takes folded text. Dotted letters make one word, and so does each Chinese character.
func split(folded string) []word {
	s := splitter{words: make([]word, 0, 4), current: make([]byte, 0, 32)}
	for _, r := range folded {
		if s.letters >= maxLetters || len(s.words) >= maxWords-1 {
			break
		}
		s.read(r)
	}
	s.endWord(' ')
	return s.words
}

func (s *splitter) read(r rune) {
	switch {
	case r >= utf8.RuneSelf && unicode.Is(unicode.Han, r):
		s.endWord(' ')
		s.add(r, false)
		s.endWord(' ')
	case unicode.IsLetter(r) || unicode.IsMark(r):
		s.add(r, false)
	case unicode.IsDigit(r):
		s.add(r, true)
	default:
		s.endWord(r)
		s.bracketed = r == '(' || s.bracketed && r != ')'
	}
}

func (s *splitter) add(r rune, isDigit bool) {
	if isDigit != s.isDigits && len(s.current) > 0 {
		s.endWord(' ')
	}
	s.isDigits = isDigit
	if r >= utf8.RuneSelf {
		if latin, ok := romanized[r]; ok {
			s.current, s.letters = append(s.current, latin...), s.letters+len(latin)
			return
		}
	}
	s.current, s.letters = utf8.AppendRune(s.current, r), s.letters+1
}

func (s *splitter) endWord(next rune) {
	isLetter := len(s.current) == 1 && !s.isDigits
	switch {
	case isLetter && s.inAcronym:
		last := &s.words[len(s.words)-1]
		last.text, last.dotted, last.acronym = last.text+string(s.current), false, true
	case len(s.current) > 0:
		w := word{text: string(s.current), bracketed: s.bracketed, dotted: next == '.'}
		if s.isDigits {
			w.class, w.meaning = numeral, w.text
		}
		s.words = append(s.words, w)
	}
	s.current, s.inAcronym = s.current[:0], isLetter && next == '.'
}
