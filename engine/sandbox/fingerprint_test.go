package sandbox_test

import (
	"strings"
	"testing"

	"github.com/assay-engine/assay/engine/sandbox"
)

func TestAFingerprintCoversLogicAndNothingElse(t *testing.T) {
	const script = `local least = 5
return {
  name = "size",
  should_run_for = "company.employees != nil",
  generate_context = function(company) return { name = "a b", n = company.employees } end,
  evaluate_context = function(context)
    for i = 1, 2 do print(i) end
    return context.n >= least and "positive" or "negative"
  end,
}`
	for same, edits := range map[bool][][2]string{
		true: {
			{"\n", "\r\n\r\n"}, {"= 5", "=5; -- five"}, {`"positive"`, "[[positive]]"}, {"least", "minimum"},
			{"end,\n}", "end --[[ done ]] }"}, {`"size",`, `'other', description = "Size.",`}, {" != nil", "!=nil"},
		},
		false: {
			{"5", "6"}, {">=", ">"}, {`"a b"`, `"ab"`}, {"print", "error"}, {"context.n", "context.m"},
			{"!= nil", "== nil"}, {"print(i)", "print(least)"}, {"1, 2", "1, 2, 3"},
		},
	} {
		for _, edit := range edits {
			edited := strings.ReplaceAll(script, edit[0], edit[1])
			if got := sandbox.Fingerprint(edited) == sandbox.Fingerprint(script); got != same || edited == script {
				t.Errorf("with %q for %q, same is %v", edit[1], edit[0], got)
			}
		}
	}
	// Fingerprints are stored, so this one must not change with the parser.
	const want = "364fa99d2bf2d1e0f1b8d579935e4739e8951ea7c4f79ad824279f55c879bf0b"
	if got := sandbox.Fingerprint(script); got != want {
		t.Errorf("got %s", got)
	}
}
