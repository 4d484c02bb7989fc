package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

type rerunFlags struct {
	scheduler.RerunOptions
	yes, dryRun       bool
	requeue, resubmit bool
	tasks, like       string
}

func (s *session) rerunCommand() *cobra.Command {
	var flags rerunFlags
	command := &cobra.Command{
		Use:   "rerun ID... [-- ARGUMENT...]",
		Short: scheduler.WordsOf(model.Rerun).Summary,
		Long: "Run ended jobs again; of an array, the tasks that did not complete.\n\n" +
			"After a timeout or a memory kill it proposes a larger request. What follows -- is the script's arguments.",
		ValidArgsFunction: s.completeIDs,
	}
	command.RunE = s.run(func(ctx context.Context, words []string) error {
		if dash := command.ArgsLenAtDash(); dash >= 0 {
			flags.Args = append([]string{}, words[dash:]...)
			words = words[:dash]
		}
		return s.rerun(ctx, words, flags)
	})
	set := command.Flags()
	set.BoolVarP(&flags.yes, "yes", "y", false, "do not ask")
	set.BoolVar(&flags.dryRun, "dry-run", false, "print the commands, and run none")
	set.BoolVar(&flags.SameRequest, "same-request", false, "propose no larger request")
	set.StringVar(&flags.tasks, "tasks", "", "take just these `TASKS` of an array, such as 2,7-9")
	set.StringVar(&flags.like, "like", "", "take the tasks that failed for the same cause as `TASK`")
	set.BoolVar(&flags.requeue, "requeue", false, "requeue it, with its old script and environment (Slurm)")
	set.BoolVar(&flags.resubmit, "resubmit", false, "submit a new job, with today's script and environment")
	set.StringVar(&flags.Script, "script", "", "submit the script `FILE`")
	set.StringVar(&flags.WorkDir, "workdir", "", "submit it from `DIR`, and run it there")
	addAmendmentFlags(command, &flags.To)
	return command
}

// options reads the flags that need it.
func (f rerunFlags) options(ids []string) (scheduler.RerunOptions, error) {
	options := f.RerunOptions
	tasks, areTasks := model.ParseTasks(f.tasks)
	_, atOnce, isThrottled := strings.Cut(f.tasks, "%")
	options.Throttle, _ = strconv.Atoi(atOnce) // what is no number is zero
	like, notANumber := strconv.Atoi(f.like)
	switch {
	case len(ids) == 0:
		return options, errors.New("give the id of a job that has ended")
	case f.requeue && f.resubmit:
		return options, errors.New("give either --requeue or --resubmit")
	case f.tasks != "" && f.like != "":
		return options, errors.New("give either --tasks or --like")
	case f.tasks != "" && !areTasks && f.tasks != "%"+atOnce, isThrottled && options.Throttle < 1:
		return options, errors.New("--tasks takes indexes and ranges, such as 2,7-9, and then %4 for 4 at a time")
	case f.like != "" && notANumber != nil:
		return options, errors.New("--like takes the index of one failed task")
	case f.requeue:
		options.Way = scheduler.ByRequeue
	case f.resubmit:
		options.Way = scheduler.BySubmission
	}
	options.Tasks = tasks
	if f.like != "" {
		options.Like = model.Some(like)
	}
	return options, nil
}

func (s *session) rerun(ctx context.Context, ids []string, flags rerunFlags) error {
	options, err := flags.options(ids)
	if err != nil {
		return usage(err)
	}
	jobs, notFound := s.selectedJobs(ctx, selection{ids: ids, patient: true})
	choices := make([]scheduler.Choice, len(jobs))
	for i, job := range jobs {
		choices[i] = scheduler.Choice{Job: job}
	}
	if len(choices) == 0 {
		return notFound
	}
	reruns, excluded := s.fleet.PrepareReruns(ctx, choices)
	if len(reruns) > 1 && (flags.Script != "" || flags.Args != nil || flags.tasks != "" || flags.like != "") {
		return usage(errors.New("--script, --tasks, --like and arguments are for one job; give one id"))
	}
	plan := &scheduler.Plan{}
	var commands []string
	for _, rerun := range reruns {
		proposal, err := s.proposeRerun(ctx, rerun, options, flags)
		for _, line := range proposal.Lines() {
			s.say(line)
		}
		if errors.Is(err, errNothingChanged) {
			return err
		}
		if err != nil {
			excluded = append(excluded, scheduler.Exclusion{Job: rerun.Job, Err: err})
			continue
		}
		s.sayAlternatives(proposal, options)
		plan.Join(proposal.Plan)
		commands = append(commands, proposal.Commands...)
	}
	leftOut := notFound
	for _, exclusion := range excluded {
		leftOut = errors.Join(leftOut, fmt.Errorf("%s not run again: %w", exclusion.Job.ID, exclusion.Err))
	}
	if len(commands) == 0 {
		return leftOut
	}
	if leftOut != nil {
		s.complain(leftOut)
		leftOut = errReported
	}
	return cmp.Or(s.sendReruns(ctx, plan, commands, flags), leftOut)
}

func (s *session) sayAlternatives(proposal scheduler.RerunProposal, options scheduler.RerunOptions) {
	if !proposal.Proposed.IsZero() {
		s.say("--time and --mem set another request, and --same-request keeps the old one.")
	}
	switch {
	case !proposal.HasOtherWay || options.Way != scheduler.AnyWay || options.Script != "":
	case proposal.Way == scheduler.ByRequeue:
		s.say("--resubmit makes a new job instead, with today's script and environment.")
	default:
		s.say("--requeue runs the old script instead, under the same id.")
	}
}

// sendReruns shows each command in full, even after --yes: the user has not typed what it will run.
func (s *session) sendReruns(ctx context.Context, plan *scheduler.Plan, commands []string, flags rerunFlags) error {
	verb := scheduler.WordsOf(model.Rerun).Verb
	if flags.dryRun {
		return s.weighAndApply(ctx, verb, plan, actionFlags{dryRun: true})
	}
	for _, command := range commands {
		s.say("$ " + command)
	}
	if !flags.yes {
		if _, err := s.confirm(ctx, verb+" "+listing.Census(plan.Jobs()), plan, nil); err != nil {
			return err
		}
	}
	return s.apply(ctx, plan)
}

// proposeRerun puts each open question to the user, if there is one to ask.
func (s *session) proposeRerun(
	ctx context.Context, rerun *scheduler.Rerun, options scheduler.RerunOptions, flags rerunFlags,
) (scheduler.RerunProposal, error) {
	mayAsk := !flags.yes && !flags.dryRun && isTerminal(s.stdin)
	for {
		proposal, err := rerun.Propose(ctx, rerun.Locate(options))
		question, isQuestion := errors.AsType[*scheduler.RerunQuestion](err)
		switch {
		case !isQuestion:
			return proposal, err
		case !mayAsk:
			return proposal, fmt.Errorf("%w; %s", err, question.Flag())
		}
		answer, err := s.ask(ctx, "Job "+rerun.Job.ID+": "+question.Prompt())
		if err != nil {
			return proposal, errNothingChanged
		}
		options, err = question.Answer(options, answer)
		if err != nil {
			return proposal, err
		}
	}
}
