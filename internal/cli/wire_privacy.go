package cli

type privacyCommands struct{}
