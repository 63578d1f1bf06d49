package links

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/scripts"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// held is a company whose members are given as documents and shares.
func held(id string, holdings ...any) *score.Company {
	var members []string
	for i := 0; i < len(holdings); i += 2 {
		members = append(members, fmt.Sprintf(`{"name":"","document":%q,"share":%v}`, holdings[i], holdings[i+1]))
	}
	return must(score.ParseCompany(fmt.Appendf(nil,
		`{"name":"Company %s","national_id":%[1]q,"country":"GB","members":[%s]}`, id, strings.Join(members, ","))))
}

func ownersOf(t *testing.T, companies ...*score.Company) *Owners {
	memory := NewMemory([]keys.Field{keys.Documents})
	for _, company := range companies {
		memory.Add(company, now)
	}
	return must(memory.View().Owners(t.Context(), &Asker{Company: companies[0]}))
}

func sharesOf(owners *Owners) string {
	var parts []string
	for _, party := range owners.Ultimate {
		parts = append(parts, fmt.Sprint(party.Document, " ", party.Share))
	}
	return fmt.Sprintf("%v, unknown %v, cyclic %v, truncated %v", parts, owners.UnknownShare, owners.Cyclic, owners.Truncated)
}

func TestEffectiveShares(t *testing.T) {
	chain := []*score.Company{}
	for i := range 2 * MaxLevels {
		chain = append(chain, held(fmt.Sprint("C", i), fmt.Sprint("C", i+1), 100))
	}
	for want, companies := range map[string][]*score.Company{
		"[P 70 Q 30], unknown 0, cyclic false, truncated false": {
			held("A", "B", 50, "C", 50), held("B", "P", 100), held("C", "P", 40, "Q", 60),
		},
		"[P 66.666667 Q 33.333333], unknown 0, cyclic true, truncated false": {
			held("A", "B", 50, "P", 50), held("B", "A", 50, "Q", 50),
		},
		"[], unknown 100, cyclic true, truncated false":         {held("A", "B", 100), held("B", "A", 100)},
		"[P 30], unknown 70, cyclic false, truncated false":     {held("A", "P", 10, "P", `"20 %"`, "B", 50, "Q", "null"), held("B")},
		"[P 50 Q 50], unknown 0, cyclic false, truncated false": {held("A", "P", 100, "Q", 100)},
		"[], unknown 100, cyclic false, truncated true":         chain,
	} {
		if got := sharesOf(ownersOf(t, companies...)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

var starters = engine.NewRelease(must(engine.CompileDir(scripts.Files)), map[string]engine.List{"sanctions": {
	Version: 1, List: lists.New([]lists.Entry{{Name: "Viktor Blackwater", Identifiers: []string{"P0", "P1"}}}),
}})

func offline(t *testing.T, companies []*score.Company) []*score.Evaluation {
	return NewOffline(starters, score.DefaultPolicy, nil, companies, now).Evaluate(t.Context(), companies)
}

func TestTheFiftyPercentRuleAgreesWithAPlainFixpointOnAnyGraph(t *testing.T) {
	random, blockedInAll := rand.New(rand.NewPCG(3, 4)), 0
	for range 40 {
		holders, companies := make([][4]string, 8), make([]*score.Company, 8)
		for i := range companies {
			var holdings []any
			for quarter := range holders[i] {
				holders[i][quarter] = fmt.Sprint([]string{"C", "P"}[random.IntN(2)], random.IntN(8))
				holdings = append(holdings, holders[i][quarter], 25)
			}
			companies[i] = held(fmt.Sprint("C", i), holdings...)
		}
		blocked := map[string]bool{"P0": true, "P1": true}
		for range companies {
			for i, quarters := range holders {
				count := 0
				for _, holder := range quarters {
					count += map[bool]int{true: 1}[blocked[holder]]
				}
				blocked[fmt.Sprint("C", i)] = count >= 2
			}
		}
		for i, evaluation := range offline(t, companies) {
			want := map[bool]score.Result{true: score.Negative, false: score.Positive}[blocked[fmt.Sprint("C", i)]]
			if run := evaluation.Run("sanctioned_ownership"); run.Result != want {
				t.Fatalf("C%d of %v: got %s: %s", i, holders, run.Verdict(), run.Explanation())
			}
			blockedInAll += map[score.Result]int{score.Negative: 1}[want]
		}
		owners := ownersOf(t, companies...)
		sum := owners.UnknownShare
		for _, party := range owners.Ultimate {
			sum += party.Share
		}
		if math.Abs(sum-100) > 1e-4 || owners.UnknownShare > 0 && !owners.Cyclic {
			t.Fatalf("%v: got %s", holders, sharesOf(owners))
		}
	}
	if blockedInAll < 20 {
		t.Errorf("only %d were blocked", blockedInAll)
	}
}

func TestAVeryWideGraphKeepsItsLargestHoldersWithinTheBudgets(t *testing.T) {
	var holdings []any
	for i := range 9000 {
		holdings = append(holdings, fmt.Sprint("S", i), 0.005)
	}
	company := held("A", append(holdings, "P0", 55)...)
	if owners := ownersOf(t, company); !owners.Truncated || len(owners.Parties) != maxParties || owners.UnknownShare != 20.005 {
		t.Errorf("got %d parties, and %v unknown", len(owners.Parties), owners.UnknownShare)
	}
	if run := offline(t, []*score.Company{company})[0].Run("sanctioned_ownership"); run.Result != score.Negative {
		t.Errorf("got %s: %s", run.Verdict(), run.Explanation())
	}
}

func TestCountsStopAtTheirLimitAndSaySo(t *testing.T) {
	memory := NewMemory([]keys.Field{"country"})
	var asker *Asker
	for i := range MaxCount + 2 {
		asker, _ = memory.Add(held(fmt.Sprint(i%7+1)), now.Add(time.Duration(i-MaxCount-1)*time.Hour))
	}
	for window, want := range map[string]Count{
		"30m": {}, "3h": {3, 3, false}, "10000h": {MaxCount, 6, false}, "10001h": {MaxCount, 6, true},
	} {
		if got := must(memory.View().Count(t.Context(), asker, "country", window)); *got != want {
			t.Errorf("%s: got %+v, want %+v", window, got, want)
		}
	}
}
