package monitoring

import (
	"cmp"
	"io"
	"maps"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/files"
)

// CompaniesIn reads a file of companies for a [BookChange]. Only their national ids and countries matter.
func CompaniesIn(file io.ReadSeeker, options files.Options) (companies []string, err error) {
	options.Set = maps.Collect(maps.All(options.Set))
	options.Set["name"] = "unnamed" // so that the file need not have one
	for row, err := range files.Companies(file, options) {
		if err != nil {
			return nil, err
		}
		company, err := score.ParseJSON(row.JSON)
		if err != nil {
			return nil, err
		}
		nationalID, country := company.Field("national_id").Text(), company.Field("country").Text()
		if score.FoldIdentifier(nationalID) == "" {
			return nil, score.Diagnostics{{Line: row.Line, Field: "national_id", Message: "is required, as text"}}
		}
		code, _ := score.CountryCode(country)
		companies = append(companies, cmp.Or(code, country)+":"+nationalID)
	}
	return companies, nil
}
