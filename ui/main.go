// Package ui is hpcq's command line and screen.
package ui

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
)

// version is set by a release build.
var version string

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
	exit := s.exitFor(err)
	if exit.cause != nil {
		s.complain(exit.cause)
	}
	if exit.code == exitUsage {
		s.say("Run '" + command.CommandPath() + " --help' for how to use it.")
	}
	return int(exit.code)
}

// deferFirstCollection lets the first listing be read without the several collections
// that a heap growing from nothing would take.
func deferFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(500)
	// The first collection frees this, and its cleanup restores the usual pace.
	garbage := new([32]byte)
	runtime.AddCleanup(garbage, func(percent int) { debug.SetGCPercent(percent) }, usual)
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
