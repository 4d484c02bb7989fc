package slurm

import (
	"fmt"

	"hpcq/internal/lazy"
)

var (
	// quotedReason matches Slurm's own sentence, or a code in brackets, in quotes or after its label.
	// A plain word, such as Priority, may be the sender's own.
	quotedReason = lazy.Compile(`(?:[("'\x60]|Reason=)([A-Z][a-z]*[A-Z][A-Za-z]+)[,)"'\x60\s]|` +
		`(` + nodesDownSentence + `)`)
	nodesReason = lazy.Compile(`Reason=([^=\n]{1,100}?) \[\w+@\d{4}-[\d:T-]+\]`)
)

// ExplainQuoted says what a reason means that prose quotes without its job or node, and what to ask for.
// It is empty if the prose quotes none.
func ExplainQuoted(prose string) string {
	if parts := nodesReason.FindStringSubmatch(prose); parts != nil {
		return fmt.Sprintf("it lists no node, but quotes why Slurm took one out of service (%q), "+
			"which is for an admin to mend; run, or ask the sender for, sinfo -R", parts[1])
	}
	for _, parts := range quotedReason.FindAllStringSubmatch(prose, -1) {
		reason := parts[1] + parts[2]
		m, isListed := listedReason(reason)
		if limit, isLimit := splitLimitReason(reason); isLimit && !isListed {
			m = limit.meaning()
		}
		if m.why != "" {
			return fmt.Sprintf("it lists no job, but quotes a reason of Slurm's (%q), which for a job means: %s; "+
				"run, or ask the sender for, scontrol show job ID", reason, m.why)
		}
	}
	return ""
}
