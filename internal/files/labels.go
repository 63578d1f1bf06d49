package files

import (
	"io"
	"iter"
)

var labelSchema = schema{
	known:    []string{"national_id", "country", "label"},
	required: [][]string{{"national_id"}, {"label"}},
	only:     []string{"national_id", "country", "label", "date"},
	usual: map[string][]string{
		"national_id": usualSpellings["national_id"],
		"label":       {"outcome"},
		"date":        {"label date", "outcome date", "labelled on", "labeled on"},
	},
}

// Labels is [Companies] for a file that tells how companies turned out.
func Labels(in io.ReadSeeker, options Options) iter.Seq2[Row, error] {
	return rows(in, options, labelSchema)
}
