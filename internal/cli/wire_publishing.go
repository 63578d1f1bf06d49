package cli

type publishingCommands struct {
	Export exportCommand `cmd:"" group:"Score" help:"Write a server's evaluations as JSON Lines or CSV, newest first."`
}
