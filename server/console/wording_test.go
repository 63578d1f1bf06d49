package console

import "testing"

func TestMessagesNameWhatIsOnThePage(t *testing.T) {
	for given, want := range map[string]string{
		`no name column among "a --map", "b"; choose one with --map name=COLUMN, or add it`: `no name column among ` +
			`"a --map", "b"; choose one with “Columns with other names: name=COLUMN”, or add it`,
		"as in --encoding windows-1252":               "as in “Encoding: windows-1252”",
		"so leave out --columns; --map renames one":   "so leave out “Column names”; “Columns with other names” renames one",
		"(--date-order dmy), or --text founded":       "(“Dates: day first”), or “Columns to keep as text: founded”",
		"compare them, then send expected_version 3":  "compare them, then reload the page and try again",
		"to make it live: assay list activate ofac 7": "to make it live on the page of version 7",
		"so leave out country and national_id":        "so leave out country and national id",
		"should_run_for is required -- a comment":     "should_run_for is required -- a comment",
	} {
		if got := worded(given); got != want {
			t.Errorf("%s\nbecomes %s", given, got)
		}
	}
}
