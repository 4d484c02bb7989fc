package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"hpcq/internal/pick"
	"hpcq/scheduler/internal/shell"
)

// withoutDoubted leaves out what may be another run's, which would give the job that run's cause.
func (o Output) withoutDoubted() Output {
	drop := func(tail shell.Tail, doubt string) shell.Tail {
		if doubt == "" || tail.Text == "" {
			return tail
		}
		err := fmt.Errorf("%s %s, so it may hold another run's output", tail.Path, doubt)
		return shell.Tail{Path: tail.Path, Err: err}
	}
	o.Stdout = drop(o.Stdout, o.Where.StdoutDoubt)
	o.Stderr = drop(o.Stderr, o.Where.StderrDoubt)
	return o
}

// originOfLogs says which of the logs that were read had paths that were worked out, and why none was found.
func (r *report) originOfLogs() {
	own := r.Detail
	file := pick.If(r.Stderr != "", own.Stderr, own.Stdout)
	switch {
	case len(r.Outputs) > 0:
		r.originOfTaskLogs()
	case !mayHaveWrittenWhy(r.job):
	case own.Stdout == "" && own.Stderr == "" && own.OutputNote != "":
		r.say("Its output was not read. %s", own.OutputNote)
	case own.OutputOrigin != "":
		r.say("The path of its output, %s, was worked out from %s.", cmp.Or(file, own.Stderr), own.OutputOrigin)
	}
}

func (r *report) originOfTaskLogs() {
	origins, notes := map[string]bool{}, map[string]bool{}
	for _, output := range r.Outputs {
		where := output.Where
		switch {
		case where.Stdout == "" && where.Stderr == "" && where.OutputNote != "":
			notes[where.OutputNote] = true
		case where.OutputOrigin != "":
			origins[where.OutputOrigin] = true
		}
	}
	for _, origin := range slices.Sorted(maps.Keys(origins)) {
		r.say("The paths of its tasks' output were worked out from %s.", origin)
	}
	for _, note := range firstFew(slices.Sorted(maps.Keys(notes)), 1) {
		r.say("%s", note)
	}
}
