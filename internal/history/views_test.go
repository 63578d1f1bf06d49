package history_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-engine/assay/engine/score"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func manualOfViews(t *testing.T, pattern string) (found []string) {
	text, err := os.ReadFile("../../docs/database.md")
	Check(t, err)
	for _, match := range regexp.MustCompile("(?s)"+pattern).FindAllStringSubmatch(string(text), -1) {
		found = append(found, match[1])
	}
	return found
}

func connect(t *testing.T, driver, address string) *sql.DB {
	pool, err := sql.Open(driver, address)
	Check(t, err)
	t.Cleanup(func() { _ = pool.Close() })
	return pool
}

// toolOf connects as the manual has a BI tool do.
func toolOf(t *testing.T, database string) *sql.DB {
	if path, ok := strings.CutPrefix(database, "sqlite:"); ok {
		reports := filepath.Join(t.TempDir(), "reports.db")
		script := strings.Replace(manualOfViews(t, "```sqlite\n(.*?)```")[0], "reports.db", reports, 1)
		_, err := connect(t, "sqlite", path).Exec(script)
		Check(t, err)
		return connect(t, "sqlite", reports)
	}
	_, err := connect(t, "pgx", database).Exec(manualOfViews(t, "```pgsql\n(.*?)```")[0])
	Check(t, err)
	return connect(t, "pgx", strings.Replace(database, "postgres@", "reports@", 1))
}

func tableOf(t *testing.T, tool *sql.DB, query string) (columns []string, text string) {
	rows, err := tool.Query(query)
	Check(t, err)
	defer rows.Close()
	columns, err = rows.Columns()
	Check(t, err)
	for rows.Next() {
		values, targets := make([]any, len(columns)), make([]any, len(columns))
		for i := range values {
			targets[i] = &values[i]
		}
		Check(t, rows.Scan(targets...))
		text += fmt.Sprintln(values...)
	}
	Check(t, rows.Err())
	return columns, text
}

func TestTheManualOfTheViews(t *testing.T) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { testViews(t, testkit.SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { testViews(t, testkit.StartPostgres(t, "fsync=off", "timezone=UTC").URL()) })
}

func testViews(t *testing.T, database string) {
	s := Start(t, Options{Database: database})
	s.Deploy(Threshold("company_size", 10))
	var scored []score.Evaluation
	for _, company := range []string{
		Company(1, `"employees":5`), Company(1, `"employees":50`),
		Company(2, `"employees":5`), Company(3, `"employees":"many"`),
	} {
		scored = append(scored, s.Score(company)...)
	}
	Check(t, s.History.Drain(t.Context()))
	tool := toolOf(t, database)

	wanted := []string{
		scored[0].CreatedAt.UTC().Format("2006-01-02") + `.* 4 -0.25\n`,
		"company_size 1 failed 1\ncompany_size 1 negative 2\ncompany_size 1 positive 1\n",
		"GB 00000002 Company 2 -1\n",
		"Company 3 company_size failed\n",
	}
	examples := manualOfViews(t, "```sql\n(.*?)```")
	if len(examples) != len(wanted) {
		t.Fatalf("the manual has %d examples", len(examples))
	}
	for i, query := range examples {
		if _, got := tableOf(t, tool, query); !regexp.MustCompile("^" + wanted[i] + "$").MatchString(got) {
			t.Errorf("%sgives\n%s", query, got)
		}
	}
	_, current := tableOf(t, tool, "SELECT CAST(evaluation_id AS TEXT) FROM companies WHERE national_id = '00000001'")
	if current != scored[1].ID+"\n" {
		t.Errorf("the current evaluation is %s, want %s", current, scored[1].ID)
	}

	for _, view := range []string{"evaluations", "runs", "companies"} {
		var documented []string
		section := manualOfViews(t, "### `"+view+"`(.*?)\n#")[0]
		for _, cell := range regexp.MustCompile("(?m)^\\| `(.*?)` \\|").FindAllStringSubmatch(section, -1) {
			documented = append(documented, strings.Split(cell[1], "`, `")...)
		}
		columns, _ := tableOf(t, tool, "SELECT * FROM "+view)
		if !slices.Equal(slices.Sorted(slices.Values(columns)), slices.Sorted(slices.Values(documented))) {
			t.Errorf("%s has %v, and the manual %v", view, columns, documented)
		}
	}
	for _, table := range []string{"evaluation_records", "audit_entries"} {
		if _, err := tool.Exec("SELECT * FROM " + table); err == nil {
			t.Errorf("the tool can read %s", table)
		}
	}
}
