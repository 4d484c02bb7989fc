package slurm

import (
	"fmt"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/model"
)

var (
	// quotedReason matches what may be a job's reason: in brackets or quotes, after its label, or Slurm's own sentence.
	quotedReason = lazy.Compile(`(?:[("'` + "`" + `]|Reason=)([A-Z][A-Za-z]+)[,)"'` + "`" + `\s]|(` + nodesDownSentence + `)`)
	nodesReason  = lazy.Compile(`Reason=([^=\n]{1,100}?) \[\w+@\d{4}-[\d:T-]+\]`)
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
		// A plain word, such as Priority, may be the sender's own.
		isCode := strings.ToLower(reason[1:]) != reason[1:]
		if isCode && m.why != "" && m.state != model.Unknown {
			return fmt.Sprintf("it lists no job, but quotes a reason of Slurm's (%q), which for a job means: %s; "+
				"run, or ask the sender for, scontrol show job ID", reason, m.why)
		}
	}
	return ""
}
