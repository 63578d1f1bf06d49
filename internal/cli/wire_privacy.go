package cli

type privacyCommands struct {
	Backup  backupCommand  `cmd:"" group:"Operate" help:"Copy everything to one file, while the service runs."`
	Restore restoreCommand `cmd:"" group:"Operate" help:"Load a backup into an empty Redis or a new data directory."`
	Erase   eraseCommand   `cmd:"" group:"Operate" help:"Erase a company or a person from all that is stored."`
}
