package slurm

import (
	"fmt"

	"hpcq/internal/lazy"
)

const reasonCode = `([A-Z][a-z]*[A-Z][A-Za-z]+)`

var (
	// quotedReason matches Slurm's own sentence, or a code in brackets, in quotes, in bold, after its label or alone.
	// A plain word, such as Priority, may be the sender's own.
	quotedReason = lazy.Compile(`(?:[("'\x60*“‘]|Reason=)` + reasonCode + `[,)"'\x60*”’\s]|` +
		`(?m:^[ \t>]*` + reasonCode + `(?:, \w+:\S+)?[ \t\r]*$)|` +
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
	reason, why := QuotedReason(prose)
	if why == "" {
		return explainNotice(prose)
	}
	return fmt.Sprintf("it lists no job, but quotes a reason of Slurm's (%q), which for a job means: %s; "+
		"run, or ask the sender for, scontrol show job ID", reason, why)
}

// QuotedReason finds the first reason of a job's that prose quotes. Both results are empty if there is none.
func QuotedReason(prose string) (reason, why string) {
	for _, parts := range quotedReason.FindAllStringSubmatch(prose, -1) {
		reason = parts[1] + parts[2] + parts[3]
		m, isListed := listedReason(reason)
		if limit, isLimit := splitLimitReason(reason); isLimit && !isListed {
			m = limit.meaning()
		}
		if m.why != "" {
			return reason, m.why
		}
	}
	return "", ""
}
