package engine_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
)

func TestClearingsAreReadOnlyForAHitWhichWaitsIfTheyCannotBe(t *testing.T) {
	t.Parallel()
	algorithm, err := engine.Compile(`return {
  name = "screen", should_run_for = "true", lists = { "watch" },
  generate_context = function(company, world)
    local _, hits = pcall(world.search, "watch", company.name)
    return { hits = #hits }
  end,
  evaluate_context = function(context) return context.hits == 0 and "positive" or "negative" end,
}`, 1)
	if err != nil {
		t.Fatal(err)
	}
	watch := engine.List{List: lists.New([]lists.Entry{{ID: "1", Name: "Zephyr Trading"}}), Version: 1}
	release, asked := engine.NewRelease([]*engine.Algorithm{algorithm}, map[string]engine.List{"watch": watch}), 0
	release.Clearings = func(context.Context, score.CompanyKey, time.Time) (map[string]bool, error) {
		asked++
		return nil, errors.New("the database is down")
	}
	begin := func(name string) *score.Evaluation {
		company, err := score.ParseCompany([]byte(`{"national_id":"1","name":"` + name + `"}`))
		if err != nil {
			t.Fatal(err)
		}
		evaluation := score.NewEvaluation(company, score.Now())
		release.Begin(evaluation, company)
		return evaluation
	}
	if got := begin("Aurora Bakery"); !got.Complete || asked != 0 {
		t.Errorf("with no hit: complete is %v, and the clearings were read %d times", got.Complete, asked)
	}
	if run := begin("Zephyr Trading").Runs[0]; run.Status != score.Waiting || run.Calls != nil || asked != 1 {
		t.Errorf("with a hit: got %+v, and the clearings were read %d times", run, asked)
	}
}

// Stored clearings name these ids, so a release that made others would bring every false match back.
func TestTheIDOfAMatchNeverChanges(t *testing.T) {
	t.Parallel()
	company, err := score.ParseCompany([]byte(
		`{"name":"Aurora","national_id":"1","country":"GB","members":[{"name":"Iván Petrov","document":"P-1","birth_date":"1985"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	answer := []byte(`[{"id":"7","name":"Ivan Petrov","aliases":[],"identifiers":["X"],"kind":"person","fields":{"b":1,"a":2}}]`)
	found, _ := engine.MatchesOf(&score.Evaluation{Runs: []score.Run{{Result: score.Negative, Calls: []score.Call{
		{Request: score.Request{Kind: score.Search, Target: "watch", Subject: "ivan petrov"}, Answer: answer},
		{Request: score.Request{Kind: score.Search, Target: "watch", Subject: "I. Petrov"}, Answer: answer},
	}}}}, company)
	if len(found) != 2 || found[0].ID != "82744805622adb631dbd6095f2597d0b" ||
		found[1].ID != "e92741270b3feea1b3e371238b96eef5" {
		t.Errorf("got %+v", found)
	}
}
