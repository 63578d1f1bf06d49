package db

import "strings"

// dialect is the SQL that differs between the two databases.
type dialect struct {
	name   string
	path   string            // of SQLite's file
	types  *strings.Replacer // turns those of the schema files into the database's own
	tables string            // lists the tables that the schema made

	beginWrite  string // begins a transaction that writes, and gives 1 if its commit would wait for a missing standby
	lock        string // takes the lock named $1 until the transaction ends
	insertTerms string // followed by rows of seq and terms
	termsAtOnce int    // in one row
	termsKey    string // the column of evaluation_terms that holds the seq
}

// SQLite has one writer at a time, and a transaction is it from its start, so it needs no locks.
var sqliteDialect = dialect{
	name:        "sqlite",
	types:       strings.NewReplacer("BIGINT", "INTEGER", "DOUBLE PRECISION", "REAL"),
	tables:      "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%'",
	insertTerms: "INSERT INTO evaluation_terms (rowid, terms)",
	termsAtOnce: 1 << 30,
	termsKey:    "rowid",
}

var postgresDialect = dialect{
	name: "postgres",
	// The C collation sorts text by its bytes, as SQLite does, and does not change with the system's libraries.
	types: strings.NewReplacer(" TEXT", ` TEXT COLLATE "C"`, " BLOB", " BYTEA", " WITHOUT ROWID", ""),
	tables: `SELECT tablename FROM pg_tables
		WHERE schemaname = current_schema() AND tablename NOT IN ('evaluation_terms', 'standby_timelines')`,
	// A commit must be on disk whatever the server's default is, and a process that hangs must not keep its locks.
	beginWrite: `SELECT (current_setting('synchronous_standby_names') <> ''
			AND NOT EXISTS (SELECT FROM pg_stat_replication WHERE sync_state IS DISTINCT FROM 'async'))::int
		FROM set_config('idle_in_transaction_session_timeout', '30s', true) idle,
			set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true) durable`,
	lock:        "SELECT pg_advisory_xact_lock(hashtext(current_schema()), hashtext($1))",
	insertTerms: "INSERT INTO evaluation_terms (seq, terms)",
	termsAtOnce: 20_000, // a tsvector holds a megabyte
	termsKey:    "seq",
}

// IsPostgres reports whether the database is a server, and not a file.
func (d dialect) IsPostgres() bool { return d.name == "postgres" }

// Path is SQLite's file, and empty for PostgreSQL.
func (d dialect) Path() string { return d.path }
