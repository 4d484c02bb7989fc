package gridengine

import (
	"slices"
	"strings"

	"hpcq/scheduler/internal/share"
)

var keeping = share.Keeping{Allows: mayKeep, CoversRules: true}

// mayKeep leaves out qstat -j, which prints a job's environment.
func mayKeep(args []string) bool {
	switch args[0] {
	case "qhost", "qrstat":
		return true
	case "qstat":
		return !slices.Contains(args, "-j")
	case "qconf":
		return len(args) > 1 && strings.HasPrefix(args[1], "-s")
	}
	return false
}
