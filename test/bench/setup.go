package main

import (
	"bytes"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
)

const (
	workload      = "test/bench/workload"
	workloadCount = 20_000
)

type bench struct {
	dir, tools string // the first is thrown away, the second kept
	assay, opa string
	file       string   // the workload's companies
	companies  [][]byte // its lines
}

func setUp(withPeers bool) *bench {
	b := &bench{dir: must(os.MkdirTemp("", "assay-bench-")), tools: filepath.Join(must(os.UserCacheDir()), "assay-bench")}
	b.assay, b.opa = filepath.Join(b.dir, "assay"), filepath.Join(b.tools, "opa")
	b.file = filepath.Join(b.dir, "companies.jsonl")
	output(exec.Command("go", "build", "-o", b.assay, "."))
	check(os.MkdirAll(b.tools, 0o700))
	if _, err := os.Stat(b.opa); err != nil && withPeers {
		output(exec.Command("npm", "install", "--prefix", b.tools, "@gorules/zen-engine@0.54.0"))
		output(withEnv(exec.Command("go", "install", "github.com/open-policy-agent/opa@v1.22.4"), "GOBIN="+b.tools))
	}
	lines := output(exec.Command("python3", workload+"/companies.py", strconv.Itoa(workloadCount)))
	check(os.WriteFile(b.file, lines, 0o600))
	b.companies = bytes.Split(bytes.TrimSpace(lines), []byte("\n"))
	return b
}

func withEnv(command *exec.Cmd, variables ...string) *exec.Cmd {
	command.Env = append(os.Environ(), variables...)
	return command
}

func output(command *exec.Cmd) []byte {
	var complaints bytes.Buffer
	command.Stderr = &complaints
	text, err := command.Output()
	if err != nil {
		panic(fmt.Errorf("%s: %w\n%s", command, err, &complaints))
	}
	return text
}

// distinct gives any number of different companies with different members, by marking each round of the workload's.
func (b *bench) distinct(from, to int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i := from; i < to; i++ {
			company := b.companies[i%workloadCount]
			for _, field := range []string{`"national_id":"`, `"document":"`} {
				company = bytes.ReplaceAll(company, []byte(field), strconv.AppendInt([]byte(field), int64(i/workloadCount), 10))
			}
			// Its name ends with its number.
			company = bytes.Replace(company, fmt.Appendf(nil, ` %d",`, i%workloadCount), fmt.Appendf(nil, ` %d",`, i), 1)
			if !yield(company) {
				return
			}
		}
	}
}

// batches gives so many distinct companies, as lists of 1,000.
func (b *bench) batches(count int) iter.Seq[[]byte] {
	const size = 1000
	return func(yield func([]byte) bool) {
		for from := 0; from < count && yield(listOf(slices.Collect(b.distinct(from, from+size))...)); from += size {
		}
	}
}

func (b *bench) writeFile(count int) string {
	file := must(os.CreateTemp(b.dir, "*.jsonl"))
	for company := range b.distinct(0, count) {
		must(file.Write(append(company, '\n')))
	}
	check(file.Close())
	return file.Name()
}

func listOf(values ...[]byte) []byte {
	return append(append([]byte("["), bytes.Join(values, []byte(","))...), ']')
}
