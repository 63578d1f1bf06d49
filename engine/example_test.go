package engine_test

import (
	"context"
	"fmt"
	"log"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
)

// An application scores a company in its own process, and replays the decision.
func Example() {
	algorithm, err := engine.CompileNew(`return {
	  name = "has_owners",
	  should_run_for = 'company.country == "BR"',
	  weight = 2,
	  generate_context = function(company)
	    return { owners = #company.members }
	  end,
	  evaluate_context = function(context)
	    if context.owners == 0 then
	      return "negative", "nobody owns it"
	    end
	    return "positive", context.owners .. " on record"
	  end,
	}`, 1)
	if err != nil {
		log.Fatal(err)
	}
	release := engine.NewRelease([]*engine.Algorithm{algorithm}, nil)

	company, err := score.ParseSubmission([]byte(`{"name": "Padaria Aurora", "national_id": "11.222.333/0001-81",
	  "country": "BR", "members": [{"name": "Ana Lima", "document": "123"}]}`))
	if err != nil {
		log.Fatal(err)
	}
	evaluation := release.Evaluate(context.Background(), company, score.Now(), nil)
	fmt.Println(evaluation.TrustScore, evaluation.Runs[0].Reason)

	replay, err := release.Replay(evaluation)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("replays:", replay.Matches)
	// Output:
	// 2 1 on record
	// replays: true
}
