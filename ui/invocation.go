package ui

import (
	"os"
	"os/exec"
	"slices"

	"github.com/spf13/pflag"

	"hpcq/scheduler"
)

// flagsLeftOut are the common flags that a suggested command is not given as they are: those that do not say
// how a cluster is reached, and those that an Invocation holds apart.
var flagsLeftOut = []string{"user", "all", "me", "queue", "interval", "debug-log", "host", "cluster"}

// invocation is what a suggested command needs of this run's command line.
func (f *commonFlags) invocation() scheduler.Invocation {
	invocation := scheduler.Invocation{Program: programName(), Hosts: f.hosts, Cluster: f.options.Cluster}
	f.set.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !slices.Contains(flagsLeftOut, flag.Name) {
			invocation.Flags = append(invocation.Flags, asTyped(flag)...)
		}
	})
	return invocation
}

// scopeFlags ask for the same jobs as this run.
func (f *commonFlags) scopeFlags() []string {
	var flags []string
	if f.scope.User != "" {
		flags = append(flags, "-u", f.scope.User)
	} else if f.scope.All {
		flags = append(flags, "-a")
	}
	if f.scope.Queue != "" {
		flags = append(flags, "-p", f.scope.Queue)
	}
	return flags
}

func asTyped(flag *pflag.Flag) []string {
	name, value := "--"+flag.Name, flag.Value.String()
	switch {
	case flag.Value.Type() == "bool" && value == "true":
		return []string{name}
	case flag.NoOptDefVal != "": // its value is optional, and so must be joined to it
		return []string{name + "=" + value}
	case flag.Shorthand != "":
		return []string{"-" + flag.Shorthand, value}
	}
	return []string{name, value}
}

// programName is "hpcq" if that would run this program, and otherwise the path that it was started by.
func programName() string {
	const usual = "hpcq"
	onPath, found := programFile(usual)
	started, known := programFile(os.Args[0])
	if !known || found && os.SameFile(onPath, started) {
		return usual
	}
	return os.Args[0]
}

func programFile(name string) (os.FileInfo, bool) {
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, false
	}
	file, err := os.Stat(path)
	return file, err == nil
}
