// Assay scores companies for trust with algorithms that authors upload while it runs.
package main

import (
	"os"

	"github.com/assay-engine/assay/cli"
)

func main() { os.Exit(cli.Main()) }
