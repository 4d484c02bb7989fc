package pbs

import (
	"slices"

	"hpcq/scheduler/internal/share"
)

var keeping = share.Keeping{Allows: mayKeep}

// mayKeep allows only the server's and the queues' settings. Jobs and reservations come with their variables.
func mayKeep(args []string) bool {
	return args[0] == "qstat" && (slices.Contains(args, "-B") || slices.Contains(args, "-Q"))
}
