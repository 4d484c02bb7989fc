package parse

import (
	"errors"
	"fmt"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/refusal"
	"hpcq/parse/model"
	"hpcq/parse/slurm"
)

// Quote is a scheduler's reason that prose gives without its job.
type Quote struct {
	Scheduler  model.Scheduler
	Words, Why string
}

// QuoteIn finds the first one. It is zero if there is none.
func QuoteIn(prose string) Quote {
	if words, why := slurm.QuotedReason(prose); why != "" {
		return Quote{model.Slurm, words, why}
	}
	if words, why := refusal.QuotedIn(prose); why != "" {
		return Quote{model.GridEngine, words, why}
	}
	return Quote{}
}

// ErrOnlyQuoted is what the error Is, besides ErrUnrecognised, if it says what a quoted reason means.
var ErrOnlyQuoted = errors.New("only a quoted reason")

type quotedError string

func (e quotedError) Error() string      { return string(e) }
func (quotedError) Is(target error) bool { return target == ErrOnlyQuoted || target == ErrUnrecognised }

// explainQuoted is empty if the prose quotes no reason.
func explainQuoted(prose string) string {
	if explained := slurm.ExplainQuoted(prose); explained != "" {
		return explained
	}
	if explained := explainNoAccess(prose); explained != "" {
		return explained
	}
	words, why := refusal.QuotedIn(prose)
	if why == "" {
		return ""
	}
	return fmt.Sprintf("it lists no job, but quotes words with which Grid Engine turns one down (%#q), "+
		"which mean: %s; if a job waits all the same, run, or ask the sender for, qstat -j ID", words, why)
}

// Any command of the scheduler prints these, so they do not show that a job was submitted.
var (
	noServer = lazy.Compile(`Cannot connect to (?:specified|default) server host|` +
		`(?:qstat|qdel|qmgr|pbsnodes): cannot connect to server`)
	noQmaster     = lazy.Compile(`unable to (?:send message to|contact) qmaster using port`)
	untrustedHost = lazy.Compile(`denied: host "([^"\s]{1,100})" is neither submit nor admin host`)
)

// explainNoAccess is empty unless the text shows that a command of Grid Engine, PBS or Torque did not get through.
func explainNoAccess(prose string) string {
	const unreached = "it lists no job, but shows that %s could not be reached, which says nothing of any job; " +
		"if that lasts, it is for an admin to mend: run, or ask the sender for, %s"
	switch host := untrustedHost.FindStringSubmatch(prose); {
	case host != nil:
		return fmt.Sprintf("it lists no job, but shows that Grid Engine takes no commands from host %q; "+
			"use a login node, or ask the admins to add that host with qconf -as", host[1])
	case noServer.MatchString(prose):
		return fmt.Sprintf(unreached, "the server of PBS or Torque", "qstat -B")
	case noQmaster.MatchString(prose):
		return fmt.Sprintf(unreached, "Grid Engine's qmaster", "qstat -g c")
	}
	return ""
}
