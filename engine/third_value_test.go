package engine_test

import (
	"strings"
	"testing"

	"github.com/assay-engine/assay/engine"
)

func TestAThirdValueIsAFaultOfANewScriptAlone(t *testing.T) {
	const helper = "local function judge() return 'positive', 'fine', 7 end\n"
	for evaluate, want := range map[string]string{
		`return "positive", "old", 5`:                   `line 3: a third value`,
		`return "positive", "old", 2.5`:                 `as in return 2.5, "reason"`,
		`return "negative", "young", 3`:                 `as in return -3, "reason"`,
		`return "negative", "young", -3`:                `as in return -3, "reason"`,
		`return context.result, "young", context.score`: `as in return 5, "reason"`,
		`return judge()`:                                `line 1: a third value`,
		`return "positive", "old", nil`:                 "",
		`return (judge())`:                              "",
		`local r, why, n = judge() return r, why .. n`:  "",
	} {
		source := helper + "return { name = 'a', should_run_for = 'true', generate_context = function() return {} end,\n" +
			"evaluate_context = function(context) " + evaluate + " end }"
		_, err := engine.CompileNew(source, 1)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", evaluate, err, want)
		}
		if _, err := engine.Compile(source, 1); err != nil {
			t.Errorf("%s no longer compiles as a stored version: %v", evaluate, err)
		}
		if err := engine.CheckStored(source); err != nil {
			t.Errorf("%s cannot be rolled back to: %v", evaluate, err)
		}
	}
}
