package cli_test

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/test/servertest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"assay": func() { os.Exit(cli.Main()) }})
}

// TestCommands runs each testdata/*.txtar. Besides assay, a script has these commands:
//
//	server                      starts one, and sets ASSAY_SERVER and ASSAY_KEY, the admin's
//	deploy FILE...              uploads and activates algorithms
//	api 'METHOD PATH' STATUS [FILE]   calls the API, and leaves the reply in stdout
//	exits CODE ARGS...          runs assay and expects an exit code
//	capture VARIABLE PATTERN    sets a variable to the first group of a pattern in stdout
func TestCommands(t *testing.T) {
	admin := func(ts *testscript.TestScript) servertest.Caller {
		return servertest.Caller{T: t, URL: ts.Getenv("ASSAY_SERVER"), Key: ts.Getenv("ASSAY_KEY")}
	}
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: map[string]func(*testscript.TestScript, bool, []string){
		"server": func(ts *testscript.TestScript, _ bool, _ []string) {
			server := servertest.Start(t, servertest.Options{})
			ts.Defer(server.Stop)
			ts.Setenv("ASSAY_SERVER", server.URL)
			ts.Setenv("ASSAY_KEY", server.Key)
		},
		"deploy": func(ts *testscript.TestScript, _ bool, files []string) {
			for _, file := range files {
				admin(ts).Deploy(ts.ReadFile(file))
			}
		},
		"api": func(ts *testscript.TestScript, _ bool, args []string) {
			body := ""
			if len(args) > 2 {
				body = ts.ReadFile(args[2])
			}
			reply := admin(ts).Call(args[0], body)
			if strconv.Itoa(reply.Status) != args[1] {
				ts.Fatalf("got status %d: %s", reply.Status, reply.Body)
			}
			_, _ = ts.Stdout().Write(reply.Body)
		},
		"exits": func(ts *testscript.TestScript, _ bool, args []string) {
			if err := ts.Exec("assay", args[1:]...); err == nil || !strings.HasSuffix(err.Error(), "exit status "+args[0]) {
				ts.Fatalf("got %v, want exit status %s", err, args[0])
			}
		},
		"capture": func(ts *testscript.TestScript, _ bool, args []string) {
			found := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
			if found == nil {
				ts.Fatalf("stdout does not match %s", args[1])
			}
			ts.Setenv(args[0], found[1])
		},
	}})
}
