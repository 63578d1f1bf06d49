// Package cli is the assay command: one file for each command, and in service.go the wiring of the server.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Demo   demoCommand   `cmd:"" group:"Run" help:"Try Assay: a throwaway server with the starter algorithms and made-up companies."`
	Serve  serveCommand  `cmd:"" group:"Run" help:"Serve the API and the console, and run workers."`
	Worker workerCommand `cmd:"" group:"Run" help:"Run workers alone."`

	Score  scoreCommand  `cmd:"" group:"Score" help:"Score a file of companies, with no server."`
	Submit submitCommand `cmd:"" group:"Score" help:"Submit a file of companies to a server, and wait for the results."`
	Replay replayCommand `cmd:"" group:"Score" help:"Run stored decisions again, and report any that differ."`

	Audit auditCommand `cmd:"" group:"Operate" help:"Check the audit log."`
	operatingCommands
	privacyCommands
	publishingCommands
	reviewingCommands
	authoringCommands
}

// Exit codes, apart from 0.
const (
	exitFailed         = 1
	exitUsage          = 2
	exitDoesNotCompile = 3
	exitMismatch       = 4 // a test failed, a replay differs or the audit log is broken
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

	parser := kong.Must(new(commands),
		kong.Name("assay"),
		kong.Description("Assay scores companies for trust, and replays every decision."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "assay: %v\nRun assay --help for the commands and their flags.\n", err)
		return exitUsage
	}
	if err = command.Run(); err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, err)
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	return exitFailed
}
