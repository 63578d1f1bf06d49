package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestPublishedListsLoadFromTheCommandLine(t *testing.T) {
	t.Parallel()
	folder, server := testkit.SharedData(t, "lists"), Start(t, Options{NoWorkers: true})
	const starter = "../scripts/watch_list.lua"
	companies := filepath.Join(t.TempDir(), "companies.jsonl")
	for file, listed := range map[string]string{
		"ofac-nonsdn-2018.xml.gz": "Karafarin Bank", "un-2018-10.xml.gz": "Tanchon Commercial Bank",
		"uk-conlist-2016-03.csv.gz": "Tanchon Commercial Bank",
	} {
		Check(t, os.WriteFile(companies, []byte(`{"name":"`+listed+`","national_id":"1"}`), 0o600))
		path := filepath.Join(folder, file)
		for want, args := range map[string][]string{
			"v1 is live":           {"list", "push", file, path},
			"negative: watch_list": {"score", companies, "--algorithms", starter, "--list", "sanctions=" + path},
		} {
			command := exec.CommandContext(t.Context(), "assay", args...)
			command.Env = append(os.Environ(), "ASSAY_SERVER="+server.URL, "ASSAY_KEY="+server.Key)
			if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
				t.Errorf("%v: %v\n%s", args, err, output)
			}
		}
	}
}
