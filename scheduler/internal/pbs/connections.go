package pbs

import (
	"context"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// connections is how many a command makes to the server, if that knows all the jobs that it names.
func (b *Backend) connections(args []string) int {
	switch args[0] {
	case "pbsnodes", "qmgr", "qselect", "pbs_rstat", "qsub":
		return 1
	case "qstat", "qdel", "qhold", "qrls", "qrerun", "qalter", "qmove", "qsig":
		if slices.Contains(args, "-E") || args[0] == "qdel" && b.deletesLists {
			return 1
		}
		return max(1, countIDs(args))
	}
	return 0
}

// countIDs counts the arguments that start as an id does, apart from the range that Torque takes with -t.
func countIDs(args []string) int {
	count := 0
	for i, arg := range args[1:] {
		isRange := args[i] == "-t" && args[0] != "qstat"
		if model.BaseOf(arg) != "" && !isRange {
			count++
		}
	}
	return count
}

var majorVersion = regexp.MustCompile(`pbs_version = (\d+)`)

// deletesLists reports whether a version's qdel sends all its ids over one connection, as OpenPBS does from 22 on.
// PBS Professional numbers its versions by the year.
func deletesLists(version string) bool {
	found := majorVersion.FindStringSubmatch(version)
	if found == nil {
		return false
	}
	major, _ := strconv.Atoi(found[1])
	return major%2000 >= 22
}

// pacedShell lets no command of a backend past its pacer.
type pacedShell struct {
	shell.Shell
	backend *Backend
}

// Run implements shell.Shell.
func (s pacedShell) Run(ctx context.Context, cmd shell.Command, read func(io.Reader) error) (shell.Result, error) {
	pacer := s.backend.pacer
	if connections := s.backend.connections(cmd.Args); connections > 0 {
		if err := pacer.Await(ctx, connections); err != nil {
			return shell.Result{Exit: -1}, err
		}
	}
	result, err := s.Shell.Run(ctx, cmd, read)
	// For each id that the server does not know, a command connects again to ask whether the job has moved.
	pacer.Charge(strings.Count(result.Stderr, unknownJob))
	return result, err
}

// Pacer implements backend.Paced.
func (b *Backend) Pacer() *backend.Pacer { return b.pacer }
