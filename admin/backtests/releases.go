package backtests

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/queue"
)

// proposal is a backtest's change, compiled. It is safe for concurrent use.
type proposal struct {
	catalog.Changeset
	catalog *catalog.Catalog
	base    int // the release that was live when the backtest began

	counts *queue.Recounter

	scripts    []*engine.Algorithm
	algorithms []string // those among the scripts, which are in the report whatever comes of them

	reads map[string][]string // for each policy among the scripts, the live algorithms that it reads
}

func newProposal(ctx context.Context, versions *catalog.Catalog, backtest *Backtest) (*proposal, error) {
	p := &proposal{Changeset: backtest.Change, catalog: versions, base: backtest.Release, reads: map[string][]string{}}
	base, err := versions.BareRelease(ctx, p.base)
	if err != nil {
		return nil, err
	}
	for name, version := range p.Versions {
		script, err := versions.Algorithm(ctx, name, version)
		if err != nil {
			return nil, &failure{fmt.Sprintf("version %d of %s cannot be loaded", version, name), err}
		}
		if p.scripts = append(p.scripts, script); !script.IsPolicy() {
			p.algorithms = append(p.algorithms, name)
			continue
		}
		p.reads[name] = slices.DeleteFunc(script.RunsRead(), func(read string) bool {
			return base.Algorithm(read) == nil || slices.Contains(p.Retire, read)
		})
	}
	return p, nil
}

// lacksFor reports whether a release lacks an algorithm that a policy names, or that the change has it read.
func (p *proposal) lacksFor(policy string, release *engine.Release) bool {
	script := release.Policy(policy)
	lacks := func(name string) bool { return release.Algorithm(name) == nil }
	return script != nil &&
		slices.ContainsFunc(slices.Concat(script.Algorithms, script.Optional, p.reads[script.Name]), lacks)
}

// madeIn gives the release that an evaluation was decided under, with the change made in it. So what later releases
// did to other scripts and lists does not count as this change's doing.
func (p *proposal) madeIn(ctx context.Context, from origin) (*engine.Release, error) {
	then, err := p.catalog.BareRelease(ctx, from.scripts)
	if err != nil {
		return nil, err
	}
	changed := then.With(p.scripts, p.Retire, nil)
	if p.lacksFor(from.policy, changed) {
		// The policy would lack an algorithm, which was not yet live or is now retired. The change was made for the
		// scripts of its own time, so those are used.
		base, err := p.catalog.BareRelease(ctx, p.base)
		if err != nil {
			return nil, err
		}
		changed = base.With(p.scripts, p.Retire, nil)
	}
	listed, err := p.catalog.BareRelease(ctx, from.lists)
	if err != nil {
		return nil, err
	}
	changed.Lists, err = p.listsFor(ctx, then, changed, listed.Lists)
	return changed, err
}

// origin is the releases whose scripts and whose lists an evaluation used, and its policy.
type origin struct {
	scripts, lists int
	policy         string
}

func originOf(evaluation *score.Evaluation) origin {
	return origin{evaluation.Release, evaluation.ListsFrom(), evaluation.Policy}
}

// listsFor gives the version of every list, and loads only those that an algorithm which runs again may read.
func (p *proposal) listsFor(
	ctx context.Context, then, changed *engine.Release, pinned map[string]engine.List,
) (_ map[string]engine.List, err error) {
	lists := map[string]engine.List{}
	maps.Copy(lists, pinned)
	for name, version := range p.Lists {
		if lists[name].Version != version {
			lists[name] = engine.List{Version: version}
		}
	}
	isOther := func(list string) bool { return lists[list].Version != pinned[list].Version }
	for _, algorithm := range changed.Algorithms {
		if !slices.ContainsFunc(algorithm.Lists, isOther) && !isNewTo(then, changed, algorithm) {
			continue
		}
		for _, name := range algorithm.Lists {
			if list, exists := lists[name]; exists && list.List == nil {
				if lists[name], err = p.catalog.List(ctx, name, list.Version); err != nil {
					return nil, err
				}
			}
		}
	}
	return lists, nil
}

// isNewTo reports whether some policy runs this version of an algorithm after the change, and did not before.
func isNewTo(then, changed *engine.Release, algorithm *engine.Algorithm) bool {
	same := func(other *engine.Algorithm) bool { return other.ID() == algorithm.ID() }
	newUnder := func(policy string) bool {
		return slices.ContainsFunc(changed.AlgorithmsUnder(policy), same) &&
			!slices.ContainsFunc(then.AlgorithmsUnder(policy), same)
	}
	return newUnder(score.DefaultPolicy) ||
		slices.ContainsFunc(changed.Policies, func(policy *engine.Algorithm) bool { return newUnder(policy.Name) })
}

// changedReleases keeps what [proposal.madeIn] gives for one batch. Kept for longer, they would hold every version
// of a list in memory.
type changedReleases map[origin]*engine.Release

func (p *proposal) compare(
	ctx context.Context, known *changedReleases, evaluation *score.Evaluation, company *score.Company,
) (none engine.Comparison, err error) {
	from := originOf(evaluation)
	release := (*known)[from]
	if release == nil {
		if release, err = p.madeIn(ctx, from); err != nil {
			return none, &failure{fmt.Sprintf("release %d or its lists cannot be loaded", evaluation.Release), err}
		}
		if len(*known) == 0 || len(*known) == maxKnown {
			*known = changedReleases{}
		}
		(*known)[from] = release
	}
	release.Recount = p.counts.For(ctx, evaluation, company, &err)
	comparison := release.Compare(evaluation, company, p.algorithms...)
	return comparison, err
}

// maxKnown covers the evaluations of neighbouring releases and of several policies, which come mixed.
const maxKnown = 16
