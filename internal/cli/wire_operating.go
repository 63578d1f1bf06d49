package cli

type operatingCommands struct {
	Doctor doctorCommand `cmd:"" group:"Operate" help:"Check Redis's settings and memory, the workers and the backlog."`
}
