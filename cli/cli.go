// Package cli is the assay command. cli.go has the table of commands, and each command has a file of its name.
// The other files hold what commands share:
//
//   - service.go wires a server together, and redis.go finds its Redis.
//   - remote.go and version_args.go address a server, and listing.go prints its lists.
//   - scripts.go loads algorithms and their tests from disk.
//   - input.go opens a file of companies, and pipeline.go takes it through workers.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Version kong.VersionFlag `help:"Show which build this is."`

	Demo   demoCommand   `cmd:"" group:"Run" help:"Try Assay: a throwaway server with the starter algorithms and made-up companies."`
	Serve  serveCommand  `cmd:"" group:"Run" help:"Serve the API and the console, and run workers."`
	Worker workerCommand `cmd:"" group:"Run" help:"Run workers alone."`

	Score   scoreCommand   `cmd:"" group:"Score" help:"Score a file of companies, with no server."`
	Submit  submitCommand  `cmd:"" group:"Score" help:"Submit a file of companies to a server, and wait for the results."`
	Batch   batchCommand   `cmd:"" group:"Score" help:"List submitted files, and get their results again."`
	Explain explainCommand `cmd:"" group:"Score" help:"Show how a stored decision came about."`
	Replay  replayCommand  `cmd:"" group:"Score" help:"Run stored decisions again, and report any that differ."`
	Export  exportCommand  `cmd:"" group:"Score" help:"Write a server's evaluations as JSON Lines or CSV, newest first."`

	Case    caseCommand    `cmd:"" group:"Outcomes" help:"Work the queue of decisions that need a person."`
	Label   labelCommand   `cmd:"" group:"Outcomes" help:"Record from a file which companies turned out bad or good."`
	Dossier dossierCommand `cmd:"" group:"Outcomes" help:"Save all that was decided about a company, as a zip that replays offline."`
	Quality qualityCommand `cmd:"" group:"Outcomes" help:"Show what each algorithm and the policy caught, missed and flagged wrongly."`

	Init     initCommand     `cmd:"" group:"Write" help:"Start a folder of scripts: examples, tests, and completion for your editor."`
	Check    checkCommand    `cmd:"" group:"Write" help:"Compile algorithms and read their tests, with no server."`
	Test     testCommand     `cmd:"" group:"Write" help:"Run the tests beside algorithms, with no server."`
	SaveTest saveTestCommand `cmd:"" group:"Write" help:"Add a stored evaluation to an algorithm's tests."`
	Try      tryCommand      `cmd:"" group:"Write" help:"Run a draft on one company with a trace, storing nothing."`
	Push     pushCommand     `cmd:"" group:"Write" help:"Upload the algorithms that changed, with their tests."`
	Module   moduleCommand   `cmd:"" group:"Write" help:"See the code that scripts share, and which of them need a new version."`

	Review   reviewCommand   `cmd:"" group:"Review" help:"Ask for a review, and see what awaits one."`
	Diff     diffCommand     `cmd:"" group:"Review" help:"Compare two versions."`
	Backtest backtestCommand `cmd:"" group:"Review" help:"Find the stored decisions that a version, a list or a folder would change."`
	Shadow   shadowCommand   `cmd:"" group:"Review" help:"Try a version on live traffic, changing no score."`
	Comment  commentCommand  `cmd:"" group:"Review" help:"Discuss a version."`
	Approve  approveCommand  `cmd:"" group:"Review" help:"Approve another person's version."`
	Activate activateCommand `cmd:"" group:"Review" help:"Make a version live, or roll back to it."`
	Retire   retireCommand   `cmd:"" group:"Review" help:"Take an algorithm out of use."`
	Apply    applyCommand    `cmd:"" group:"Review" help:"Make what is live equal to a folder, as one release."`
	Release  releaseCommand  `cmd:"" group:"Review" help:"Make several changes live as one, compare releases, and roll one back."`

	Notifications notificationsCommand `cmd:"" group:"Review" help:"Show your latest notifications."`

	List    listCommand    `cmd:"" group:"Operate" help:"Upload, follow, search and roll back watch lists."`
	Book    bookCommand    `cmd:"" group:"Operate" help:"Monitor the companies that have been decided: screenings, re-checks and who is in the book."`
	User    userCommand    `cmd:"" group:"Operate" help:"Manage people and their roles."`
	Key     keyCommand     `cmd:"" group:"Operate" help:"Issue and revoke API keys."`
	Audit   auditCommand   `cmd:"" group:"Operate" help:"Read and check the audit log, and see what was live when."`
	Doctor  doctorCommand  `cmd:"" group:"Operate" help:"Check Redis, the database, the workers and the backlog."`
	Backup  backupCommand  `cmd:"" group:"Operate" help:"Copy everything to one file, while the service runs."`
	Restore restoreCommand `cmd:"" group:"Operate" help:"Load a backup into an empty Redis and database, or a new data directory."`
	Upgrade upgradeCommand `cmd:"" group:"Operate" help:"Move an earlier release's data into the database."`
	Pair    pairCommand    `cmd:"" group:"Operate" help:"Go on with an empty Redis, once the database has lost its own."`
	Erase   eraseCommand   `cmd:"" group:"Operate" help:"Erase a company or a person from all that is stored."`

	RetireStandby retireStandbyCommand `cmd:"" group:"Operate" help:"Go on without the database's standby, once it is gone for good."`
}

// Exit codes, apart from 0.
const (
	exitFailed         = 1
	exitUsage          = 2
	exitDoesNotCompile = 3
	exitMismatch       = 4 // a test failed, a replay differs, a backtest changes too much, or the audit log is broken
)

// exitError gives an error an exit code other than exitFailed.
type exitError struct {
	error
	code int
}

// Main runs the command line and gives the exit code.
func Main() int {
	// The live heap is often a few megabytes, which would start a collection every few hundred evaluations.
	// These pages are never touched, so they cost no memory, and unlike a high GOGC they do not multiply a large heap.
	heapFloor := make([]byte, 48<<20)
	defer runtime.KeepAlive(heapFloor)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills

	err := run(ctx, os.Args[1:])
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, err)
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	return exitFailed
}

func run(ctx context.Context, args []string) error {
	build, _ := debug.ReadBuildInfo() // every build of a module has one
	parser := kong.Must(new(commands),
		kong.Name("assay"),
		kong.Description("Assay scores companies for trust, and replays every decision."),
		kong.Vars{"version": "assay " + build.Main.Version},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err == nil {
		return command.Run()
	}
	name := "assay"
	if usage, ok := errors.AsType[*kong.ParseError](err); ok && usage.Context.Selected() != nil {
		name = usage.Context.Selected().FullPath()
	}
	return exitError{fmt.Errorf("assay: %w\nSee %s --help", err, name), exitUsage}
}
