package console

// Routes gives each route's line, and whether it is open to those who have not signed in.
func Routes() map[string]bool {
	lines := map[string]bool{}
	for _, route := range new(console).routes() {
		lines[route.line] = route.roles == nil
	}
	return lines
}
