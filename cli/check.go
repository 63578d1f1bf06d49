package cli

import "fmt"

type checkCommand struct{ scriptFiles }

func (c *checkCommand) Run() error {
	scripts, err := c.load()
	if err != nil {
		return err
	}
	for _, script := range scripts {
		fmt.Printf("ok  %s: %s, with %s\n", script.path, script.Name, plural(script.suite.Len(), "test"))
	}
	return nil
}
