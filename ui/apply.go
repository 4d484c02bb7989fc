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
	return cmp.Or(s.weighAndApply(ctx, r.verb, r.proposal.Plan, flags), incomplete)
}

// weighAndApply says what else a plan touches, and sends it unless that is not wanted.
func (s *session) weighAndApply(ctx context.Context, verb string, plan *scheduler.Plan, flags actionFlags) error {
	consequences := plan.Consequences(ctx)
	wider := consequences.WithDependents
	if flags.dependents && wider != nil {
		plan, wider = wider, nil
		consequences = consequences.Accepted()
	}
	for _, note := range consequences.Notes() {
		s.warn(note)
	}
	// A script that names one job of its own is not stopped for a question that nobody can answer.
	asks := flags.asksAbout(plan) || consequences.Matter() && !flags.yes && isTerminal(s.stdin)
	if wider != nil && (flags.dryRun || !asks) {
		s.warn("They are left alone; --dependents takes them too.")
	}
	commands, err := plan.Commands()
	switch {
	case err != nil:
		return err
	case flags.dryRun:
		if where := plan.Whereabouts(); where != "" {
			s.warn("this would run " + where)
		}
		return s.print(printable(commands))
	case asks:
		s.showJobs(plan.Jobs())
		s.showCommands(commands)
		plan, err = s.confirm(ctx, verb, plan, wider)
		if err != nil {
			return err
		}
	}
	return s.apply(ctx, plan, len(commands))
}

// apply sends the plan. It prints what was done, and fails if anything was not.
func (s *session) apply(ctx context.Context, plan *scheduler.Plan, commands int) error {
	total := len(plan.Jobs())
	isLong := commands > 1 && total > maxJobsUnannounced
	reports := plan.Apply(ctx, func(sent int) {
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

// confirm returns the plan that the user says yes to. The wider one, which takes the dependents too, may be nil.
func (s *session) confirm(ctx context.Context, verb string, plan, wider *scheduler.Plan) (*scheduler.Plan, error) {
	census := listing.Census(plan.Jobs())
	if !isTerminal(s.stdin) {
		const advice = "there is no terminal to ask on; pass --yes"
		return nil, fmt.Errorf("nothing was changed: to %s %s needs a yes, and %s", verb, census, advice)
	}
	plans := map[string]*scheduler.Plan{"y": plan, "yes": plan}
	answers := "[y/N]"
	if wider != nil {
		plans["d"] = wider
		answers = "[y/N, or d with what waits for it]"
	}
	capitalised := strings.ToUpper(verb[:1]) + verb[1:]
	answer, err := s.ask(ctx, capitalised+" "+census+"? "+answers)
	chosen := plans[strings.ToLower(answer)]
	if err != nil || chosen == nil {
		return nil, errNothingChanged
	}
	return chosen, nil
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
