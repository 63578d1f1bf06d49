package db

import (
	"context"
	"slices"
	"strings"
)

// This file is the inverted index from terms to evaluations: FTS5 on SQLite, and GIN on PostgreSQL. Both gather new
// entries and merge them in bulk, so a random key costs a fraction of what it would in a B-tree.

// Indexed is the terms of the evaluation with a seq. A term is lower-case letters and digits of any script.
type Indexed struct {
	Seq   int64
	Terms []string
}

// Index adds evaluations that are not in the index.
func (tx *Tx) Index(evaluations []Indexed) error {
	rows := make([][]any, 0, len(evaluations))
	for _, evaluation := range evaluations {
		for terms := range slices.Chunk(evaluation.Terms, tx.termsAtOnce) {
			rows = append(rows, []any{evaluation.Seq, strings.Join(terms, " ")})
		}
	}
	_, err := tx.InsertRows(tx.insertTerms, rows, "")
	return err
}

// Unindex takes an evaluation out of the index.
func (tx *Tx) Unindex(seq int64) error {
	return tx.Exec("DELETE FROM evaluation_terms WHERE "+tx.termsKey+" = $1", seq)
}

// Terms matches the evaluations that have, of each inner list, at least one term. One that ends with * is a prefix.
type Terms [][]string

func (t Terms) join(and, or, prefix string) string {
	groups := make([]string, len(t))
	for i, terms := range t {
		groups[i] = "(" + strings.ReplaceAll(strings.Join(terms, or), "*", prefix) + ")"
	}
	return strings.Join(groups, and)
}

// Match gives the seqs of up to limit matching evaluations below a seq, highest first.
func (d *DB) Match(ctx context.Context, q Querier, terms Terms, before int64, limit int) ([]int64, error) {
	if !d.IsPostgres() {
		return All[int64](ctx, q, `SELECT rowid FROM evaluation_terms
			WHERE evaluation_terms MATCH $1 AND rowid < $2 ORDER BY rowid DESC LIMIT $3`,
			terms.join(" AND ", " OR ", "*"), before, limit)
	}
	// GIN gives no order, and the planner takes a term that it has not sampled for common enough to scan for.
	// So the index is asked first, in a way that leaves no choice, and the table is scanned only if the term is common.
	const common = 20_000
	query := terms.join(" & ", " | ", ":*")
	seqs, err := All[int64](ctx, q,
		`WITH found AS MATERIALIZED (SELECT seq FROM evaluation_terms WHERE terms @@ $1::tsquery)
		SELECT seq FROM found WHERE seq < $2 LIMIT $3`, query, before, common)
	if len(seqs) == common {
		seqs, err = All[int64](ctx, q, `SELECT seq FROM evaluation_terms
			WHERE terms @@ $1::tsquery AND seq < $2 ORDER BY seq DESC LIMIT $3`, query, before, limit)
	}
	slices.Sort(seqs)
	slices.Reverse(seqs)
	return slices.Compact(seqs[:min(len(seqs), limit)]), err
}
