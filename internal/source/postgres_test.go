package source

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/assay-engine/assay/test/testkit"
)

const schema = `
	CREATE TABLE invoices (national_id text, amount numeric(12, 2), due date, paid boolean);
	INSERT INTO invoices VALUES ('1', 10.50, '2024-02-29', false), ('1', 3, '2024-01-31', true), ('2', 7, '2024-03-01', false);
	CREATE SCHEMA "it's"; CREATE TABLE "it's".elsewhere AS SELECT 1 AS n;
	CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM invoices; SELECT 1';`

// cluster is one PostgreSQL for all the tests below, since each takes a second to make.
type cluster struct {
	server *testkit.PostgresServer
	url    string
	admin  *pgx.Conn
}

func TestPostgres(t *testing.T) {
	server := testkit.StartPostgres(t, "fsync=off")
	c := cluster{server: server, url: server.URL()}
	var err error
	if c.admin, err = pgx.Connect(t.Context(), c.url); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = c.admin.Close(t.Context()) }()
	c.exec(t, schema)

	t.Run("values", c.values)
	t.Run("params", c.params)
	t.Run("lists as JSON", c.listsAsJSON)
	t.Run("search_path", c.searchPath)
	t.Run("through PgBouncer", func(t *testing.T) {
		bounced := c.bounced(t)
		bounced.listsAsJSON(t)
		bounced.searchPath(t)
	})
	t.Run("refusals", c.refusals)
	t.Run("limits", c.limits)
	t.Run("the manual", c.manual)
	t.Run("lost connections", c.lostConnections)
	t.Run("passwords", c.passwords)
}

func (c cluster) exec(t *testing.T, sql string) {
	if _, err := c.admin.Exec(t.Context(), sql); err != nil {
		t.Fatal(err)
	}
}

func (c cluster) source(t *testing.T, sql string) *fixture {
	return newFixture(t, &Config{Name: "ledger", Kind: Postgres, DatabaseURL: c.url, Queries: map[string]string{"q": sql}, CacheTTL: "0s"})
}

func (c cluster) values(t *testing.T) {
	for expression, want := range map[string]string{
		`9223372036854775807`:               `9223372036854775807`,
		`12345678901234567890.123456789`:    `12345678901234567890.123456789`,
		`0.1::float8 + 0.2`:                 `0.30000000000000004`,
		`'NaN'::numeric`:                    `"NaN"`,
		`date '2024-02-29'`:                 `"2024-02-29"`,
		`timestamp '2024-02-29 1:2:3.0004'`: `"2024-02-29T01:02:03.0004"`,
		`'{"a": [1.10,  null]}'::json`:      `{"a":[1.10,null]}`,
		`'{"a": "é"}'::jsonb`:               `{"a":"é"}`,
		`ARRAY[[1, NULL], [3, 4]]`:          `[[1,null],[3,4]]`,
		`NULL::text`:                        `null`,
		`E'a@b "c"\n'`:                      `"a@b \"c\"\n"`,
	} {
		c.source(t, "SELECT "+expression+" AS answer").wantAnswer(query("q", ""), `{"rows":[{"answer":`+want+`}]}`)
	}
}

func (c cluster) params(t *testing.T) {
	f := c.source(t, "SELECT amount, due FROM invoices -- not @this\r\nWHERE national_id = @id ORDER BY due; -- oldest first\r\n")
	f.wantAnswer(query("q", `{"id":1}`), `{"rows":[{"amount":3.00,"due":"2024-01-31"},{"amount":10.50,"due":"2024-02-29"}]}`)
	f.wantAnswer(query("q", `{"id":"1' OR '1'='1"}`), `{"rows":[]}`)
	f.wantError(query("q", `{"ID":"1"}`), `the query "q" needs the param "id"; did you mean "ID"?`)
	f.wantError(query("q", `{"id":"1","this":2}`), `takes no param "this"`)
	f.wantError(query("qq", ""), `has no query "qq"; did you mean "q"?`)
	f.wantError(get("/x", ""), "use world.query")

	c.source(t, "SELECT count(*) AS n FROM invoices WHERE national_id = ANY(@ids) AND due > @since AND paid = @paid AND amount < @most").
		wantAnswer(query("q", `{"ids":["1",2],"since":"2024-02-01","paid":false,"most":10.25}`), `{"rows":[{"n":1}]}`)
	c.source(t, "SELECT @list::text[] AS l, @empty::int[] AS e, @object::jsonb AS o, @big::bigint AS b, @null::int AS n").wantAnswer(
		query("q", `{"list":["a\",\"b","\\","NULL"],"empty":{},"object":{"a":[1]},"big":9007199254740993,"null":null}`),
		`{"rows":[{"l":["a\",\"b","\\","NULL"],"e":[],"o":{"a":[1]},"b":9007199254740993,"n":null}]}`)
}

func (c cluster) refusals(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT wipe()":                  "read-only transaction",
		"DELETE FROM invoices":           "syntax error",
		"SELECT 1; DELETE FROM invoices": "syntax error",
		"WITH gone AS (DELETE FROM invoices RETURNING 1) SELECT * FROM gone": "data-modifying",
		"SELECT 1 AS a, 2 AS a": "rows[0].a: given twice",
	} {
		c.source(t, sql).wantError(query("q", ""), want)
	}

	f := c.source(t, "SELECT count(*) AS n FROM invoices WHERE amount > @least")
	f.config.Breaker.Failures = 1
	f.wantError(query("q", `{"least":"ACME"}`), `invalid input syntax for type numeric: "ACME"`)
	if health := f.health(); health.LastError != `the query "q" failed with SQLSTATE 22P02` {
		t.Errorf("health is %+v", health)
	}
	f.wantError(query("q", `{"least":"\u0000"}`), "SQLSTATE")
	f.wantAnswer(query("q", `{"least":0}`), `{"rows":[{"n":3}]}`)
}

func (c cluster) limits(t *testing.T) {
	f := c.source(t, "SELECT repeat('x', @size) AS x FROM generate_series(1, @rows)")
	f.config.MaxRows, f.config.MaxBytes = 2, 100
	f.wantAnswer(query("q", `{"size":1,"rows":2}`), `{"rows":[{"x":"x"},{"x":"x"}]}`)
	f.wantError(query("q", `{"size":1,"rows":3}`), "more rows than max_rows (2)")
	f.wantError(query("q", `{"size":60,"rows":2}`), "larger than max_bytes (100)")
	f.wantError(query("q", `{"size":1000000,"rows":1}`), "larger than max_bytes (100)")

	f = c.source(t, "SELECT current_setting('statement_timeout') AS t, @i::int AS i")
	f.config.MaxConnections = 2
	together(50, func(i int) {
		f.wantAnswer(query("q", fmt.Sprintf(`{"i":%d}`, i)), fmt.Sprintf(`{"rows":[{"t":"5s","i":%d}]}`, i))
	})

	f = c.source(t, "SELECT pg_sleep(600)")
	f.config.Timeout, f.config.Attempts, f.config.Breaker.Failures = "200ms", 1, 1
	f.wantError(query("q", ""), "time")
	f.wantError(query("q", ""), "circuit breaker is open")
}

func (c cluster) lostConnections(t *testing.T) {
	f := c.source(t, "SELECT 1 AS n")
	f.wantAnswer(query("q", ""), `{"rows":[{"n":1}]}`)
	c.disconnectOthers(t)
	f.wantAnswer(query("q", ""), `{"rows":[{"n":1}]}`)
}

func (c cluster) disconnectOthers(t *testing.T) {
	c.exec(t, "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()")
}

func (c cluster) passwords(t *testing.T) {
	var rules string
	if err := c.admin.QueryRow(t.Context(), "SHOW hba_file").Scan(&rules); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(rules, []byte("local all all scram-sha-256\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	c.exec(t, "CREATE ROLE reader LOGIN PASSWORD 'first'; SELECT pg_reload_conf()")
	c.url = strings.Replace(c.url, "postgres@", "reader@", 1)
	t.Setenv("PGPASSWORD", "first")
	testkit.Eventually(t, "a password is needed, and PGPASSWORD is not taken for it", func() bool {
		f := c.source(t, "SELECT 1")
		f.config.Attempts = 1
		_, err := f.ask(query("q", ""))
		return err != nil && strings.Contains(err.Error(), "refused the connection")
	})

	f := c.source(t, "SELECT current_user AS name")
	f.config.PasswordSecret = "LEDGER"
	f.wantError(query("q", ""), "the secret LEDGER is not set")
	for _, password := range []string{"first", "second"} {
		c.exec(t, "ALTER ROLE reader PASSWORD '"+password+"'")
		f.setSecret("LEDGER", password)
		f.wantAnswer(query("q", ""), `{"rows":[{"name":"reader"}]}`)
		c.disconnectOthers(t)
	}
}
