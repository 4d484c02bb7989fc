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

func (s *session) fixCommand() *cobra.Command {
	var sel selection
	var workDir, output string
	command := &cobra.Command{Use: "fix ID... | --filter FILTER", Short: "Apply the fix that hpcq why offers", ValidArgsFunction: s.completeIDs}
	command.RunE = s.run(func(ctx context.Context, ids []string) error {
		if workDir != "" && !path.IsAbs(workDir) || output != "" && !path.IsAbs(output) {
			return usage(errors.New("--workdir and --output take a full path on the cluster, starting with /"))
		}
		jobs, err := s.choose(ctx, ids, sel)
		if len(jobs) == 0 {
			return err
		}
		plan, errs := &scheduler.Plan{}, []error{err}
		paths := map[model.PathRole]*string{model.WorkDirPath: &workDir, model.OutputPath: &output}
		told := map[model.Fix]bool{}
		for _, remedy := range s.fleet.Remedies(ctx, jobs) {
			job, fix := remedy.Job, remedy.Fix
			if fix == nil {
				errs = append(errs, fmt.Errorf("%s: %w", job.ID, remedy.Err))
				continue
			}
			if given := paths[fix.Asks]; given != nil && *given == "" && !told[*fix] && !sel.yes && !sel.dryRun && isTerminal(s.stdin) {
				if *given, err = s.ask(ctx, "Job "+job.ID+": "+job.Why+". A new full path, or nothing to keep it:"); err != nil || *given != "" && !path.IsAbs(*given) {
					return errors.New("nothing was changed: the path must start with /")
				}
			}
			change := fix.Change
			if change.Action == model.ClearError {
				change.WorkDir, change.Output = workDir, output
			}
			if !told[*fix] {
				told[*fix] = true
				s.say("This will " + fix.Title + ". " + fix.Warning)
			}
			plan.Add(s.fleet.Cluster(job.Cluster), change, job)
		}
		if len(plan.Jobs()) == 0 {
			return errors.Join(errs...)
		}
		return s.carryOut(ctx, plan, "fix", sel, errs)
	})
	sel.addFlags(command)
	command.Flags().StringVar(&workDir, "workdir", "", "a new working directory `DIR`, for a job in an error state")
	command.Flags().StringVar(&output, "output", "", "a new `PATH` for stdout and stderr, for a job in an error state")
	return command
}
