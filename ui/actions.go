package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
)

// selection is the flags that choose jobs to act on or wait for.
type selection struct {
	filter      string
	yes, dryRun bool
	patient     bool // an id may be that of a job that has only just ended
}

func (sel *selection) addFilter(command *cobra.Command) {
	command.Flags().StringVar(&sel.filter, "filter", "", "take the jobs that match `FILTER`, in place of ids")
}

func (sel *selection) addFlags(command *cobra.Command) {
	sel.addFilter(command)
	command.Flags().BoolVarP(&sel.yes, "yes", "y", false, "do not ask")
	command.Flags().BoolVar(&sel.dryRun, "dry-run", false, "print the commands, and run none")
}

// choose finds the jobs that are named, or those in the queue that the filter matches.
// It returns the jobs that it is sure of, even along with an error about other ids.
func (s *session) choose(ctx context.Context, ids []string, sel selection) ([]*model.Job, error) {
	if (len(ids) == 0) == (strings.TrimSpace(sel.filter) == "") {
		return nil, usage(errors.New("give either the ids of jobs or --filter"))
	}
	if len(ids) > 0 {
		return s.find(ctx, ids, sel.patient)
	}
	filter, err := s.filter([]string{sel.filter})
	if err != nil {
		return nil, err
	}
	jobs, _, failures := s.jobs(ctx)
	if len(failures) > 0 {
		return nil, s.failed(failures)
	}
	if jobs = slices.DeleteFunc(filter.Apply(jobs), func(job *model.Job) bool { return !job.Live() }); len(jobs) == 0 {
		return nil, fmt.Errorf("no job in the queue matches %q; try it with hpcq list", sel.filter)
	}
	return listing.NewIndex(jobs).Jobs, nil
}

var actionHelp = map[model.Action]string{
	model.Cancel: "Cancel jobs", model.Hold: "Keep jobs from starting", model.Release: "Let held jobs start", model.Requeue: "Stop running jobs and queue them again",
}

func (s *session) actionCommand(action model.Action) *cobra.Command {
	var sel selection
	command := &cobra.Command{Use: action.Verb() + " ID... | --filter FILTER", Short: actionHelp[action], ValidArgsFunction: s.completeIDs}
	command.RunE = s.run(func(ctx context.Context, ids []string) error {
		jobs, err := s.choose(ctx, ids, sel)
		plan, errs := &scheduler.Plan{}, []error{err}
		// A filter that matched only waiting jobs would not match one that starts while the question is open.
		change := model.Change{Action: action, OnlyWaiting: sel.filter != "" && !slices.ContainsFunc(jobs, func(job *model.Job) bool { return !job.State.Waiting() })}
		for _, job := range jobs {
			parts, err := []*model.Job{job}, error(nil)
			if action != model.Cancel {
				parts, err = s.fleet.LiveTasks(ctx, job)
			}
			suited := 0
			for _, part := range parts {
				if objection := scheduler.Objection(action, part); objection != nil {
					err = objection
				} else {
					plan.Add(s.fleet.Cluster(job.Cluster), change, part)
					suited++
				}
			}
			if suited == 0 && (sel.filter == "" || len(jobs) == 1) {
				errs = append(errs, fmt.Errorf("%s not %s: %w", job.ID, action.Done(), err))
			}
		}
		if len(plan.Jobs()) == 0 {
			return cmp.Or(errors.Join(errs...), errors.New("none of the jobs that match can be "+action.Done()))
		}
		return s.carryOut(ctx, plan, action.Verb(), sel, errs)
	})
	sel.addFlags(command)
	return command
}

// carryOut asks if need be, applies the plan and prints each result. earlier holds the errors of jobs that were left out.
func (s *session) carryOut(ctx context.Context, plan *scheduler.Plan, verb string, sel selection, earlier []error) error {
	var result error
	if err := errors.Join(earlier...); err != nil {
		s.complain(err)
		result = errReported
	}
	commands, err := plan.Commands()
	if err != nil {
		return fmt.Errorf("cannot %s: %w", verb, err)
	}
	for i := range commands {
		commands[i] = model.Printable(commands[i])
	}
	if sel.dryRun {
		return cmp.Or(s.print(commands), result)
	}
	if !sel.yes && (sel.filter != "" || !plan.Routine()) {
		if err := s.confirm(ctx, plan, verb, commands); err != nil {
			return err
		}
	}
	total := len(plan.Jobs())
	var done []string
	for _, report := range plan.Apply(ctx, func(sent int) {
		if len(commands) > 1 && total > 100 {
			s.say(fmt.Sprintf("sent %d of %d", sent, total))
		}
	}) {
		for _, outcome := range report.Outcomes {
			if outcome.Result == model.Done {
				done = append(done, model.Printable(outcome.String()))
			} else {
				s.say("hpcq: " + outcome.String())
				result = errReported
			}
		}
	}
	return cmp.Or(s.print(done), result)
}

func (s *session) confirm(ctx context.Context, plan *scheduler.Plan, verb string, commands []string) error {
	const listed = 20
	jobs := plan.Jobs()
	var rows []listing.Row
	for _, job := range jobs[:min(len(jobs), listed)] {
		rows = append(rows, listing.Row{Job: job})
	}
	setting := listing.TableContext{ShowUsers: true, ShowClusters: true, Chosen: []string{"id", "cluster", "state", "name", "user"}}
	for _, line := range (&listing.Table[listing.Row]{Columns: setting.JobColumns()}).Lines(rows, 0, theme.Theme{}) {
		s.say(line)
	}
	if len(jobs) > listed {
		s.say(fmt.Sprintf("and %d more", len(jobs)-listed))
	}
	for _, command := range commands {
		s.say(fmt.Sprintf("$ %.300s%s", command, pick.If(len(command) > 300, "…", "")))
	}
	if !isTerminal(s.stdin) {
		return fmt.Errorf("nothing was changed: to %s %s needs a yes, and there is no terminal to ask on; pass --yes", verb, listing.Census(jobs))
	}
	answer, err := s.ask(ctx, strings.ToUpper(verb[:1])+verb[1:]+" "+listing.Census(jobs)+"? [y/N]")
	if err != nil || !strings.EqualFold(answer, "y") && !strings.EqualFold(answer, "yes") {
		return errors.New("nothing was changed")
	}
	return nil
}
