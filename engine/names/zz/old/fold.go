package names

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold drops case, accents and invisible characters, so that "São JOÃO" equals "sao joao" and "Straße" equals "strasse".
// It keeps spaces, punctuation and the script.
func Fold(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	folded, letters := make([]byte, 0, len(s)), foldedLetters()
	for _, r := range s {
		switch {
		case int(r) < len(letters) && letters[r] != "":
			folded = append(folded, letters[r]...)
		case r >= '\u4e00' && r <= '\u9fff': // Chinese characters have no other forms
			folded = utf8.AppendRune(folded, r)
		default:
			return foldInFull(s)
		}
	}
	return string(folded)
}

// foldedLetters has, from Latin to Arabic, each letter that folds the same whatever stands beside it.
var foldedLetters = sync.OnceValue(func() (letters *[0x0700]string) {
	letters = new([0x0700]string)
	joins := func(r rune) bool { return !norm.NFC.PropertiesString(string(r)).BoundaryBefore() }
	for r := range rune(len(letters)) {
		if folded := foldInFull(string(r)); !strings.ContainsFunc(folded, joins) {
			letters[r] = folded
		}
	}
	return letters
})

func foldInFull(s string) string {
	var folded strings.Builder
	for _, r := range norm.NFKD.String(s) {
		if unicode.In(r, accents, unicode.Cf) {
			continue
		}
		r = unicode.ToLower(unicode.ToUpper(r)) // by way of upper case, ς becomes σ and ı becomes i
		if plain, ok := plainLetters[r]; ok {
			folded.WriteString(plain)
		} else {
			folded.WriteRune(r)
		}
	}
	return norm.NFC.String(folded.String())
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// accents are the marks that writers leave out at will. Those of Thai or Hindi are vowels, and stay.
var accents = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0300, Hi: 0x036f, Stride: 1}, // Latin, Greek and Cyrillic
	{Lo: 0x05b0, Hi: 0x05bd, Stride: 1}, // Hebrew
	{Lo: 0x064b, Hi: 0x065f, Stride: 1}, // Arabic
}}

// plainLetters covers the Latin letters that Unicode does not decompose.
var plainLetters = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'þ': "th", 'ħ': "h", 'ə': "e", 'ŋ': "n",
}

// romanized spells folded Cyrillic and Greek letters in Latin ones. [soundOf] absorbs the rival systems.
var romanized = map[rune]string{
	'а': "a", 'б': "b", 'в': "v", 'г': "g", 'д': "d", 'е': "e", 'ж': "zh", 'з': "z", 'и': "i", 'к': "k", 'л': "l",
	'м': "m", 'н': "n", 'о': "o", 'п': "p", 'р': "r", 'с': "s", 'т': "t", 'у': "u", 'ф': "f", 'х': "kh", 'ц': "ts",
	'ч': "ch", 'ш': "sh", 'щ': "shch", 'ъ': "", 'ы': "y", 'ь': "", 'э': "e", 'ю': "yu", 'я': "ya",
	'і': "i", 'є': "ye", 'ґ': "g", 'ђ': "dj", 'ј': "j", 'љ': "lj", 'њ': "nj", 'ћ': "c", 'џ': "dz", 'ѕ': "dz",
	'ә': "a", 'ғ': "g", 'қ': "k", 'ң': "n", 'ө': "o", 'ұ': "u", 'ү': "u", 'һ': "h", 'ҳ': "h", 'ҷ': "j",

	'α': "a", 'β': "v", 'γ': "g", 'δ': "d", 'ε': "e", 'ζ': "z", 'η': "i", 'θ': "th", 'ι': "i", 'κ': "k", 'λ': "l",
	'μ': "m", 'ν': "n", 'ξ': "x", 'ο': "o", 'π': "p", 'ρ': "r", 'σ': "s", 'τ': "t", 'υ': "u", 'φ': "f", 'χ': "ch",
	'ψ': "ps", 'ω': "o",
}
