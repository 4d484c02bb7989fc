package slurm

import (
	"regexp"
	"slices"

	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/share"
)

var keeping = share.Keeping{Allows: mayKeep, Nonce: regexp.MustCompile(`~[A-Z2-7]{7}`), CoversRules: true}

// mayKeep leaves out a job's details and records, whose submit line may hold its variables.
func mayKeep(args []string) bool {
	switch args[0] {
	case "squeue", "sinfo", "sshare":
		return true
	case "sacct":
		return slices.Contains(args, "--format="+slurm.AccountingAliasFormat)
	case "scontrol", "sacctmgr":
		shown := []string{"config", "partition", "node", "reservation", "licenses", "assoc_mgr", "assoc", "qos"}
		at := slices.Index(args, "show")
		return at > 0 && at+1 < len(args) && slices.Contains(shown, args[at+1])
	}
	return false
}
