// Package filter applies the where and rank_by of leaderboards, webhooks, backtests and exports to stored evaluations.
// They meet every evaluation, so only as much of one is decoded as the expressions can read.
//
//   - [Compile] makes a [Filter], which gives a [Verdict] on each evaluation.
//   - errors.go counts the evaluations on which an expression failed, and explains the last.
package filter

import (
	"strings"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/engine/selector"
	"github.com/assay-engine/assay/internal/record"
)

// Filter is safe for concurrent use.
type Filter struct {
	where, rankBy           *selector.Expression // nil if not given
	readsCompany, readsRuns bool
}

// Compile takes two expressions, of which either may be empty. The error is [score.Diagnostics].
func Compile(where, rankBy string) (*Filter, error) {
	f := new(Filter)
	var faults score.Diagnostics
	f.where = f.compile(&faults, "where", where, "!", "must be true or false, as trust_score > 0 is")
	f.rankBy = f.compile(&faults, "rank_by", rankBy, "-", "must be a number, as trust_score is")
	return f, faults.Err()
}

// compile refuses a result of the wrong type by trying on it an operator that takes only the right one.
func (f *Filter) compile(faults *score.Diagnostics, field, source, operator, requirement string) *selector.Expression {
	if source == "" {
		return nil
	}
	expression, err := selector.CompileFilter(source)
	if err != nil {
		*faults = append(*faults, inField(field, err)...)
		return nil
	}
	if _, err := selector.CompileFilter(operator + "(" + source + "\n)"); err != nil {
		faults.Add(field, "%s", requirement)
	}
	f.readsCompany = f.readsCompany || expression.UsesCompany()
	f.readsRuns = f.readsRuns || strings.Contains(source, "results")
	return expression
}

func inField(field string, err error) score.Diagnostics {
	faults := score.DiagnosticsOf(err)
	for i := range faults {
		faults[i].Field = field
	}
	return faults
}

// ReadsCompany reports whether a verdict may depend on the snapshot, which an erasure takes away.
func (f *Filter) ReadsCompany() bool { return f.readsCompany }

// Verdict is what a filter makes of an evaluation.
type Verdict struct {
	Complete bool           // the evaluation's
	Policy   string         // likewise
	Subject  *score.Subject // nil once the company has been erased
	Matches  bool
	Score    float64
	Fault    error // an expression failed, and so nothing matches; it may quote the company
	Erased   error // the same on a tombstone, whose snapshot the expression needs
}

// Apply fails only on a damaged record. After a member's erasure an expression can still read the company's name,
// national id and country. After the company's own, nothing that reads the company matches.
func (f *Filter) Apply(rec record.Record) (Verdict, error) {
	summary, err := rec.Summary()
	if err != nil {
		return Verdict{}, err
	}
	env := selector.Env{Evaluation: summary.Evaluation}
	switch {
	case f.readsCompany:
		env.Evaluation, env.Company, err = rec.Open()
	case f.readsRuns:
		env.Evaluation, err = rec.Evaluation()
	}
	if err != nil {
		return Verdict{}, err
	}
	return f.judge(env, summary.Subject), nil
}

// ApplyOpen is [Filter.Apply] for a caller that has decoded an evaluation already, and found its company there.
func (f *Filter) ApplyOpen(evaluation *score.Evaluation, company *score.Company) Verdict {
	return f.judge(selector.Env{Evaluation: evaluation, Company: company}, &company.Subject)
}

func (f *Filter) judge(env selector.Env, subject *score.Subject) Verdict {
	verdict := Verdict{Complete: env.Evaluation.Complete, Policy: env.Evaluation.Policy, Subject: subject}
	switch {
	case !f.readsCompany:
		verdict.Matches, verdict.Score, verdict.Fault = f.evaluate(env)
	case env.Company != nil:
		env.Company = env.Company.Normalized() // an old snapshot may spell its country otherwise
		verdict.Matches, verdict.Score, verdict.Fault = f.evaluate(env)
	case subject != nil:
		env.Erased = new(subject.Normalized())
		verdict.Matches, verdict.Score, verdict.Erased = f.evaluate(env)
	}
	return verdict
}

func (f *Filter) evaluate(env selector.Env) (matches bool, rank float64, err error) {
	if f.where != nil {
		if matches, err := f.where.Bool(env); err != nil {
			return false, 0, inField("where", err)
		} else if !matches {
			return false, 0, nil
		}
	}
	if f.rankBy != nil {
		if rank, err = f.rankBy.Number(env); err != nil {
			return false, 0, inField("rank_by", err)
		}
	}
	return true, rank, nil
}
