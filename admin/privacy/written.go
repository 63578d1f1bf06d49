package privacy

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v3"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/admin/privacy/mention"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
)

// This file searches what people have written and uploaded. Only test files are copies of stored data, and can go.

// unsearched are the tables that the search of evaluations covers, those of hashes alone, that which holds
// the subjects of erasures, and the lists' entries, which are compressed and so are read apart.
// Every other is searched, so a new feature's cannot be forgotten.
var unsearched = []string{"evaluation_records", "current_evaluations", "receipts", "erasure_candidates", "jobs",
	"link_keys", "counted_keys", "list_parts"}

const testsTable = "algorithm_tests"

// written is the rows that mention a subject.
type written struct {
	mentions []string
	tests    []algorithms.Tests // with the identifier; only their names and versions are kept
}

func (w *written) add(row string) {
	if len(w.mentions) < db.MaxPageSize {
		w.mentions = append(w.mentions, row)
	}
}

func searchTables(ctx context.Context, database *db.DB, search *mention.Search) (found written, err error) {
	err = database.Snapshot(ctx, func(tx *db.Tx) error {
		tables, err := tx.Tables()
		if err != nil {
			return err
		}
		for _, table := range tables {
			if table == testsTable {
				err = found.searchTests(ctx, tx, search)
			} else if !slices.Contains(unsearched, table) {
				err = tx.EachText(table, func(row db.TextRow) { found.searchRow(table, row, search) })
			}
			if err != nil {
				return fmt.Errorf("searching %s: %w", table, err)
			}
		}
		return found.searchLists(ctx, tx, search)
	})
	return found, err
}

// searchLists names each version that brought an entry with the subject.
func (w *written) searchLists(ctx context.Context, tx *db.Tx, search *mention.Search) error {
	return catalog.EachListEntry(ctx, tx, func(name string, version int, entry []byte) {
		if _, mentioned := search.InRow(map[string]string{"entry": string(entry)}); !mentioned {
			return
		}
		if row := fmt.Sprintf("list %s/%d", name, version); !slices.Contains(w.mentions, row) {
			w.add(row)
		}
	})
}

// searchRow leaves out a key that would itself name the subject.
func (w *written) searchRow(table string, row db.TextRow, search *mention.Search) {
	if _, mentioned := search.InRow(row.Texts); !mentioned {
		return
	}
	if _, mentioned := search.InValue(row.Key); mentioned {
		w.add(table)
	} else {
		w.add(table + " " + row.Key)
	}
}

type storedTests struct {
	Name, File, Report string
	Version            int
}

func (w *written) searchTests(ctx context.Context, tx *db.Tx, search *mention.Search) error {
	return db.Each(ctx, tx, func(tests storedTests) bool {
		// As data, a file shows whose field a short identifier is. As text, it shows its comments.
		var data any
		_ = yaml.Unmarshal([]byte(tests.File), &data) // the upload has read it
		asJSON, _ := json.Marshal(data)
		columns := map[string]string{"file": tests.File, "data": string(asJSON), "report": tests.Report}
		if identified, mentioned := search.InRow(columns); identified {
			w.tests = append(w.tests, algorithms.Tests{Name: tests.Name, Version: tests.Version})
		} else if mentioned {
			w.add(fmt.Sprintf("%s %s/%d", testsTable, tests.Name, tests.Version))
		}
		return true
	}, "SELECT name, version, file, report FROM "+testsTable+" ORDER BY name, version")
}

// removeTests empties the test files that were found, unless they may be evidence under a hold, and reports the rest.
func (s *erasureStep) removeTests(ctx context.Context, tx *db.Tx, found written) error {
	guard, err := readGuard(ctx, tx)
	if err != nil {
		return err
	}
	held := guard.holds.covers(s.Subject) || s.erasure.Held.Count > 0
	for _, tests := range found.tests {
		version := fmt.Sprintf("%s/%d", tests.Name, tests.Version)
		if held {
			found.add(testsTable + " " + version)
			continue
		}
		if s.erasure.TestsRemoved = append(s.erasure.TestsRemoved, version); s.erasure.DryRun {
			continue
		}
		if err := algorithms.PutTests(tx, &tests); err != nil {
			return err
		}
	}
	s.erasure.Mentions = found.mentions
	return nil
}
