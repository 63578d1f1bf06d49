package scripts_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/scripts"
	"github.com/assay-engine/assay/test/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var starters = engine.NewRelease(must(engine.CompileDir(scripts.Files)), map[string]engine.List{
	"sanctions": {List: lists.New([]lists.Entry{{Name: "Viktor Blackwater"}}), Version: 1},
})

func evaluate(t *testing.T, company string) *score.Evaluation {
	return starters.Evaluate(t.Context(), must(score.ParseCompany([]byte(company))), score.Now(), nil)
}

func TestCheckDigitsAgreeWithRealRegisterNumbers(t *testing.T) {
	file := must(os.Open(testkit.SharedData(t, "id_check_digit_vectors.csv")))
	defer file.Close()
	fields := map[string]string{"br_cnpj": `"country":"BR","national_id":%q`, "au_abn": `"country":"AU","national_id":%q`, "lei": `"national_id":"1","lei":%q`}
	for _, row := range must(csv.NewReader(file).ReadAll())[1:] {
		run := evaluate(t, `{"name":"A",`+fmt.Sprintf(fields[row[0]], row[1])+`}`).Run("check_digits")
		if want := map[string]score.Result{"true": score.Positive, "false": score.Negative}[row[2]]; run.Result != want {
			t.Errorf("%s %s: got %s: %s", row[0], row[1], run.Verdict(), run.Explanation())
		}
	}
}

func TestDefaultBudgetsAdmitFiveThousandMembers(t *testing.T) {
	var members []string
	for i := range 4999 {
		members = append(members, fmt.Sprintf(`{"name":"Maria Aparecida dos Santos %d","document":"%011d","share":0.02}`, i, i))
	}
	evaluation := evaluate(t, `{"name":"A","national_id":"1","members":[`+strings.Join(members, ",")+`,{"name":"Viktor Blackwatter","document":"x"}]}`)
	for name, want := range map[string]score.Result{"ownership": score.Positive, "watch_list": score.Negative} {
		if run := evaluation.Run(name); run.Result != want {
			t.Errorf("%s: got %s: %s", name, run.Verdict(), run.Explanation())
		}
	}
}
