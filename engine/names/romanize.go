package names

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mozillazg/go-pinyin"
)

// People are listed in Latin letters, so their names are romanized from more scripts than those of companies,
// which are translated instead.

const longestChineseName = 4 // characters

func isHan(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return r >= utf8.RuneSelf && unicode.Is(unicode.Han, r)
}

// surnameReadings are those of the characters that are read otherwise as a surname.
var surnameReadings = map[string]string{
	"曾": "zeng", "单": "shan", "單": "shan", "解": "xie", "朴": "piao", "仇": "qiu", "区": "ou", "區": "ou",
	"查": "zha", "沈": "shen", "翟": "zhai", "乐": "yue", "樂": "yue", "缪": "miao", "覃": "qin",
}

// addChinese takes the characters that are written together at the start of raw, and says how many they are.
func addChinese(raw []word, add func(word)) int {
	count := 1
	for count < len(raw) && raw[count].has(touching) && isHan(raw[count].text) {
		count++
	}
	if count > longestChineseName {
		add(word{text: runTogether(raw[:count], every), marks: raw[0].marks & positionMarks})
		return count
	}
	syllables := make([]string, count)
	for i := range syllables {
		syllables[i] = raw[i].text
		if readings := pinyin.LazyPinyin(raw[i].text, pinyin.NewArgs()); len(readings) > 0 {
			syllables[i] = strings.ReplaceAll(Fold(readings[0]), "v", "u") // the library writes ü as v
		}
	}
	if reading, ok := surnameReadings[raw[0].text]; ok {
		syllables[0] = reading
	}
	addSyllables(syllables, raw[0].marks, add)
	return count
}

// addSyllables makes a surname and a given name of a whole name. The syllables of anything else stay apart.
func addSyllables(syllables []string, m marks, add func(word)) {
	m = m&positionMarks | syllabic
	if len(syllables) == 3 || len(syllables) == longestChineseName {
		given := len(syllables) - 2
		syllables = []string{strings.Join(syllables[:given], ""), strings.Join(syllables[given:], "")}
	}
	for _, text := range syllables {
		add(word{text: text, marks: m})
	}
}

var oneSyllable = regexp.MustCompile(`^(?:[cs]h|hs|t[sz]|[b-df-hj-np-tw-z])?[aeiou]{1,3}(?:ng?|h)?$`)

// isWadeGiles reports whether a name is Chinese in the older romanization, which alone starts syllables with hs or ts.
func isWadeGiles(raw []word) bool {
	telling := func(w word) bool { return strings.HasPrefix(w.text, "hs") || strings.HasPrefix(w.text, "ts") }
	return len(raw) <= longestChineseName && slices.ContainsFunc(raw, telling) &&
		!slices.ContainsFunc(raw, func(w word) bool { return len(w.text) > 1 && !oneSyllable.MatchString(w.text) })
}

var (
	pinyinOnsets = []respelling{{"hs", "x"}, {"ts", "z"}, {"tz", "z"}, {"chi", "ji"}}
	pinyinFinals = strings.NewReplacer("ung", "ong", "ien", "ian", "eh", "e", "ih", "i")
)

// pinyinOf respells a Wade-Giles syllable. It leaves t, k and p, which are only a faint edit from d, g and b.
func pinyinOf(syllable string) string {
	for _, onset := range pinyinOnsets {
		if rest, ok := strings.CutPrefix(syllable, onset.from); ok {
			syllable = onset.to + rest
			break
		}
	}
	return pinyinFinals.Replace(syllable)
}

// addRomanized takes a word that is neither Chinese nor in ASCII.
func addRomanized(w word, add func(word)) {
	switch r, _ := utf8.DecodeRuneInString(w.text); {
	case w.class == numeral:
		add(w)
	case unicode.Is(unicode.Arabic, r):
		addArabic(w, add)
	case r >= firstHangul && r <= lastHangul:
		addSyllables(koreanSyllables(w.text), w.marks, add)
	default:
		w.text = romanizeLetters(w.text)
		add(w)
	}
}

const firstHangul, lastHangul = '가', '힣'

// The parts of a Korean syllable in Unicode's order, spelled as most passports do: Kim, not Gim.
var (
	koreanOnsets = strings.Split("k,kk,n,t,tt,r,m,p,pp,s,ss,,j,jj,ch,k,t,p,h", ",")
	koreanVowels = strings.Split("a,ae,ya,yae,eo,e,yeo,ye,o,wa,wae,oe,yo,u,wo,we,wi,yu,eu,ui,i", ",")
	koreanCodas  = strings.Split(",k,k,k,n,n,n,t,l,k,m,l,l,l,p,l,m,p,p,t,t,ng,t,t,k,t,p,t", ",")
)

// northernVowels are those of North Korea's names in sanctions lists: Jong Un, not Jeong Eun.
var northernVowels = strings.NewReplacer("eo", "o", "eu", "u")

// syllableLikeness compares a word from Chinese or Korean script with one that sounds different.
func syllableLikeness(a, b *word) int {
	if a.skeleton == b.skeleton && soundOf(northernVowels.Replace(a.text)) == soundOf(northernVowels.Replace(b.text)) {
		return sameName
	}
	return 0
}

func koreanSyllables(text string) (syllables []string) {
	for _, r := range text {
		if r < firstHangul || r > lastHangul {
			syllables = append(syllables, string(r))
			continue
		}
		n := int(r - firstHangul)
		open, coda := n/len(koreanCodas), n%len(koreanCodas)
		onset, vowel := open/len(koreanVowels), open%len(koreanVowels)
		syllables = append(syllables, koreanOnsets[onset]+koreanVowels[vowel]+koreanCodas[coda])
	}
	if syllables[0] == "i" {
		syllables[0] = "yi" // or it would pass for an initial
	}
	return syllables
}

// otherLetters spells Arabic (with Persian and Urdu), Armenian, Georgian and kana.
// [Fold] has taken off hamza and vowel signs.
var otherLetters = func() map[rune]string {
	letters := map[rune]string{}
	for pair := range strings.FieldsSeq(`
		اa ٱa بb تt ثth جj حh خkh دd ذdh رr زz سs شsh صs ضd طt ظz عa غgh فf قq كk لl مm نn هh ةa وu يi ىa ء ـ
		پp چch ژzh کk گg یi ڤv ٹt ڈd ڑr ںn ھh ہh ےe ۀh ەh
		աa բb գg դd եe զz էe ըe թt ժzh իi լl խkh ծts կk հh ձdz ղgh ճch մm յy նn շsh ոo չch պp ջj ռr սs վv տt րr
		ցts ւu փp քk օo ֆf
		აa ბb გg დd ეe ვv ზz თt იi კk ლl მm ნn ოo პp ჟzh რr სs ტt უu ფp ქk ღgh ყq შsh ჩch ცts ძdz წts ჭch ხkh ჯj ჰh
		あa いi うu えe おo かka きki くku けke こko がga ぎgi ぐgu げge ごgo さsa しshi すsu せse そso ざza じji ずzu ぜze ぞzo
		たta ちchi つtsu てte とto だda ぢji づzu でde どdo なna にni ぬnu ねne のno はha ひhi ふfu へhe ほho ばba びbi ぶbu べbe
		ぼbo ぱpa ぴpi ぷpu ぺpe ぽpo まma みmi むmu めme もmo やya ゆyu よyo らra りri るru れre ろro わwa をo んn ゔvu
		ぁa ぃi ぅu ぇe ぉo ゃa ゅu ょo っ ー`) {
		r, size := utf8.DecodeRuneInString(pair)
		letters[r] = pair[size:]
	}
	return letters
}()

func romanizeLetters(text string) string {
	var latin strings.Builder
	for _, r := range text {
		if r >= 'ァ' && r <= 'ヴ' {
			r -= 'ァ' - 'ぁ' // katakana, in the order of hiragana
		}
		if spelling, ok := otherLetters[r]; ok {
			latin.WriteString(spelling)
		} else {
			latin.WriteRune(r)
		}
	}
	return latin.String()
}

// arabicWords are the particles and titles, which the dictionaries know only with their vowels.
var arabicWords = map[string]string{
	"بن": "bin", "ابن": "ibn", "بنت": "bint", "ال": "al", "شيخ": "sheikh", "حاج": "haji", "دكتور": "dr", "عبد": "abd",
}

// silentPairs keeps two letters from being read as one sound: the s and h of Ishaq are no sh.
var silentPairs = strings.NewReplacer(
	"سح", "ساح", "سه", "ساه", "صه", "صاه", "تح", "تاح", "طه", "طاه", "زه", "زاه", "ده", "داه", "تس", "تاس",
)

// persianReadings are of letters that Persian and Urdu say otherwise: Rida is Reza.
var persianReadings = strings.NewReplacer("ض", "ز", "ذ", "ز", "ث", "س")

func isPersian(w word) bool { return !isASCII(w.text) && strings.ContainsAny(w.text, "پچژکگی") }

func addArabic(w word, add func(word)) {
	text := w.text
	if rest, ok := strings.CutPrefix(text, "ال"); ok && utf8.RuneCountInString(rest) > 2 {
		add(word{text: "al", marks: w.marks&positionMarks | unvowelled})
		text = rest
	}
	w.marks = w.marks&positionMarks | unvowelled
	if w.text = arabicWords[text]; w.text == "" {
		w.text = romanizeLetters(silentPairs.Replace(text))
	}
	add(w)
}

// consonantLikeness compares a word from Arabic script with one that has all its vowels.
func consonantLikeness(a, b *word) int {
	if a.skeleton != b.skeleton {
		return 0
	}
	if b.has(unvowelled) {
		a, b = b, a
	}
	// row[j] is the cost of making the first j letters of b from the letters of a so far.
	row := make([]int, len(b.sound)+1, 32+len(b.sound))
	for j := range len(b.sound) {
		row[j+1] = row[j] + unwrittenCost(b.sound[j])
	}
	for i := range len(a.sound) {
		written, diagonal := a.sound[i], row[0]
		unspoken := gapCost(rune(written))
		if i == len(a.sound)-1 && written == 'h' || written == 'a' && i > 0 {
			unspoken = longWordVowel
		}
		if i == 0 && written == 'a' && len(a.sound) > 1 && familyOf(rune(a.sound[1])) == vowel {
			unspoken = 0 // it only carries the next vowel, as in Issa and Iman
		}
		row[0] += unspoken
		for j := range len(b.sound) {
			read := diagonal + readingCost(written, b.sound[j], i == 0)
			diagonal, row[j+1] = row[j+1], min(read, row[j+1]+unspoken, row[j]+unwrittenCost(b.sound[j]))
		}
	}
	if cost := row[len(b.sound)]; cost < faintEdit || cost == faintEdit && b.length >= 6 {
		return sameName - cost*whole/(fullEdit*int(b.length))
	}
	return 0
}

// unwrittenCost is that of a letter which Arabic script does not show.
func unwrittenCost(letter byte) int {
	if familyOf(rune(letter)) == vowel {
		return 5
	}
	return fullEdit
}

// arabicReadings has, for a letter from Arabic script, the others that it is read as.
var arabicReadings = map[byte]string{'a': "e", 'u': "ov", 'i': "e", 'b': "p", 'k': "g", 'f': "v"}

func readingCost(written, read byte, first bool) int {
	if written == read || strings.IndexByte(arabicReadings[written], read) >= 0 ||
		first && written == 'a' && familyOf(rune(read)) == vowel {
		return 0
	}
	return changeCost(letterOf(rune(written)), letterOf(rune(read)), fullEdit)
}
