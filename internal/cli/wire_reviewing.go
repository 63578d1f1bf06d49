package cli

type reviewingCommands struct {
	Review   reviewCommand   `cmd:"" group:"Review" help:"Ask for a review, and see what awaits one."`
	Diff     diffCommand     `cmd:"" group:"Review" help:"Compare two versions."`
	Backtest backtestCommand `cmd:"" group:"Review" help:"Find the stored decisions that a version would change."`
	Shadow   shadowCommand   `cmd:"" group:"Review" help:"Try a version on live traffic, changing no score."`
	Comment  commentCommand  `cmd:"" group:"Review" help:"Discuss a version."`
	Approve  approveCommand  `cmd:"" group:"Review" help:"Approve another person's version."`
	Activate activateCommand `cmd:"" group:"Review" help:"Make a version live, or roll back to it."`
	User     userCommand     `cmd:"" group:"Operate" help:"Manage people and their roles."`
	Keys     keyCommand      `cmd:"" group:"Operate" name:"key" help:"Issue and revoke API keys."`
}
