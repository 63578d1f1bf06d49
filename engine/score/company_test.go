package score_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-engine/assay/engine/score"
)

func TestInvalidCompaniesNameTheirField(t *testing.T) {
	const valid = `"name":"A","national_id":"1"`
	for text, want := range map[string]string{
		`[]`:                               "a company must be a JSON object",
		`{"name":" "}`:                     "name: is required\nnational_id: is required",
		`{"name":"A","national_id":12}`:    "national_id: must be a string",
		`{"name":"A","national_id":"./-"}`: "national_id: is required",
		`{` + valid + `,"members":{}}`:     "members: must be a list",
		`{` + valid + `,"members":[{},{"document":1}]}`:  "members[1].document: must be a string",
		`{` + valid + `,"name":"B"}`:                     "name: given twice",
		`{` + valid + `,"size":1e999}`:                   "size: the number is too large",
		`{` + valid + `} x`:                              "after the value",
		`{` + valid:                                      "ends too soon",
		`{` + valid + `,"a":` + strings.Repeat("[", 1e6): "nested more than 64",
	} {
		if _, err := score.ParseCompany([]byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60s: got %.200v, want %q", text, err, want)
		}
	}
}

func TestKeysIgnoreCaseAndPunctuation(t *testing.T) {
	if a, b := score.KeyOf("br", "05.246.123/0001-2x"), score.ParseKey("BR:0524612300012X"); a != b {
		t.Errorf("%s differs from %s", a, b)
	}
	if a, b := score.KeyOf("B", "R1"), score.KeyOf("BR", "1"); a == b {
		t.Errorf("two companies share the key %s", a)
	}
}

func TestDidYouMean(t *testing.T) {
	known := []string{"weight", "name", "sources"}
	for word, want := range map[string]string{"wieght": `; did you mean "weight"?`, "source": `; did you mean "sources"?`, "colour": ""} {
		if got := score.DidYouMean(word, known); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
