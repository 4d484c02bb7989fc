package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
)

const (
	maxJobsToConfirm    = 20  // listed above the question
	maxCommandToConfirm = 300 // characters shown of each command
	maxCommandsShown    = 10

	waitAfterStop = 5 * time.Second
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
	consequences := plan.Consequences(scheduler.InOneLook(ctx))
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
		s.warn("hpcq sends nothing for them; --dependents takes them too.")
	}
	commands, err := plan.Commands()
	switch {
	case err != nil:
		return err
	case flags.dryRun:
		return s.printDryRun(plan, commands)
	case asks:
		s.showJobs(plan.Jobs())
		s.showCommands(commands)
		s.sayDuration(plan)
		plan, err = s.confirm(ctx, verb+" "+listing.Census(plan.Jobs()), plan, wider)
		if err != nil {
			return err
		}
	}
	return s.apply(ctx, plan)
}

func (s *session) printDryRun(plan *scheduler.Plan, commands []string) error {
	if where := plan.Whereabouts(); where != "" {
		s.warn("this would run " + where)
	}
	s.sayDuration(plan)
	s.say("This is a dry run: nothing is changed.")
	return s.print(printable(commands))
}

// apply sends the plan. It prints what was done, and fails if anything was not.
func (s *session) apply(ctx context.Context, plan *scheduler.Plan) error {
	var done []string
	var outcomes []model.Outcome
	for _, report := range s.send(ctx, plan) {
		outcomes = append(outcomes, report.Outcomes...)
	}
	for _, outcome := range outcomes {
		if outcome.Result == model.Done {
			done = append(done, scheduler.Describe(outcome))
		}
	}
	// What was not done comes last, where a long list does not push it out of sight.
	err := s.print(printable(done))
	for _, line := range scheduler.DescribeUndone(outcomes) {
		s.warn(line)
		err = cmp.Or[error](err, errReported)
	}
	s.adviseOnUnknown(outcomes)
	return err
}

// adviseOnUnknown says how to learn, on each cluster, what hpcq could not. A rerun's own words do that.
func (s *session) adviseOnUnknown(outcomes []model.Outcome) {
	ids := map[string][]string{}
	for _, outcome := range outcomes {
		if outcome.Result == model.Unconfirmed && outcome.Change.Action != model.Rerun {
			ids[outcome.Job.Cluster] = append(ids[outcome.Job.Cluster], outcome.Job.ID)
		}
	}
	for _, cluster := range slices.Sorted(maps.Keys(ids)) {
		named := ids[cluster][:min(len(ids[cluster]), maxJobsToConfirm)]
		advice := adviceToCheck + s.fleet.Cluster(cluster).Suggest(append([]string{"why"}, named...)...)
		s.warn(advice + pick.If(len(named) < len(ids[cluster]), ", and likewise for the rest", ""))
	}
}

const adviceToCheck = "it may have taken effect; before you send it again, look with "

// send takes the end of the context, as by Ctrl-C, for a stop: what has been sent is still verified, if that is quick.
func (s *session) send(ctx context.Context, plan *scheduler.Plan) []scheduler.Report {
	patient, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() {
		s.warn("stopping; checking what was sent")
		time.AfterFunc(waitAfterStop, abandon)
	})()
	isLong := false
	tell := func(h scheduler.Headway) {
		isLong = isLong || h.Long()
		switch {
		case h.Long():
			s.say(fmt.Sprintf("sent %d of %d, %s left; Ctrl-C stops", h.Sent, h.Total, h.TimeLeft()))
		case isLong:
			s.say(fmt.Sprintf("sent %d of %d", h.Sent, h.Total))
		}
	}
	return plan.ApplyWith(patient, scheduler.Oversight{Stop: ctx, Headway: tell})
}

// confirm returns the plan that the user says yes to. The wider one, which takes the dependents too, may be nil.
func (s *session) confirm(ctx context.Context, deed string, plan, wider *scheduler.Plan) (*scheduler.Plan, error) {
	if !isTerminal(s.stdin) {
		const advice = "there is no terminal to ask on; pass --yes"
		return nil, fmt.Errorf("nothing was changed: to %s needs a yes, and %s", deed, advice)
	}
	plans := map[string]*scheduler.Plan{"y": plan, "yes": plan}
	answers := "[y/N]"
	if wider != nil {
		plans["d"] = wider
		answers = "[y/N, or d with what waits for it]"
	}
	capitalised := strings.ToUpper(deed[:1]) + deed[1:]
	answer, err := s.ask(ctx, capitalised+"? "+answers)
	if errors.Is(err, errPastedAnswer) {
		return nil, fmt.Errorf("%w: %w", errNothingChanged, err)
	}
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
	for _, command := range printable(commands[:min(len(commands), maxCommandsShown)]) {
		if characters := []rune(command); len(characters) > maxCommandToConfirm {
			command = string(characters[:maxCommandToConfirm]) + "…"
		}
		s.say("$ " + command)
	}
	if more := len(commands) - maxCommandsShown; more > 0 {
		s.say("and " + model.Plural(more, "more command"))
	}
}

func (s *session) sayDuration(plan *scheduler.Plan) {
	if note := plan.DurationNote(); note != "" {
		s.say(note)
	}
}
