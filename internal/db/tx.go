package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine/score"
)

// Tx is a transaction. Its statements end with the context that began it.
type Tx struct {
	// Actor and Now are those of a [DB.Change].
	Actor string
	Now   time.Time

	dialect
	ctx         context.Context
	tx          *sql.Tx
	entries     []AuditEntry
	afterCommit []func()
}

// System stands in records for Assay itself, so no user may have that name.
const System = "system"

// Change stores all that decide writes, with its audit entries, or nothing if it fails. The changes of all processes
// take turns, so a rule such as "approved by someone else" is plain Go that cannot race. Keep slow work outside.
// A change that was audited has reached the standby, if there is one, when this returns.
func (d *DB) Change(ctx context.Context, actor string, decide func(*Tx) error) error {
	audited, err := d.change(ctx, actor, decide)
	if err != nil || audited.Number == 0 || !d.IsPostgres() {
		return err
	}
	return d.Confirmed(ctx, func(q Querier) error {
		hash, err := One[string](ctx, q, "SELECT hash FROM audit_entries WHERE number = $1", audited.Number)
		if err == nil && hash != audited.Hash {
			return ErrUnreachable // a standby that lacks the change has been promoted since the commit
		}
		return err
	})
}

type preconditionKey struct{}

// WithPrecondition gives a context in which each [DB.Change] first runs check, once its turn has come,
// and is refused with check's error. The preconditions that ctx has already come first.
func WithPrecondition(ctx context.Context, check func(*Tx) error) context.Context {
	return context.WithValue(ctx, preconditionKey{}, append(slices.Clip(preconditionsOf(ctx)), check))
}

func preconditionsOf(ctx context.Context) []func(*Tx) error {
	checks, _ := ctx.Value(preconditionKey{}).([]func(*Tx) error)
	return checks
}

// change gives the last audit entry that it wrote, if any.
func (d *DB) change(ctx context.Context, actor string, decide func(*Tx) error) (audited AuditHead, err error) {
	if err := d.changing.Acquire(ctx, 1); err != nil {
		return audited, classify(err)
	}
	defer d.changing.Release(1)
	err = d.Write(ctx, func(tx *Tx) error {
		if err := tx.Lock("change"); err != nil {
			return err
		}
		tx.Actor, tx.Now = actor, score.Now()
		for _, check := range preconditionsOf(ctx) {
			if err := check(tx); err != nil {
				return err
			}
		}
		if err := decide(tx); err != nil {
			return err
		}
		if err := tx.chainAudit(); err != nil || len(tx.entries) == 0 {
			return err
		}
		audited, err = ReadAuditHead(ctx, tx)
		return err
	})
	return audited, err
}

// Write is a transaction that does not wait its turn among the changes, and cannot be audited.
func (d *DB) Write(ctx context.Context, write func(*Tx) error) error {
	return d.transact(ctx, d.writers, nil, func(tx *Tx) error {
		if d.beginWrite == "" {
			return write(tx)
		}
		stranded, err := One[bool](ctx, tx, d.beginWrite)
		if err != nil {
			return err
		}
		if stranded {
			return errNoSynchronousStandby
		}
		return write(tx)
	})
}

// Snapshot lets read see the database as it was at one moment, while writes go on.
func (d *DB) Snapshot(ctx context.Context, read func(*Tx) error) error {
	return d.transact(ctx, d.readers, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead}, read)
}

func (d *DB) transact(ctx context.Context, pool *sql.DB, options *sql.TxOptions, use func(*Tx) error) error {
	return d.guard(ctx, func(ctx context.Context) error {
		ctx, abandon := context.WithCancelCause(ctx)
		defer abandon(nil)
		begun, err := pool.BeginTx(ctx, options)
		if err != nil {
			return classify(err)
		}
		defer func() { _ = begun.Rollback() }() // it does nothing after a commit
		tx := &Tx{dialect: d.dialect, ctx: ctx, tx: begun}
		if !d.IsPostgres() {
			tx.ctx = context.WithoutCancel(ctx) // or the driver would start a goroutine for each statement
		}
		if err := use(tx); err != nil {
			return err
		}
		if d.IsPostgres() {
			defer time.AfterFunc(commitPatience, func() { abandon(errSlowCommit) }).Stop()
		}
		if err := begun.Commit(); err != nil {
			if errors.Is(context.Cause(ctx), errSlowCommit) {
				return errSlowCommit
			}
			return classify(err)
		}
		for _, then := range tx.afterCommit {
			then()
		}
		return nil
	})
}

// AfterCommit runs a function if the transaction is committed. A crash may come between the two.
func (tx *Tx) AfterCommit(then func()) { tx.afterCommit = append(tx.afterCommit, then) }

// Lock waits until no other transaction has the lock of this name, and holds it to the end of this one.
func (tx *Tx) Lock(name string) error {
	if tx.lock == "" {
		return nil
	}
	return tx.Exec(tx.lock, name)
}

func (tx *Tx) query(_ context.Context, query string, args []any, read func(*sql.Rows) error) error {
	return runQuery(tx.ctx, tx.tx, query, args, read)
}

// Exec runs a statement.
func (tx *Tx) Exec(statement string, args ...any) error {
	_, err := tx.Count(statement, args...)
	return err
}

// Count runs a statement, and counts the rows that it changed.
func (tx *Tx) Count(statement string, args ...any) (int, error) {
	args, err := allToSQL(args)
	if err != nil {
		return 0, err
	}
	return affected(tx.tx.ExecContext(tx.ctx, statement, args...))
}

func affected(result sql.Result, err error) (int, error) {
	if err != nil {
		return 0, classify(err)
	}
	count, err := result.RowsAffected()
	return int(count), err
}

// Insert adds a struct, or a pointer to one, as a row.
func (tx *Tx) Insert(table string, row any) error { return tx.insert(table, row, "") }

// Put is [Tx.Insert] that replaces any row with the same key, such as "name, version".
func (tx *Tx) Put(table, key string, row any) error {
	var sets []string
	for _, column := range columnsOf(reflect.Indirect(reflect.ValueOf(row)).Type()) {
		sets = append(sets, fmt.Sprintf("%q = excluded.%[1]q", column.name))
	}
	return tx.insert(table, row, "ON CONFLICT ("+key+") DO UPDATE SET "+strings.Join(sets, ", "))
}

func (tx *Tx) insert(table string, row any, onConflict string) error {
	value := reflect.Indirect(reflect.ValueOf(row))
	var names []string
	var values []any
	for _, column := range columnsOf(value.Type()) {
		names, values = append(names, `"`+column.name+`"`), append(values, column.of(value))
	}
	_, err := tx.InsertRows("INSERT INTO "+table+" ("+strings.Join(names, ", ")+")", [][]any{values}, onConflict)
	return err
}

// InsertRows is the quick way to add many rows, and counts those that it added or changed. The statement is
// insert, which names the table and the columns, then the rows, and then onConflict. No two rows may have one key.
func (tx *Tx) InsertRows(insert string, rows [][]any, onConflict string) (count int, err error) {
	if !tx.IsPostgres() && len(rows) > 1 {
		// The driver looks a numbered parameter up by its name, for each row.
		return tx.execEach(insert+" VALUES (?"+strings.Repeat(", ?", len(rows[0])-1)+") "+onConflict, rows)
	}
	const rowsAtOnce = 128 // to spare round trips
	for some := range slices.Chunk(rows, rowsAtOnce) {
		added, err := tx.Count(insert+valuesOf(some)+onConflict, slices.Concat(some...)...)
		if count += added; err != nil {
			return count, err
		}
	}
	return count, nil
}

// execEach suits SQLite, which has no round trips, and is slow to compile a statement.
func (tx *Tx) execEach(statement string, rows [][]any) (count int, err error) {
	prepared, err := tx.tx.PrepareContext(tx.ctx, statement)
	if err != nil {
		return 0, classify(err)
	}
	defer prepared.Close()
	for _, row := range rows {
		args, err := allToSQL(row)
		if err != nil {
			return count, err
		}
		changed, err := affected(prepared.ExecContext(tx.ctx, args...))
		if count += changed; err != nil {
			return count, err
		}
	}
	return count, nil
}

func valuesOf(rows [][]any) string {
	var args Args
	lists := make([]string, len(rows))
	for i, row := range rows {
		lists[i] = List(&args, row)
	}
	return " VALUES " + strings.Join(lists, ", ") + " "
}
