package main

import (
	"crypto/rand"
	"flag"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5"
)

var postgres = flag.String("postgres", "",
	"the URL of a PostgreSQL in which to make a database for each empty server, in place of SQLite")

// newPostgresDatabase gives its URL.
func newPostgresDatabase() (address string, drop func()) {
	exec := func(statement string) {
		connection := must(pgx.Connect(ctx, *postgres))
		must(connection.Exec(ctx, statement))
		check(connection.Close(ctx))
	}
	name, parsed := "bench_"+strings.ToLower(rand.Text()), must(url.Parse(*postgres))
	exec("CREATE DATABASE " + name)
	parsed.Path = name
	return parsed.String(), func() { exec("DROP DATABASE " + name + " WITH (FORCE)") }
}
