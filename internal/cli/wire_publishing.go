package cli

type publishingCommands struct{}
