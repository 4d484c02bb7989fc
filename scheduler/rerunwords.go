package scheduler

import (
	"slices"
	"strings"

	"hpcq/parse/model"
)

// RerunProposal is a rerun as it is put to the user.
type RerunProposal struct {
	Plan *Plan
	// Commands is what the plan would run, without the copying of logs, of which the Notes tell.
	Commands []string
	// Again is what is run again: the job, or those tasks of the array.
	Again *model.Job
	Way   Way
	// HasOtherWay says that the way which was not taken is open too.
	HasOtherWay bool
	Script      string // the file that a new submission runs; empty for a requeue, and for a command
	// From is the request that it had, and To the one that it will have. Proposed is hpcq's part in the change.
	From, To, Proposed model.Amendment
	Outlook            Prospect // zero if it was not reached
	Notes              []string // sentences to read before saying yes
}

// Lines says what the rerun does, from its way to its outlook. It is empty if that was not worked out.
func (p RerunProposal) Lines() []string {
	if p.Outlook.Outlook == "" {
		return nil
	}
	lines := []string{p.Again.ID + " " + p.wayWords()}
	if request := p.Request(); request != "" {
		lines = append(lines, "Request: "+request)
	}
	return slices.Concat(lines, []string{"Outlook: " + p.Outlook.String()}, p.Notes)
}

func (p RerunProposal) wayWords() string {
	switch {
	case p.Way == ByRequeue:
		return "is requeued: it keeps its id, and runs its old script, arguments and environment."
	case p.Script == "":
		return "is submitted as a new job, with its command and today's environment."
	}
	return "is submitted as a new job, with today's " + p.Script + " and environment."
}

// Request reads "time 1h → 2h, memory 4G, queue cpu".
func (p RerunProposal) Request() string {
	var words []string
	for _, aspect := range p.To.Sets() {
		from, to := p.From.Text(aspect), p.To.Text(aspect)
		switch {
		case from != "" && from != to:
			words = append(words, aspect.String()+" "+from+" → "+to)
		case to != "0":
			words = append(words, aspect.String()+" "+to)
		}
	}
	return strings.Join(words, ", ")
}
