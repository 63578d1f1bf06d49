package lists_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
)

func asked(t testing.TB, list *lists.List, request score.Request) *score.Call {
	answer, err := list.Answer(request)
	if err != nil {
		t.Fatal(err)
	}
	return &score.Call{Request: request, Answer: answer}
}

func TestAnUpdateAltersExactlyTheAnswersThatDiffer(t *testing.T) {
	const words = 14
	random := rand.New(rand.NewPCG(3, 4))
	entries := inventedList(random, 200, words)
	before, altered, kept := lists.New(entries), 0, 0
	for day := range 30 {
		entries = slices.DeleteFunc(entries, func(lists.Entry) bool { return random.IntN(40) == 0 })
		entries[random.IntN(len(entries))].Name = invented(random, 0, words).Name
		for i := range 5 {
			entries = append(entries, invented(random, 1000+10*day+i, words))
		}
		after := before.Apply(before.Diff(entries))
		update := lists.NewUpdate(before, after)
		for i := range 60 {
			probe := invented(random, 0, words)
			if i < 8 {
				probe = entries[len(entries)-1-i]
			}
			for _, request := range []score.Request{
				lookUp(probe.Identifiers[0]), search(probe.Name, ""), search(probe.Name, `{"threshold":0.6}`),
				search(probe.Name, `{"limit":1,"offset":1}`), search(probe.Name, `{"kind":"company"}`),
			} {
				call := asked(t, before, request)
				differs := !bytes.Equal(call.Answer, asked(t, after, request).Answer)
				if update.Alters(call) != differs {
					t.Fatalf(
						"day %d: %s %s %s: the answers differ: %t",
						day,
						request.Kind,
						request.Subject,
						request.Params,
						differs,
					)
				}
				if differs {
					altered++
				} else {
					kept++
				}
			}
		}
		before = after
	}
	if altered < 100 || kept < 100 {
		t.Errorf("%d answers were altered and %d were not, which is too few to tell", altered, kept)
	}
}
