// Package ui is hpcq's command line and screen.
package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"hpcq/internal/pick"
	"hpcq/parse/model"
)

// version is set by a release build.
var version string

// The exit codes are a promise.
const (
	exitFailed     = 1
	exitUsage      = 2
	exitIncomplete = 3 // wait: a job did not complete
	exitTimedOut   = 4
)

// exit is an error with its exit code. One without an error has been explained already.
type exit struct {
	code int
	error
}

func (exit) Error() string { return "exit" }

func usage(err error) error { return exit{exitUsage, err} }

var errReported = exit{code: exitFailed}

// Main runs hpcq with the arguments that follow the program's name, and returns its exit code.
func Main(args []string) int {
	deferFirstCollection()
	s := &session{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	defer s.close()
	root := s.rootCommand()
	root.SetArgs(joinSSHCommand(args))
	command, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}
	failure, ok := errors.AsType[exit](err)
	if !ok {
		failure = exit{pick.If(s.started, exitFailed, exitUsage), err}
	}
	if failure.error != nil {
		s.complain(failure.error)
	}
	if failure.code == exitUsage {
		s.say("Run '" + command.CommandPath() + " --help' for how to use it.")
	}
	return failure.code
}

// deferFirstCollection lets the first listing be read without the several collections that a heap growing from nothing would take.
func deferFirstCollection() {
	if os.Getenv("GOGC") == "" {
		runtime.AddCleanup(new([32]byte), func(usual int) { debug.SetGCPercent(usual) }, debug.SetGCPercent(500))
	}
}

// joinSSHCommand lets --ssh-command stand alone or be followed by its command.
func joinSSHCommand(args []string) []string {
	at := slices.Index(args, "--ssh-command")
	if at < 0 || at == len(args)-1 || strings.HasPrefix(args[at+1], "-") || !strings.Contains(args[at+1], "ssh") && !strings.ContainsAny(args[at+1], "/ ") {
		return args
	}
	return slices.Concat(args[:at], []string{args[at] + "=" + args[at+1]}, args[at+2:])
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func (s *session) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "hpcq [FILTER...]",
		Short: "See what your HPC jobs are doing, why, and what to do about it",
		Long: "hpcq shows the job queues of Slurm, Grid Engine and PBS, here or over SSH.\n" +
			"With no command it opens the screen, or lists the jobs if stdout is not a terminal.\n\n" + filterHelp,
		Example:       "  hpcq --demo\n  hpcq -H login.example.org\n  hpcq why 4211\n  squeue | hpcq list --from -",
		Version:       buildVersion(),
		Args:          cobra.ArbitraryArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	s.addFlags(root)
	var format listFormat
	format.addFlags(root)
	root.RunE = func(command *cobra.Command, args []string) error {
		if s.started = true; !isTerminal(s.stdout) || format != (listFormat{}) {
			return s.run(func(ctx context.Context, args []string) error { return s.list(ctx, args, format) })(command, args)
		}
		return s.screen(command.Context(), args)
	}
	root.AddCommand(s.listCommand(), s.whyCommand(), s.logsCommand(), s.historyCommand(), s.waitCommand(), s.fixCommand())
	for _, action := range []model.Action{model.Cancel, model.Hold, model.Release, model.Requeue} {
		root.AddCommand(s.actionCommand(action))
	}
	root.AddCommand(s.nodesCommand(), s.queuesCommand(), s.usersCommand(), s.problemsCommand(), s.fitCommand(), s.demandCommand(),
		s.doctorCommand(), s.configCommand(), manCommand())
	return root
}

// run wraps a plain command: it loads the settings, and ends the command's children when a signal ends hpcq.
func (s *session) run(body func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		s.started = true
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		if err := s.load(); err != nil {
			return err
		}
		// Reading a terminal or a pipe does not end with the context, so a second signal is left to kill hpcq outright.
		context.AfterFunc(ctx, stop)
		err := body(ctx, args)
		if err != nil && ctx.Err() != nil {
			return errors.New("interrupted")
		}
		return err
	}
}

// say writes a line to stderr, with other people's text made safe.
func (s *session) say(line string) {
	_, _ = fmt.Fprintln(s.stderr, s.theme.Finish(model.Printable(line)))
}

func (s *session) complain(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok && strings.Contains(err.Error(), "\n") {
		for _, err := range joined.Unwrap() {
			s.complain(err)
		}
		return
	}
	s.say("hpcq: " + err.Error())
}
