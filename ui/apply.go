package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
)

const (
	maxJobsToConfirm    = 20  // listed above the question
	maxCommandToConfirm = 300 // characters shown of each command
	maxJobsUnannounced  = 100 // a larger plan tells of its progress
)

// request is what came of asking for a change, before anything is sent.
type request struct {
	verb     string
	proposal scheduler.Proposal
	refusal  error   // why the proposal cannot be carried out
	leftOut  []error // why jobs that the user named are not in it
}

// carryOut asks if need be, applies the plan and prints each result. It fails if any job was left out.
func (s *session) carryOut(ctx context.Context, r request, flags actionFlags) error {
	leftOut := errors.Join(r.leftOut...)
	if len(r.proposal.Plan.Jobs()) == 0 {
		return cmp.Or(leftOut, r.refusal)
	}
	var incomplete error
	if leftOut != nil {
		s.complain(leftOut)
		incomplete = errReported
	}
	if r.refusal != nil {
		return r.refusal
	}
	if flags.dryRun {
		return cmp.Or(s.print(printable(r.proposal.Commands)), incomplete)
	}
	if flags.asksAbout(r.proposal.Plan) {
		if err := s.confirm(ctx, r.verb, r.proposal); err != nil {
			return err
		}
	}
	return cmp.Or(s.apply(ctx, r.proposal), incomplete)
}

// apply sends the plan. It prints what was done, and fails if anything was not.
func (s *session) apply(ctx context.Context, proposal scheduler.Proposal) error {
	total := len(proposal.Plan.Jobs())
	isLong := len(proposal.Commands) > 1 && total > maxJobsUnannounced
	reports := proposal.Plan.Apply(ctx, func(sent int) {
		if isLong {
			s.say(fmt.Sprintf("sent %d of %d", sent, total))
		}
	})
	var done []string
	var failed error
	for _, report := range reports {
		for _, outcome := range report.Outcomes {
			if outcome.Result == model.Done {
				done = append(done, scheduler.Describe(outcome))
			} else {
				s.warn(scheduler.Describe(outcome))
				failed = errReported
			}
		}
	}
	return cmp.Or(s.print(printable(done)), failed)
}

// confirm shows the jobs and the commands, and fails unless the user says yes.
func (s *session) confirm(ctx context.Context, verb string, proposal scheduler.Proposal) error {
	jobs := proposal.Plan.Jobs()
	s.showJobs(jobs)
	s.showCommands(proposal.Commands)
	census := listing.Census(jobs)
	if !isTerminal(s.stdin) {
		const advice = "there is no terminal to ask on; pass --yes"
		return fmt.Errorf("nothing was changed: to %s %s needs a yes, and %s", verb, census, advice)
	}
	capitalised := strings.ToUpper(verb[:1]) + verb[1:]
	answer, err := s.ask(ctx, capitalised+" "+census+"? [y/N]")
	agreed := strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
	if err != nil || !agreed {
		return errNothingChanged
	}
	return nil
}

var errNothingChanged = errors.New("nothing was changed")

func (s *session) showJobs(jobs []*model.Job) {
	var rows []listing.Row
	for _, job := range jobs[:min(len(jobs), maxJobsToConfirm)] {
		rows = append(rows, listing.Row{Job: job})
	}
	everyone := listing.TableContext{ShowUsers: true, ShowClusters: true}
	table := listing.Table[listing.Row]{Columns: everyone.IdentityColumns()}
	for _, line := range table.Lines(rows, 0, theme.Theme{}) {
		s.say(line)
	}
	if len(jobs) > len(rows) {
		s.say(fmt.Sprintf("and %d more", len(jobs)-len(rows)))
	}
}

func (s *session) showCommands(commands []string) {
	for _, command := range printable(commands) {
		if characters := []rune(command); len(characters) > maxCommandToConfirm {
			command = string(characters[:maxCommandToConfirm]) + "…"
		}
		s.say("$ " + command)
	}
}
