// Command hpcq is a terminal monitor for Slurm, Grid Engine and PBS job queues.
package main

import (
	"os"

	"hpcq/ui"
)

func main() { os.Exit(ui.Main(os.Args[1:])) }
