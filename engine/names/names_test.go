package names

import (
	"fmt"
	"hash/crc32"
	"os"
	"regexp"
	"strings"
	"testing"
)

// The pairs in these tests are model-labelled.
const sameNames = `
Acme Widgets Ltd | ACME WIDGETS LIMITED
Acme Widgets, L.L.C. | Acme Widgets G.m.b.H. & Co. KG
Norvex S. A. de C. V. | Norvex Sociedad Anónima
Norvex S.à r.l. | Norvex Spółka z ograniczoną odpowiedzialnością
Norvex Sdn. Bhd. | PT Norvex Tbk
Norvex S.A. (Panama) | Norvex Ltd (Panama)
Norvex Ltda - ME | Norvex
Norvex Corporaton | Norvex Corp.
NorvexAG | Norvex AG
AB Volvo | Volvo Aktiebolag
ООО «Ромашка» | Romashka LLC
Общество с ограниченной ответственностью "Северный Поток" | OOO Severnyy Potok
OBSHCHESTVO S OGRANICHENNOY OTVETSTVENNOSTIU YUZHNAYA ZVEZDA | Juzhnaja Zvezda Ltd
ПАО Сбербанк | Sberbank PJSC
ТОВ "Хімпром" | Khimprom
Ολυμπιακός Α.Ε. | Olympiakos
华为技术有限公司 | 华为技术
Société Générale | SOCIETE GENERALE S.A.
Müller Straßenbau | Mueller Strassenbau
Acme Mfg. & Svcs Intl | Acme Manufacturing and Services International
Zorbex Petrol. Refin. Co | Zorbex Petroleum Refinery Company
Zorbex Transp Prtnrs | Zorbex Transport Partners
U.S. Steel | United States Steel Corp
Twenty-First Century Fox | 21st Century Fox
Seven Eleven | 7-Eleven
Apex Fund II | Apex Fund 2
Brigade Two Hundred Five | Brigade 205
Blue Sky Logistics | BlueSky Logistics Ltd
Logistics BlueSky | Blue Sky Logistics
Bank Melli Iran | Melli Bank of Iran
I.B.M. | I B M Corp
AT&T | ATT Inc
McDonald's | McDonalds Corporation
Acme™ Widgets | ＡＣＭＥ Widgets
Al-Qaeda | Al Qa'ida
Hizballah | Hezbollah
Global Trading Ltd | Global Trading LLC
PUTIN, Vladimir Vladimirovich | Vladimir Putin
Владимир Путин | Wladimir Putin
Евгений Пригожин | Yevgeniy Viktorovich PRIGOZHIN
Александр Лукашенко | Alexander Lukashenka
GUZMAN LOERA, Joaquin | Joaquín Guzmán
Maria da Silva Santos | Maria Silva Santos
Mohammed Abdul Rahman | Muhammad Abdelrahman
Muammar Gaddafi | Moammar Qadhafi
Usama bin Ladin | Osama bin Laden
Kim Jong Un | Jong-un KIM
Xi Jinping | Jin Ping Xi
Li Na | Na Li
John F. Kennedy | John Fitzgerald Kennedy
J. Smith | John Smith
Dr. Jon Smyth Jr. | John Smith
Bill Gates | William Gates
Sean O'Brien | Sean O Brien
Michael Gold | Michael J. Gold
Hussein Al-Masri | Husayn El Masry`

const differentNames = `
Limited | Acme Limited
Ltd | Limited
! Ltd | ? Ltd
Bank | AO Bank
Holdings Ltd | Holdings Inc
Trading Company | Zorbex Trading Company
International Trading | Zorbex International Trading
Acme International Trading Co Ltd | Zorbex International Trading Co Ltd
Открытое акционерное общество Заря | Открытое акционерное общество Волна
Acme Shipping | Acme Insurance
Acme | Acme Systems
Bank of Iran | Bank of Iraq
Bank of Austria | Bank of Australia
First National Bank | Second National Bank
North Star Mining | South Star Mining
ABC Holdings | ABD Holdings
A.B.C. Company | C.B.A. Company
Brigade 44 | Brigade 45
00153289 Limited | 00153288 Limited
Nike | Nika
中国工商银行 | 中国农业银行
John Smith | Jane Smith
John Smith | John Brown
Smith | John Smith
K. Smith | John Smith
J. Smith | J. Brown
John Paul Smith | John Peter Smith
Mohammed Ali | Mohammed Hassan
Maria da Silva | Maria da Costa
Kim Jong Un | Kim Jong Il
Ivan Petrov | Igor Petrov
Ivan Petrov | Juan Petrov
Pat Smith | Smith`

func TestPairs(t *testing.T) {
	for pairs, same := range map[string]bool{sameNames: true, differentNames: false} {
		for pair := range strings.SplitSeq(strings.TrimSpace(pairs), "\n") {
			a, b, _ := strings.Cut(pair, " | ")
			if score := Similarity(a, b); score >= Match != same || score != Similarity(b, a) {
				t.Errorf("%s: %v, and %v the other way", pair, score, Similarity(b, a))
			}
			if found := len(NewIndex([]string{a}).Search(b, Match)) + len(NewIndex([]string{b}).Search(a, Match)); same && found != 2 {
				t.Errorf("%s: the index finds it in %d of 2 directions", pair, found)
			}
		}
	}
}

// The documented scores are exact, so they also show a change that would alter stored decisions.
func TestDocumentedScores(t *testing.T) {
	page, err := os.ReadFile("../../docs/names.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?m)^\\| `(.+)` \\| `(.+)` \\| ([0-9.]+) \\|").FindAllStringSubmatch(string(page), -1)
	if len(examples) == 0 {
		t.Fatal("the page has no examples")
	}
	for _, example := range examples {
		if got := fmt.Sprint(Similarity(example[1], example[2])); got != example[3] {
			t.Errorf("%s scores %s", example[0], got)
		}
	}
}

func TestFold(t *testing.T) {
	for text, want := range map[string]string{
		"ACME, Inc.": "acme, inc.", "São JOÃO": "sao joao", "Sa\u0303o": "sao", "STRAẞE Łódź Øst": "strasse lodz ost", "İstanbul ıI": "istanbul ii",
		"ΟΔΌΣ οδός": "οδοσ οδοσ", "ЁЛКА": "елка", "ＡＢ ﬁn": "ab fin", "A\u200bB\u00adC": "abc", "한국 ガス हिंदी": "한국 ガス हिंदी",
	} {
		if got := Fold(text); got != want {
			t.Errorf("Fold(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestOnlyTheStartOfAHugeNameIsRead(t *testing.T) {
	for _, part := range []string{"ab ", "a1", "щ", "华a"} {
		huge := strings.Repeat(part, 1<<20)
		if score := Similarity(huge, huge+" Norvex"); score != 1 {
			t.Errorf("%q: %v", part, score)
		}
	}
}

func FuzzSimilarity(f *testing.F) {
	f.Add("ООО «Ромашка» 21st", "R.O. mashka & Co. forty-four")
	f.Add("\xff\xfe", " ")
	f.Add(strings.Repeat("ab ", 60), strings.Repeat("a1", 60))
	f.Add(strings.Repeat("щ", 60), strings.Repeat("华a", 60))
	f.Fuzz(func(t *testing.T, a, b string) {
		score := Similarity(a, b)
		if score < 0 || score > 1 || score != Similarity(b, a) {
			t.Errorf("%v, and %v the other way", score, Similarity(b, a))
		}
		if hits := NewIndex([]string{a}).Search(b, 0.01); hits != nil && hits[0].Score != score {
			t.Errorf("the index scores %v, and Similarity %v", hits[0].Score, score)
		}
	})
}

// Stored decisions depend on these scores. The column for runtime 1 was made by the source of commit dcf0557.
func TestGoldenScores(t *testing.T) {
	for _, row := range rowsOf(t, "testdata/golden.csv") {
		a, b := row[0], row[1]
		got := fmt.Sprint(Runtime1Similarity(a, b), Similarity(a, b),
			SimilarityAs(a, b, Person), SimilarityAs(a, b, Company))
		if want := strings.Join(row[2:], " "); got != want {
			t.Errorf("%s | %s: got %s, want %s", a, b, got, want)
		}
	}
}

// A new version of the library that reads one character otherwise would change stored decisions.
func TestPinyinIsUnchanged(t *testing.T) {
	sum := crc32.NewIEEE()
	for r := range rune(0x32000) {
		if text := string(r); isHan(text) {
			addChinese([]word{{text: text}}, func(w word) { sum.Write([]byte(w.text)) })
		}
	}
	if got := sum.Sum32(); got != 0x1de647ae {
		t.Errorf("the checksum is %#x", got)
	}
}

func TestExplain(t *testing.T) {
	for _, c := range [][3]string{
		{"Dr Sasha V. Dorokin", "DOROKHIN, Aleksandr Viktorovich", "[{sasha aleksandr variant} {v viktorovich initial} " +
			"{dorokin dorokhin spelling} {dr  unpaired}]"},
		{"BlueSky Transp Intl Mueller", "Blue Sky Transport International Muller Ltd", "[{bluesky blue sky spacing} " +
			"{transp transport abbreviation} {intl international synonym} {mueller muller sound} { ltd unpaired}]"},
		{"ارنستو Pardo", "Ernesto Pardo", "[{arnstu ernesto consonants} {pardo pardo same}]"},
		{"NorvexxAG", "Norvex AG", "[{norvexxag norvex ag whole spelling}]"},
	} {
		if got := fmt.Sprint(Explain(c[0], c[1], Unknown)); got != c[2] {
			t.Errorf("%s | %s: %s", c[0], c[1], got)
		}
	}
}
