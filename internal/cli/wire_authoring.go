package cli

type authoringCommands struct{}
