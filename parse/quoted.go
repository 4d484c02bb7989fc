package parse

import (
	"errors"
	"fmt"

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
	words, why := refusal.QuotedIn(prose)
	if why == "" {
		return ""
	}
	return fmt.Sprintf("it lists no job, but quotes words with which Grid Engine turns one down (%#q), "+
		"which mean: %s; if a job waits all the same, run, or ask the sender for, qstat -j ID", words, why)
}
