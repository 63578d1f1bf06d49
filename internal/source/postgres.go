package source

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/assay-engine/assay/engine/score"
)

// cancelGrace lets the statement timeout strike before our own, which would cost the connection.
const cancelGrace = 500 * time.Millisecond

var (
	finalSemicolon = regexp.MustCompile(`;[;\s]*(--[^\n']*\s*)*$`)
	paramWord      = regexp.MustCompile(`@\w+`)
	arrayQuoting   = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	literalQuoting = strings.NewReplacer(`\`, `\\`, `'`, `''`)

	searchPathOption = regexp.MustCompile(`(?:^|\s)(?:-c\s*|--)search_path=((?:\\.|\S)*)`)
	escapedCharacter = regexp.MustCompile(`\\(.)`)

	// These SQLSTATE classes are about the server: connection, conflict, resources, shutdown or timeout, and system.
	outageClasses = []string{"08", "40", "53", "57", "58"}
)

// database is a PostgreSQL source.
type database struct {
	config *Config
	pool   *pgxpool.Pool
	begin  string // starts each query's transaction
}

// takeSearchPath moves search_path out of the parameters of a connection, where PgBouncer refuses it, and gives
// the statement that sets it for one transaction.
func takeSearchPath(params map[string]string) (statement string) {
	path, given := params["search_path"]
	if option := searchPathOption.FindStringSubmatch(params["options"]); option != nil {
		if !given {
			path, given = escapedCharacter.ReplaceAllString(option[1], "$1"), true
		}
		if params["options"] = strings.Replace(params["options"], option[0], "", 1); params["options"] == "" {
			delete(params, "options")
		}
	}
	if delete(params, "search_path"); !given {
		return ""
	}
	return "; SELECT set_config('search_path', E'" + literalQuoting.Replace(path) + "', true)"
}

func newDatabase(config *Config, secrets Secrets) (*database, error) {
	settings, err := pgxpool.ParseConfig(config.DatabaseURL)
	if err != nil {
		return nil, err
	}
	settings.MaxConns, settings.MaxConnIdleTime = int32(config.MaxConnections), time.Minute
	settings.PingTimeout, settings.ConnConfig.ConnectTimeout = config.Timeout.value(), config.Timeout.value()
	settings.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"
	// With no prepared statements, it works through PgBouncer and across changes of schema.
	settings.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeExec
	settings.BeforeConnect = func(_ context.Context, connection *pgx.ConnConfig) (err error) {
		connection.Password = "" // never the one in PGPASSWORD or ~/.pgpass
		if config.PasswordSecret != "" {
			connection.Password, err = secrets.read(config.PasswordSecret)
		}
		return err
	}
	begin := fmt.Sprintf("BEGIN READ ONLY; SET LOCAL statement_timeout = %d%s", config.Timeout.value().Milliseconds(),
		takeSearchPath(settings.ConnConfig.RuntimeParams))
	pool, err := pgxpool.NewWithConfig(context.Background(), settings)
	return &database{config: config, pool: pool, begin: begin}, err
}

func (d *database) close() { d.pool.Close() }

func (d *database) prepare(request score.Request) (question, error) {
	if request.Kind != score.Query {
		return question{}, errors.New("it is a database; use world.query")
	}
	name := request.Subject
	query, ok := d.config.Queries[name]
	if !ok {
		return question{}, fmt.Errorf("it has no query %q%s", name,
			score.DidYouMean(name, slices.Collect(maps.Keys(d.config.Queries))))
	}
	params, err := decodeParams(request.Params)
	if err != nil {
		return question{}, err
	}
	sql, args, err := bind(bareQuery(query), params)
	if err != nil {
		return question{}, fmt.Errorf("the query %q %w", name, err)
	}
	// PostgreSQL writes the JSON, which is exact for every type, and stops just past each cap.
	sql = fmt.Sprintf("SELECT left(row_to_json(answer.*)::text, %d) FROM (\n%s\n) AS answer LIMIT %d",
		d.config.MaxBytes+1, sql, d.config.MaxRows+1)
	return question{safe: true, send: func(ctx context.Context) ([]byte, error) {
		answer, err := d.query(ctx, sql, args)
		if err != nil {
			return nil, d.explain(name, err)
		}
		return answer, nil
	}}, nil
}

// bareQuery is fit to stand in parentheses.
func bareQuery(sql string) string { return strings.TrimSpace(finalSemicolon.ReplaceAllString(sql, "")) }

// bind turns @name into $1.
// A missing param is refused, because as NULL it would match no row and look like a clean company.
func bind(query string, params map[string]any) (sql string, args []any, err error) {
	// Binding each word to itself shows which of them the lexer takes for parameters.
	words := pgx.NamedArgs{}
	for _, word := range paramWord.FindAllString(query, -1) {
		words[word[1:]] = word[1:]
	}
	if sql, args, err = words.RewriteQuery(context.Background(), nil, query, nil); err != nil {
		return "", nil, err
	}
	unused := maps.Clone(params)
	for i, arg := range args {
		name, _ := arg.(string)
		value, given := params[name]
		if !given {
			return "", nil, fmt.Errorf("needs the param %q%s", name, suggestParam(name, params))
		}
		if args[i], err = argument(value); err != nil {
			return "", nil, err
		}
		delete(unused, name)
	}
	if len(unused) > 0 {
		return "", nil, fmt.Errorf("takes no param %q", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return sql, args, nil
}

// argument is text, which PostgreSQL reads as whatever type the query needs there.
func argument(value any) (any, error) {
	if value == nil {
		return nil, nil
	}
	if text, ok := scalarText(value); ok {
		return text, nil
	}
	text, err := json.Marshal(value, json.Deterministic(true))
	if items, ok := listText(value); ok {
		for i, item := range items {
			items[i] = `"` + arrayQuoting.Replace(item) + `"`
		}
		return listArgument{asArray: "{" + strings.Join(items, ",") + "}", asJSON: string(text)}, err
	}
	return string(text), err
}

// listArgument has two spellings. Only the database knows which of them the query needs.
type listArgument struct{ asArray, asJSON string }

func spellLists(ctx context.Context, tx pgx.Tx, sql string, args []any) ([]any, error) {
	if !slices.ContainsFunc(args, func(arg any) bool { _, is := arg.(listArgument); return is }) {
		return args, nil
	}
	// With no name, the statement leaves nothing behind on a connection that PgBouncer gives to others.
	statement, err := tx.Conn().PgConn().Prepare(ctx, "", sql, nil)
	if err != nil {
		return nil, err
	}
	args = slices.Clone(args) // a retry needs them as they were
	for i, oid := range statement.ParamOIDs[:min(len(args), len(statement.ParamOIDs))] {
		if both, is := args[i].(listArgument); is && (oid == pgtype.JSONOID || oid == pgtype.JSONBOID) {
			args[i] = both.asJSON
		} else if is {
			args[i] = both.asArray
		}
	}
	return args, nil
}

func (d *database) query(ctx context.Context, sql string, args []any) ([]byte, error) {
	// Waiting behind our own queries is no fault of the database, so the timeout starts afterwards.
	connection, err := d.pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer connection.Release()
	ctx, cancel := context.WithTimeout(ctx, d.config.Timeout.value()+cancelGrace)
	defer cancel()

	tx, err := connection.BeginTx(ctx, pgx.TxOptions{BeginQuery: d.begin})
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback(ctx) }() // if it fails, the pool drops the connection
	if args, err = spellLists(ctx, tx, sql, args); err != nil {
		return nil, err
	}
	rows, err := tx.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return d.collect(rows)
}

func (d *database) collect(rows pgx.Rows) ([]byte, error) {
	var list []byte
	for count := 1; rows.Next(); count++ {
		if count > d.config.MaxRows {
			return nil, failed("the answer has more rows than max_rows (%d)", d.config.MaxRows)
		}
		if count > 1 {
			list = append(list, ',')
		}
		if list = append(list, rows.RawValues()[0]...); len(list) > d.config.MaxBytes {
			return nil, tooLarge(d.config.MaxBytes)
		}
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	answer := jsontext.Value(fmt.Appendf(nil, `{"rows":[%s]}`, list))
	_ = answer.Compact() // usable reports the fault, with its place
	return usable(answer)
}

func (d *database) explain(query string, err error) *failure {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return networkFailure(err, d.config.Timeout)
	}
	if _, connecting := errors.AsType[*pgconn.ConnectError](err); connecting {
		return outage("refused the connection: %s", refusal.Message)
	}
	f := failed("the query %q failed with SQLSTATE %s", query, refusal.Code)
	f.detail = refusal.Message
	f.outage = slices.ContainsFunc(outageClasses,
		func(class string) bool { return strings.HasPrefix(refusal.Code, class) })
	return f
}
