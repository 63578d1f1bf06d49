package cli

type reviewingCommands struct{}
