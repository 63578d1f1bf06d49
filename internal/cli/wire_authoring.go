package cli

type authoringCommands struct {
	Check    checkCommand    `cmd:"" group:"Write" help:"Compile algorithms and read their tests, with no server."`
	Test     testCommand     `cmd:"" group:"Write" help:"Run the tests beside algorithms, with no server."`
	SaveTest saveTestCommand `cmd:"" group:"Write" help:"Add a stored evaluation to an algorithm's tests."`
	Try      tryCommand      `cmd:"" group:"Write" help:"Run a draft on one company with a trace, storing nothing."`
	Push     pushCommand     `cmd:"" group:"Write" help:"Upload the algorithms that changed, with their tests."`
	Explain  explainCommand  `cmd:"" group:"Score" help:"Show how a stored decision came about."`
}
