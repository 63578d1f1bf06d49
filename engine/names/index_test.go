package names

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// variant makes up to three changes of the kinds that real lists and applications differ by.
func variant(random *rand.Rand, name string) string {
	for range 1 + random.IntN(3) {
		words := strings.Fields(name)
		if len(words) < 2 {
			return typo(random, name)
		}
		at := random.IntN(len(words) - 1)
		switch random.IntN(7) {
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
		default:
			words = append(words, []string{"Group", "(UK)", "Trading", "Ivanovich"}[random.IntN(4)])
		}
		name = strings.Join(words, " ")
	}
	return name
}

func TestIndexFindsWhatAFullScanFinds(t *testing.T) {
	_, list := sanctioned(t)
	random := rand.New(rand.NewPCG(3, 4))
	list = append(list[:4000], people(random, list, 1000)...)
	index, scanned, found := NewIndex(list), 0, 0
	for range 1500 {
		text := variant(random, list[random.IntN(len(list))])
		sought, hits := parse(text), index.Search(text, Match)
		for i := range index.names {
			if score := similarity(&sought, &index.names[i]); score >= Match {
				if scanned++; slices.Contains(hits, Hit{i, score, Unknown}) {
					found++
				} else {
					t.Logf("missed at %v: %s | %s", score, text, list[i])
				}
			}
		}
	}
	if t.Logf("the index found %d of %d", found, scanned); scanned < 1000 || found*1000 < scanned*995 {
		t.Error("want at least 99.5%")
	}
}

// people makes names from few given names and many surnames, some of which are frequent.
func people(random *rand.Rand, source []string, count int) (list []string) {
	given := strings.Fields("Mohammed Ali Ahmad Hassan Jose Maria Juan Carlos Luis Ana Ivan Sergey Olga Vladimir John Wei Kim Omar Fatima David")
	surname := func() string { return strings.Fields(source[random.IntN(len(source))])[0] }
	for range count {
		list = append(list, surname()+", "+given[random.IntN(len(given))]+" "+[]string{"", surname(), given[random.IntN(len(given))]}[random.IntN(3)])
	}
	return list
}

// largeList is 100,000 names: real ones, people, and real ones with their first word taken from another.
func largeList(b *testing.B) []string {
	_, source := sanctioned(b)
	source = append(source, registered(b)...)
	random := rand.New(rand.NewPCG(5, 6))
	list := slices.Concat(source, people(random, source, 25_000))
	for len(list) < 100_000 {
		_, rest, _ := strings.Cut(source[random.IntN(len(source))], " ")
		list = append(list, strings.Fields(source[random.IntN(len(source))])[0]+" "+rest)
	}
	return list
}

func BenchmarkSearch(b *testing.B) {
	list, random := largeList(b), rand.New(rand.NewPCG(7, 8))
	index, sought := NewIndex(list), make([]string, 2000)
	for i := range sought {
		sought[i] = variant(random, list[random.IntN(len(list))])
	}
	var times []time.Duration
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		start := time.Now()
		index.Search(sought[i%len(sought)], Match)
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2]), "median-ns")
	b.ReportMetric(float64(times[len(times)*99/100]), "p99-ns")
}

func BenchmarkNewIndex(b *testing.B) {
	list := largeList(b)
	var index *Index
	before := heapInUse()
	for b.Loop() {
		index = NewIndex(list)
	}
	b.ReportMetric((heapInUse()-before)/(1<<20), "MiB-kept")
	runtime.KeepAlive(index)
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
