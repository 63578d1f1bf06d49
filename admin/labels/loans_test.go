package labels_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/labels"
	"github.com/assay-engine/assay/internal/files"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// These loans are the US Small Business Administration's, as Li, Mickel and Taylor (2018) published them.
// The test works out every figure again from the file, with no code of Assay's.

type loan struct {
	id, term, realEstate, employees int
	defaulted                       bool
}

func rule(name, returns string) string {
	return fmt.Sprintf(`return {
  name = %q,
  should_run_for = "true",
  generate_context = function(company) return { term = company.term, secured = company.real_estate, staff = company.no_emp } end,
  evaluate_context = function(loan) return %s end,
}`, name, returns)
}

var loanRules = []string{
	rule("collateral", `loan.secured == 1 and "positive" or "negative"`),
	rule("staff", `loan.staff >= 3 and "positive" or "negative"`),
	rule("term", `math.floor(loan.term / 4) - 20`),
}

// points are those of the rules, in their order.
func (l loan) points() []int {
	sign := map[bool]int{true: 1, false: -1}
	return []int{sign[l.realEstate == 1], sign[l.employees >= 3], l.term/4 - 20}
}

func (l loan) score() int { return l.points()[0] + l.points()[1] + l.points()[2] }

func countLoans(loans []loan, flagged func(loan) bool) labels.Counts {
	cells := map[[2]bool]int{}
	for _, l := range loans {
		cells[[2]bool{l.defaulted, flagged(l)}]++
	}
	return labels.Counts{
		Caught: cells[[2]bool{true, true}], Missed: cells[[2]bool{true, false}],
		FalseAlarms: cells[[2]bool{false, true}], Passed: cells[[2]bool{false, false}],
	}
}

// lend scores every loan twice, and labels it from the file as it was published.
func lend(t *testing.T) (server *Server, loans []loan) {
	published, err := os.ReadFile(testkit.SharedData(t, "sba_loans.csv"))
	Check(t, err)
	rows, err := csv.NewReader(bytes.NewReader(published)).ReadAll()
	Check(t, err)
	var companies []string
	for _, row := range rows[1:] {
		cell := func(column string) int {
			value, err := strconv.Atoi(row[slices.Index(rows[0], column)])
			Check(t, err)
			return value
		}
		l := loan{cell("LoanNr_ChkDgt"), cell("Term"), cell("RealEstate"), cell("NoEmp"), cell("Default") == 1}
		loans, companies = append(loans, l), append(companies,
			Company(l.id, fmt.Sprintf(`"term":%d,"real_estate":%d,"no_emp":%d`, l.term, l.realEstate, l.employees)))
	}
	server = Start(t, Options{})
	server.Deploy(append(loanRules, policy("default", 0))...)
	for some := range slices.Chunk(slices.Concat(companies, companies), 500) {
		server.Score(some...)
	}
	options := files.Options{
		Map: map[string]string{"national_id": "LoanNr_ChkDgt", "label": "Default"}, Set: map[string]string{"country": "GB"},
	}
	file, err := labels.ReadFile(bytes.NewReader(published), options, labels.Spellings{Bad: []string{"1"}, Good: []string{"0"}})
	Check(t, err)
	receipt, err := file.Send(func(part []labels.NewLabel) (*labels.Receipt, error) { return new(send(server, part...)), nil })
	Check(t, err)
	same(t, "the receipt", labels.Receipt{Recorded: 2102}, *receipt)
	return server, loans
}

func TestTheQualityOfRealLoans(t *testing.T) {
	t.Parallel()
	server, loans := lend(t)
	got := Get[labels.Quality](server.Caller, "/quality")
	same(t, "the outcomes", []int{686, 1416}, []int{got.Bad, got.Good})
	same(t, "collateral", labels.Counts{Caught: 660, Missed: 26, FalseAlarms: 865, Passed: 551}, got.Algorithms[0].Counts)
	same(t, "the policy", countLoans(loans, func(l loan) bool { return l.score() < 0 }), got.Decisions.Counts)
	for i, algorithm := range got.Algorithms {
		alone := func(l loan) bool { return l.points()[i] < 0 && slices.Min(slices.Delete(l.points(), i, i+1)) >= 0 }
		same(t, algorithm.Name, countLoans(loans, func(l loan) bool { return l.points()[i] < 0 }), algorithm.Counts)
		same(t, algorithm.Name+" alone", countLoans(loans, alone).Caught, algorithm.CaughtAlone)
	}

	var wins, ks float64
	for _, each := range loans {
		at := each.score()
		below := countLoans(loans, func(l loan) bool { return l.score() < at })
		if ks = max(ks, math.Abs(float64(below.Caught)/686-float64(below.FalseAlarms)/1416)); !each.defaulted {
			wins += float64(below.Caught) + float64(countLoans(loans, func(l loan) bool { return l.score() == at }).Caught)/2
		}
	}
	same(t, "AUC and KS", []float64{wins / 686 / 1416, ks}, []float64{*got.Score.AUC, *got.Score.KS})
	t.Logf("AUC %v, KS %v, %+v", *got.Score.AUC, *got.Score.KS, got.Decisions.Counts)
}

func TestABacktestOfRealLoansCountsEachOnce(t *testing.T) {
	t.Parallel()
	server, loans := lend(t)
	server.Upload(policy("default", 3))
	got := backtest(server, `{"versions": {"default": 2}}`)
	want := backtests.Labels{
		Before: countLoans(loans, func(l loan) bool { return l.score() < 0 }),
		After:  countLoans(loans, func(l loan) bool { return l.score() < 3 }),
	}
	same(t, "the labels", want, got.Labels)
	same(t, "the evaluations", 2*len(loans), got.Examined)
	said := fmt.Sprintf("catches %d more, wrongly flags %d more",
		want.After.Caught-want.Before.Caught, want.After.FalseAlarms-want.Before.FalseAlarms)
	if !strings.HasSuffix(got.Summary, said) {
		t.Errorf("the summary is %q, want it to end in %q", got.Summary, said)
	}
}
