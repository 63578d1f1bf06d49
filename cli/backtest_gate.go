package cli

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/assay-engine/assay/admin/backtests"
)

// share is a percentage, kept exact so that 7 in 100 is never over 7%.
type share struct {
	text    string
	percent big.Rat
}

// UnmarshalText wants the sign, since a bare 0.5 could mean a half, or half of one percent.
func (s *share) UnmarshalText(text []byte) error {
	digits, signed := strings.CutSuffix(string(text), "%")
	if digits = strings.TrimSpace(digits); !plainNumber.MatchString(digits) || !signed && digits != "0" {
		return errors.New("a share is a percentage with its sign, as 2% or 0.5%")
	}
	if s.percent.SetString(digits); s.percent.Cmp(big.NewRat(100, 1)) > 0 {
		return errors.New("a share is at most 100%")
	}
	s.text = digits + "%"
	return nil
}

var plainNumber = regexp.MustCompile(`^\d+(\.\d+)?$`)

// judge says whether a backtest stays within the share. One that could not look at all it was asked to does not.
func (s *share) judge(backtest *backtests.Backtest) (verdict string, passed bool) {
	unread := backtest.Skipped.Damaged + backtest.Skipped.FilterFailed
	switch {
	case backtest.Status != backtests.Processed:
		return fmt.Sprintf("Failed: the backtest is %s, so it proves nothing", backtest.Status), false
	case unread > 0:
		return fmt.Sprintf("Failed: %s could not be examined", plural(unread, "evaluation")), false
	case backtest.Examined == 0:
		return "Failed: there is no evaluation to judge by", false
	}
	percent := big.NewRat(100*int64(backtest.Affected()), int64(backtest.Examined))
	approximate, _ := percent.Float64()
	found := fmt.Sprintf("%d of %d would change (%.3g%%)", backtest.Affected(), backtest.Examined, approximate)
	if percent.Cmp(&s.percent) > 0 {
		return fmt.Sprintf("Failed: %s, which is over the limit of %s", found, s.text), false
	}
	return fmt.Sprintf("Passed: %s, within the limit of %s", found, s.text), true
}
