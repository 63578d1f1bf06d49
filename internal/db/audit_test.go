package db_test

import (
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-engine/assay/internal/db"
)

// logFive replaces the log with five entries, of which the fourth has no details.
func logFive(t *testing.T, d *db.DB) {
	exec(t, d, "DELETE FROM audit_entries; DELETE FROM audit_head; INSERT INTO audit_head VALUES (0, '')")
	for n := 1; n <= 5; n++ {
		check(t, d.Change(t.Context(), "ana", func(tx *db.Tx) error {
			details := map[string]string{"version": strconv.Itoa(n), "note": "a\x00b\xffc <é>"}
			if n == 4 {
				details = nil
			}
			tx.Audit("algorithm.approve", "size\x00\xff", details)
			return nil
		}))
	}
}

func wantProblem(t *testing.T, d *db.DB, after, problem string) {
	t.Helper()
	verdict, err := d.VerifyAudit(t.Context())
	if err != nil || verdict.Intact != (problem == "") || !strings.HasPrefix(verdict.Problem, problem) {
		t.Errorf("after %s: got %+v and %v, want the problem %q", after, verdict, err, problem)
	}
}

func forge(number string) string {
	return "INSERT INTO audit_entries SELECT " + number + ", at, 'rui', action, subject, details, hash, hash " +
		"FROM audit_entries WHERE number = 5"
}

func TestEveryKindOfTamperingIsFound(t *testing.T) {
	const edit = "UPDATE audit_entries SET "
	onBoth(t, func(t *testing.T, url string) {
		d := open(t, url)
		wantProblem(t, d, "nothing was logged", "")
		for _, test := range []struct{ statement, problem string }{
			{edit + "actor = actor", ""},
			{edit + "at = at + 1 WHERE number = 3", "entry 3 was altered"},
			{edit + "actor = 'rui' WHERE number = 3", "entry 3 was altered"},
			{edit + "action = 'key.create' WHERE number = 1", "entry 1 was altered"},
			{edit + "subject = '' WHERE number = 5", "entry 5 was altered"},
			{edit + `details = '{"version":"9"}' WHERE number = 3`, "entry 3 was altered"},
			{edit + `details = '{"version":"9"}' WHERE number = 4`, "entry 4 was altered"},
			{edit + `details = '{"version":"9",' || substr(details, 2) WHERE number = 3`, "entry 3 was altered"},
			{edit + "details = 'no JSON' WHERE number = 4", "entry 4 was altered"},
			{edit + "previous = '' WHERE number = 3", "entry 3 was altered"},
			{edit + "hash = previous WHERE number = 3", "entry 3 was altered"},
			{edit + "number = number + 10 WHERE number IN (2, 3);" + edit + "number = 15 - number WHERE number > 10",
				"entry 2 was altered, or is out of its place"},
			{"DELETE FROM audit_entries WHERE number = 1", "entry 1 is missing"},
			{"DELETE FROM audit_entries WHERE number = 3", "entry 3 is missing"},
			{"DELETE FROM audit_entries WHERE number > 3", "entry 4 is missing"},
			{"DELETE FROM audit_entries", "entry 1 is missing"},
			{forge("6"), "entry 6 is past the end of the chain"},
			{forge("9"), "entry 9 is past the end of the chain"},
			{forge("0"), "entry 1 was altered, or is out of its place"},
			{forge("6") + "; UPDATE audit_head SET number = 6", "entry 6 was altered"},
			{"UPDATE audit_head SET hash = 'x'", "entry 5 was altered"},
			{"UPDATE audit_head SET number = 4", "entry 5 is past the end of the chain"},
			{"UPDATE audit_head SET number = 6", "entry 6 is missing"},
			{"DELETE FROM audit_entries WHERE number = 5; UPDATE audit_head SET number = 4", "entry 4 was altered"},
			{"DELETE FROM audit_head", "entry 1 is past the end of the chain"},
			{"DELETE FROM audit_head; DELETE FROM audit_entries", "the end of the chain"},
			{"INSERT INTO audit_head VALUES (7, 'x')", "the end of the chain"},
		} {
			logFive(t, d)
			exec(t, d, test.statement)
			wantProblem(t, d, test.statement, test.problem)
		}
	})
}

func TestLaterChangesNeitherFailNorHideTampering(t *testing.T) {
	onBoth(t, func(t *testing.T, url string) {
		d := open(t, url)
		for statement, problem := range map[string]string{
			"DELETE FROM audit_entries WHERE number = 5":              "entry 5 is missing",
			"UPDATE audit_entries SET actor = 'rui' WHERE number = 5": "entry 5 was altered",
			"UPDATE audit_head SET hash = 'x'":                        "entry 6 was altered",
			forge("6"):                                                "entry 6 was altered",
			"DELETE FROM audit_head":                                  "entry 6 was altered",
		} {
			logFive(t, d)
			exec(t, d, statement)
			for range 2 {
				check(t, d.Change(t.Context(), "ana", func(tx *db.Tx) error {
					tx.Audit("key.revoke", "leaked", nil)
					return nil
				}))
			}
			wantProblem(t, d, statement, problem)
		}
	})
}

func TestTheLogIsReadNewestFirst(t *testing.T) {
	onBoth(t, func(t *testing.T, url string) {
		d := open(t, url)
		logFive(t, d)
		first, err := d.AuditLog(t.Context(), db.AuditQuery{}, db.Paging{Limit: 3})
		check(t, err)
		rest, err := d.AuditLog(t.Context(), db.AuditQuery{}, db.Paging{Cursor: *first.Next})
		check(t, err)
		var versions []string
		for _, entry := range append(first.Items, rest.Items...) {
			versions = append(versions, entry.Details["version"])
		}
		if !reflect.DeepEqual(versions, []string{"5", "", "3", "2", "1"}) || rest.Next != nil {
			t.Errorf("got %q", versions)
		}
	})
}
