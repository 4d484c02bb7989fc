// Package ui is hpcq's command line and screen.
package ui

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"hpcq/scheduler"
	"hpcq/ui/internal/heap"
)

// version is set by a release build.
var version string

// Main runs hpcq with the arguments that follow the program's name, and returns its exit code.
func Main(args []string) int {
	heap.Defer()
	s := &session{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, args: joinSSHCommand(args)}
	return s.main()
}

func (s *session) main() int {
	defer s.close()
	root := s.rootCommand()
	root.SetArgs(s.args)
	command, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}
	exit := s.exitFor(err)
	if exit.cause != nil {
		s.complain(exit.cause)
	}
	if exit.code == exitUsage {
		s.say(s.usageAdvice(command))
	}
	return int(exit.code)
}

// usageAdvice allows for a flag being refused only because its command was mistyped.
func (s *session) usageAdvice(command *cobra.Command) string {
	if !command.HasParent() {
		if mistyped := s.findTypo(command); mistyped.meant != "" {
			return fmt.Sprintf("%q is not a command; %s", mistyped.word, mistyped.advice())
		}
	}
	subcommands := strings.Fields(command.CommandPath())[1:]
	help := scheduler.Invocation{Program: programName()}.Suggest(append(subcommands, "--help")...)
	return "Run " + help + " for how to use it."
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
