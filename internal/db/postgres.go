package db

import (
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const postgresConnections = 16

func (d *DB) connectPostgres(url string) error {
	config, err := parsePostgresURL(url)
	if err != nil {
		return err
	}
	// Named statements and settings of a session do not survive PgBouncer, so none are used.
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = probeTimeout
	}
	if config.ValidateConnect == nil {
		config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite // of several hosts, the primary
	}
	pool := stdlib.OpenDB(*config)
	pool.SetMaxOpenConns(postgresConnections)
	pool.SetMaxIdleConns(postgresConnections)
	pool.SetConnMaxIdleTime(time.Minute)
	d.dialect, d.readers, d.writers = postgresDialect, pool, pool
	d.health.probes = stdlib.OpenDB(*config) // apart, so that a busy pool is not taken for a dead server
	d.health.toSearch = time.Duration(1+len(config.Fallbacks)) * config.ConnectTimeout
	return nil
}

var errPostgresURL = errors.New(
	"must be postgres://USER:PASSWORD@HOST/NAME, with any @ / % or space in the password written as %40 %2F %25 or %20")

// parsePostgresURL keeps the password out of errors. pgx does so only where the URL is well formed: it takes part of
// a password with an @ or a / for the name of the host or the database, which it then prints.
func parsePostgresURL(url string) (*pgx.ConnConfig, error) {
	_, rest, _ := strings.Cut(url, ":")
	rest, hasSlashes := strings.CutPrefix(rest, "//")
	address, _, _ := strings.Cut(rest, "?")
	if !hasSlashes || strings.LastIndex(address, "@") > strings.IndexAny(address, "@/") {
		return nil, errPostgresURL
	}
	config, err := pgx.ParseConfig(url)
	if failure, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		if strings.Contains(failure.Error(), "failed to parse as URL") {
			return nil, errPostgresURL // its cause quotes what it could not read
		}
		failure.ConnString = "postgres://…"
	}
	return config, err
}

// postgresOutage gives the refusal for an error that may pass by itself, or nil.
func postgresOutage(err error) error {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return ErrUnreachable
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return outageOfState(failure.Code)
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return ErrUnreachable
	}
	for _, cause := range []error{io.EOF, io.ErrUnexpectedEOF, driver.ErrBadConn, pgconn.ErrConnClosed} {
		if errors.Is(err, cause) {
			return ErrUnreachable
		}
	}
	return nil
}

func outageOfState(code string) error {
	const (
		diskFull = "53100"
		// The connection, a deadlock, resources, a shutdown, the system; a read-only server and our own idle timeout.
		passing = "08 40 53 57 58 25006 25P03"
	)
	if code == diskFull {
		return errDiskFull
	}
	for prefix := range strings.FieldsSeq(passing) {
		if strings.HasPrefix(code, prefix) {
			return ErrUnreachable
		}
	}
	return nil
}
