package names

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/assay-engine/assay/test/testkit"
)

// variant makes up to three changes of the kinds that real lists and applications differ by.
func variant(random *rand.Rand, name string) string {
	for range 1 + random.IntN(3) {
		words := strings.Fields(name)
		if len(words) < 2 {
			return typo(random, name)
		}
		at := random.IntN(len(words) - 1)
		switch random.IntN(8) {
		case 0:
			words = []string{typo(random, name)}
		case 1:
			words = []string{otherForm(random, name)}
		case 2:
			words = append(words[at+1:], words[:at+1]...)
		case 3:
			words = slices.Replace(words, at, at+2, words[at]+words[at+1])
		case 4:
			words = slices.Delete(words, at, at+1)
		case 5:
			words[at] = strings.NewReplacer("I", "Y", "U", "OU", "K", "Q", "E", "A").Replace(words[at])
		case 6:
			words[at+1] = string([]rune(words[at+1])[0]) + "."
		default:
			words = append(words, []string{"Group", "(UK)", "Trading", "Ivanovich"}[random.IntN(4)])
		}
		name = strings.Join(words, " ")
	}
	return name
}

// listed is a name of a list, with its kind.
type listed struct {
	text string
	kind Kind
}

func indexOf(list []listed) *Index {
	return NewIndexOf(func(yield func(string, Kind) bool) {
		for _, l := range list {
			if !yield(l.text, l.kind) {
				return
			}
		}
	})
}

// scanner scores every name of a list.
type scanner struct {
	list   []listed
	parsed []readings
}

func scannerOf(list []listed) scanner {
	s := scanner{list: list}
	for _, l := range list {
		s.parsed = append(s.parsed, parse(l.text, l.kind))
	}
	return s
}

func (s scanner) search(text string, kind Kind, threshold float64) (hits []Hit) {
	sought := parse(text, Unknown)
	for i := range s.list {
		as := cmp.Or(s.list[i].kind, kind)
		if score := float64(compare(&sought, &s.parsed[i], as).score) / whole; score >= threshold {
			hits = append(hits, Hit{i, score, as})
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits
}

var scans = flag.Int("scans", 500, "how many searches of the real lists to check against a full scan")

func TestIndexFindsWhatAFullScanFinds(t *testing.T) {
	random, list := rand.New(rand.NewPCG(3, 4)), ofac(t)
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	list = list[:5000]
	for i := range len(list) / 2 {
		list[i].kind = Unknown
	}
	index, scanner, found := indexOf(list), scannerOf(list), 0
	for range *scans {
		text, kind := variant(random, list[random.IntN(len(list))].text), Kind(random.IntN(3))
		got, want := index.SearchAs(text, kind, Match), scanner.search(text, kind, Match)
		if found += len(want); !slices.Equal(got, want) {
			t.Errorf("%q of kind %d: the index finds %v, and a scan %v", text, kind, got, want)
		}
	}
	if t.Logf("%d searches have %d hits", *scans, found); found < *scans/2 {
		t.Error("too few hits to tell")
	}
}

// awkward are words that pair in every way that there is, or nearly do.
var awkward = strings.Fields(`
	a b e j y w J. V. R.L. JP Ю. 3 3M iii three 21st twenty first al el de la bin ben van the and of Dr sheikh Le
	Ltd Limited SA S.A. co Corp Corporaton me ООО group holdings intl bank banks banco trading Transp transport Prtnrs
	partners Refin. refinery Petrol. petroleum iran iraq usa united states blue sky bluesky blu skye john jon jack
	johnny juan smith smyth smit Ivan Yvan ana anna maria annamaria abd abdul rahman Abdurrahman abdelrahman mohammed
	Md muhamad محمد عبد الرحمن عبدالرحمن علي ali aly Yevgeniy evgeni Wladimir vladimir vova Khodorkovsky
	Khordorovsky Merkel Merkur عيسى Issa Hsiao Xiao
	习近平 习 近平 xi hsi jin ping jinping 김정은 kim jong un lee ri I9or igor npk npc abc acb ! , , ( ) -`)

func TestIndexAgreesWithSimilarity(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		// Few words for each list, so that many of its names nearly match.
		words := rapid.SliceOfN(rapid.SampledFrom(awkward), 3, 8).Draw(t, "words")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		start := random.IntN(len(awkward) - 8)
		words = append(words, awkward[start:start+8]...)
		draw := func() listed {
			text := ""
			for range 1 + random.IntN(4) {
				text += words[random.IntN(len(words))] + []string{" ", " ", " ", " ", "", "-"}[random.IntN(6)]
			}
			for text += " "; random.IntN(3) == 0 && len(text) > 1; {
				text = typo(random, text)
			}
			return listed{text, Kind(random.IntN(3))}
		}
		list := make([]listed, 150)
		for i := range list {
			list[i] = draw()
		}
		index, scanner := indexOf(list), scannerOf(list)
		for range 30 {
			sought := draw()
			want := scanner.search(sought.text, sought.kind, Match)
			got := index.SearchAs(sought.text, sought.kind, Match)
			for _, hit := range slices.Concat(got, want) {
				if !slices.Contains(got, hit) || !slices.Contains(want, hit) {
					t.Fatalf("%+v and %+v: only one of the index and a scan gives %v", sought, list[hit.Position], hit)
				}
			}
			below := index.SearchAs(sought.text, sought.kind, 0.5)
			if len(below) < len(want) || !slices.Equal(below[:len(want)], want) {
				t.Fatalf("%+v: a lower threshold loses hits", sought)
			}
			for _, hit := range below {
				if score := SimilarityAs(list[hit.Position].text, sought.text, hit.Kind); score != hit.Score {
					t.Fatalf("%+v and %+v: the index gives %v, not %v", sought, list[hit.Position], hit.Score, score)
				}
			}
		}
	})
}

// largeList is OFAC's list, and then names of unknown kind made from real ones: half are people, with the given names
// of one and the surname of another, and half are companies with another's first word. One in four has a typo,
// which makes a new word.
func largeList(b *testing.B, size int) []listed {
	list, random := ofac(b), rand.New(rand.NewPCG(5, 6))
	_, companies := sanctioned(b)
	companies = append(companies, registered(b)...)
	people := column(b, "unlisted_people.csv", 0)
	for _, l := range list {
		if surname, given, ok := strings.Cut(l.text, ", "); ok && l.kind == Person {
			people = append(people, given+" "+surname)
		}
	}
	for len(list) < size {
		source := [][]string{people, companies}[random.IntN(2)]
		first, _, _ := strings.Cut(source[random.IntN(len(source))], " ")
		_, rest, _ := strings.Cut(source[random.IntN(len(source))], " ")
		text := first + " " + rest
		if random.IntN(4) == 0 {
			text = typo(random, text)
		}
		list = append(list, listed{text, Unknown})
	}
	return list
}

// BenchmarkIndex reports processor time, which other work on the machine changes less than it does the clock.
func BenchmarkIndex(b *testing.B) {
	for title, size := range map[string]int{"OFAC": 0, "million": 1_000_000} {
		b.Run(title, func(b *testing.B) {
			list, random := largeList(b, size), rand.New(rand.NewPCG(7, 8))
			heap, started := heapInUse(), processorTime()
			index := indexOf(list)
			building := processorTime() - started
			kept := heapInUse() - heap
			// A third are listed names with changes, and the others real companies and made-up people.
			sought := slices.Concat(registered(b)[:5000], column(b, "unlisted_people.csv", 0))
			for range 5000 {
				sought = append(sought, variant(random, list[random.IntN(len(list))].text))
			}
			random.Shuffle(len(sought), func(i, j int) { sought[i], sought[j] = sought[j], sought[i] })
			b.ReportAllocs()
			started = processorTime()
			hits := 0
			for i := 0; b.Loop(); i++ {
				if i%len(sought) == 0 { // no name is sought twice with its words remembered
					index.memory = newMemory(len(index.vocabulary.terms))
				}
				hits += len(index.Search(sought[i%len(sought)], Match))
			}
			b.ReportMetric(float64((processorTime()-started).Microseconds())/float64(b.N), "cpu-µs/op")
			b.ReportMetric(float64(hits)/float64(b.N), "hits/op")
			b.ReportMetric(building.Seconds(), "cpu-s-to-build")
			b.ReportMetric(kept/1e6, "MB-kept")
			b.ReportMetric(float64(len(index.vocabulary.terms)), "words")
			b.ReportMetric(float64(len(list)), "names")
		})
	}
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func heapInUse() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkSimilarity(b *testing.B) {
	for title, pair := range map[string][2]string{
		"usual": {"Samsong Electronics Co., Ltd.", "Samsung Electronic Company Limited"},
		"worst": {strings.Repeat("bake bika ", 1000), strings.Repeat("bakebeki boka ", 1000)},
		"wide":  {strings.Repeat("\ufdfa", 5000), strings.Repeat("é", 5000)},
	} {
		b.Run(title, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Similarity(pair[0], pair[1])
			}
		})
	}
}
