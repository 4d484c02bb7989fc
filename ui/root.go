package ui

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
)

func (s *session) rootCommand() *cobra.Command {
	var format jobFormat
	list := s.run(func(ctx context.Context, args []string) error { return s.list(ctx, args, format) })
	root := &cobra.Command{
		Use:   "hpcq [FILTER...]",
		Short: "See what your HPC jobs are doing, why, and what to do about it",
		Long: "hpcq shows the job queues of Slurm, Grid Engine and PBS, here or over SSH.\n" +
			"With no command it opens the screen, or lists the jobs if stdout is not a terminal. " +
			"A FILTER picks jobs, as it does for hpcq list.\n\n" +
			"The examples name jobs and nodes of a simulated cluster: add --demo to try one.",
		Version:       buildVersion(),
		Args:          cobra.ArbitraryArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(command *cobra.Command, args []string) error {
			s.started = true
			s.typo = s.findTypo(command)
			formatChosen := format != jobFormat{} || s.maxAge != 0
			if formatChosen || !takesEscapes(s.stdout) {
				return list(command, args)
			}
			return s.screen(command.Context(), args)
		},
	}
	root.SetOut(s.stdout)
	s.addFlags(root)
	format.addFlags(root)
	s.withMaxAge(root)
	root.SetFlagErrorFunc(explainMaxAge)
	s.addCommands(root)
	explainUsage(root)
	for _, command := range root.Commands() {
		if command.Flags().Lookup("filter") != nil {
			completeFlag(command, "filter", s.completeFilter)
		}
	}
	return root
}

// addCommands gives them in the order of the help.
func (s *session) addCommands(root *cobra.Command) {
	addGroup(root, "See your jobs",
		s.withMaxAge(s.listCommand()),
		s.withReport(s.whyCommand()),
		s.logsCommand(),
		s.historyCommand(),
		s.waitCommand(),
	)
	addGroup(root, "Change your jobs",
		s.fixCommand(),
		s.editCommand(),
		s.rerunCommand(),
		s.actionCommand(model.Cancel),
		s.actionCommand(model.Hold),
		s.actionCommand(model.Release),
		s.actionCommand(model.Requeue),
	)
	addGroup(root, "Before you submit",
		s.fitCommand(),
		s.withMaxAge(s.queuesCommand()),
		s.limitsCommand(),
		s.reservationsCommand(),
	)
	addGroup(root, "Run the cluster",
		s.problemsCommand(),
		s.withMaxAge(s.nodesCommand()),
		s.withMaxAge(s.usersCommand()),
		s.demandCommand(),
		s.drainCommand(),
		s.actionCommand(model.Suspend),
		s.resumeCommand(),
	)
	const setup = "Set up hpcq"
	addGroup(root, setup, s.doctorCommand(), s.configCommand())
	addCobrasCommands(root, setup)
	root.AddCommand(manCommand())
}

// run wraps a plain command: it loads the settings, and ends the command's children when a signal ends hpcq.
func (s *session) run(body func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		s.started = true
		s.writesJSON, _ = command.Flags().GetBool("json") // false for a command that lacks the flag
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		s.stopCause = func() error { return context.Cause(ctx) }
		if err := s.load(); err != nil {
			return err
		}
		// Reading a terminal or a pipe does not end with the context, so a second signal is left to kill hpcq outright.
		context.AfterFunc(ctx, stop)
		err := s.withinMaxAge(ctx, func(ctx context.Context) error { return body(ctx, args) })
		s.tellWhatWasRead()
		if err != nil && ctx.Err() != nil {
			return errors.New("interrupted")
		}
		return err
	}
}
