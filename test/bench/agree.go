package main

import (
	"bytes"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/engine/score"
)

type outcome struct {
	Result score.Result `json:"score"`
	Reason string       `json:"reason"`
}

func outcomesOf(evaluation *score.Evaluation) map[string]outcome {
	outcomes := map[string]outcome{}
	for _, run := range evaluation.Runs {
		outcomes[run.Name] = outcome{run.Result, run.Reason}
	}
	return outcomes
}

func (b *bench) scoreCommand(file string) *exec.Cmd {
	return exec.Command(b.assay, "score", file, "--algorithms", workload+"/algorithms", "--format", "jsonl")
}

func (b *bench) zenCommand(file string) *exec.Cmd {
	return withEnv(exec.Command("node", workload+"/peer_zen.js", file),
		"NODE_PATH="+filepath.Join(b.tools, "node_modules"))
}

// checkAgreement compares the server, assay score and OPA on every result and reason, and ZEN,
// which gives no reasons, on every result.
func (b *bench) checkAgreement() {
	assay, opa := b.startAssay(), b.startOPA()
	defer assay.stop()
	defer opa.stop()
	var served []score.Evaluation
	for some := range slices.Chunk(b.companies, 1000) {
		var evaluations []score.Evaluation
		assay.call("POST /score_evaluations?wait=1m", listOf(some...), &evaluations)
		served = append(served, evaluations...)
	}
	scored, zen := bytes.Split(output(b.scoreCommand(b.file)), []byte("\n")), bytes.Split(
		output(b.zenCommand(b.file)),
		[]byte("\n"),
	)

	for i, company := range b.companies {
		var byOPA struct {
			Result struct {
				Runs map[string]outcome `json:"runs"`
			} `json:"result"`
		}
		var byCommand score.Evaluation
		var byZEN map[string]score.Result
		opa.call("POST /v1/data/trust/result", fmt.Appendf(nil, `{"input":%s}`, company), &byOPA)
		check(json.Unmarshal(scored[i], &byCommand))
		check(json.Unmarshal(zen[i], &byZEN))
		maps.DeleteFunc(byZEN, func(_ string, result score.Result) bool { return result == "" })

		want := byOPA.Result.Runs
		if !maps.Equal(want, outcomesOf(&served[i])) || !maps.Equal(want, outcomesOf(&byCommand)) ||
			!maps.EqualFunc(want, byZEN, func(o outcome, result score.Result) bool { return o.Result == result }) {
			panic(fmt.Sprintf("company %d: OPA %v, server %v, score %v, ZEN %v", i, want, outcomesOf(&served[i]),
				outcomesOf(&byCommand), byZEN))
		}
	}
	fmt.Printf("The server, assay score, OPA and ZEN agree on %d companies.\n", len(b.companies))
}
