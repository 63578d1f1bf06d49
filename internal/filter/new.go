package filter

import (
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/engine/selector"
)

// CompileNew is [Compile] for expressions that a user gives now, which must also pass [CheckCountries].
func CompileNew(where, rankBy string) (*Filter, error) {
	filter, err := Compile(where, rankBy)
	if err != nil {
		return nil, err
	}
	return filter, CheckCountries(where, rankBy)
}

// CheckCountries is [selector.CheckCountries] for both expressions, with each fault in its field.
func CheckCountries(where, rankBy string) error {
	var faults score.Diagnostics
	if err := selector.CheckCountries(where); err != nil {
		faults = inField("where", err)
	}
	if err := selector.CheckCountries(rankBy); err != nil {
		faults = append(faults, inField("rank_by", err)...)
	}
	return faults.Err()
}
