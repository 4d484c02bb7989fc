package ui

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

type fixFlags struct {
	actionFlags
	workDir string
	output  string
}

// paths holds those that were given.
func (f fixFlags) paths() map[model.PathRole]string {
	paths := map[model.PathRole]string{}
	if f.workDir != "" {
		paths[model.WorkDirPath] = f.workDir
	}
	if f.output != "" {
		paths[model.OutputPath] = f.output
	}
	return paths
}

func (s *session) fixCommand() *cobra.Command {
	var flags fixFlags
	command := &cobra.Command{
		Use:               "fix ID... | --filter FILTER",
		Short:             "Apply the fix that hpcq why offers",
		ValidArgsFunction: s.completeIDs,
		RunE: s.run(func(ctx context.Context, ids []string) error {
			flags.ids = ids
			return s.fix(ctx, flags)
		}),
	}
	flags.addFlags(command)
	set := command.Flags()
	set.StringVar(&flags.workDir, "workdir", "", "a new working directory `DIR`, for a job in an error state")
	set.StringVar(&flags.output, "output", "", "a new `PATH` for stdout and stderr, for a job in an error state")
	return command
}

func (s *session) fix(ctx context.Context, flags fixFlags) error {
	for _, given := range flags.paths() {
		if !path.IsAbs(given) {
			return usage(errors.New("--workdir and --output take a full path on the cluster, starting with /"))
		}
	}
	choices, notFound := s.choose(ctx, flags.selection)
	if len(choices) == 0 {
		return notFound
	}
	fixes := s.fleet.FindFixes(ctx, choices)
	for role, given := range flags.paths() {
		fixes.Impose(role, given)
	}
	if mayAsk := !flags.yes && !flags.dryRun && isTerminal(s.stdin); mayAsk {
		if err := s.askForPaths(ctx, fixes); err != nil {
			return err
		}
	}
	fixes.CheckPaths(ctx)
	for _, note := range fixes.Notes() {
		s.say(note)
	}
	proposal, err := fixes.Propose()
	leftOut := []error{notFound}
	for _, excluded := range proposal.Excluded {
		leftOut = append(leftOut, fmt.Errorf("%s: %w%s", excluded.Job.ID, excluded.Err, pathAdvice(excluded.Err)))
	}
	return s.carryOut(ctx, request{verb: "fix", proposal: proposal, refusal: err, leftOut: leftOut}, flags.actionFlags)
}

var pathFlags = map[model.PathRole]string{model.WorkDirPath: "--workdir", model.OutputPath: "--output"}

// pathAdvice is the next step after a fault in a path, and empty after any other.
func pathAdvice(err error) string {
	if fault, ok := errors.AsType[*scheduler.PathError](err); ok {
		return ". Mend that, or give another path with " + pathFlags[fault.Role]
	}
	return ""
}

func (s *session) askForPaths(ctx context.Context, fixes *scheduler.Fixes) error {
	for {
		remedy, asks := fixes.NextQuestion()
		if !asks {
			return nil
		}
		question := fmt.Sprintf("Job %s: %s. A new full path, or nothing to keep it:", remedy.Job.ID, remedy.Job.Why)
		answer, err := s.ask(ctx, question)
		if err != nil {
			return errNothingChanged
		}
		if err := fixes.Answer(remedy.Fix.Asks, answer); err != nil {
			return err
		}
	}
}
