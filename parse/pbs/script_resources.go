package pbs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/script"
)

var (
	wholeSize  = lazy.Compile(`^(?i)\d+[kmgtp]?[bw]?$`)
	clockTime  = lazy.Compile(`^\d+(:\d+){0,2}(\.\d+)?$`)
	placement  = lazy.Compile(`^(?i)(:?(free|pack|v?scatter|excl|exclhost|shared|group=\w+))+$`)
	sizeNames  = []string{"mem", "vmem", "pmem", "pvmem", "file"}
	timeNames  = []string{"walltime", "min_walltime", "max_walltime", "cput", "pcput"}
	countNames = []string{"ncpus", "ngpus", "mpiprocs", "ompthreads", "ppn", "gpus", "procs"}

	// usualNames are those that a slip is taken to be of. A site may have others.
	usualNames = slices.Concat(sizeNames, timeNames, countNames, []string{"select", "place", "nodes"})
	// chunkNames are those that go in a chunk, and that PBS refuses beside select.
	chunkNames = []string{"ncpus", "ngpus", "mem", "vmem", "mpiprocs", "ompthreads", "arch", "host", "nodes"}
)

// takeResources reads "walltime=1:00:00,select=2". Of two lines that name one resource, PBS keeps the first.
func (r *scriptReader) takeResources(list script.Option) bool {
	for entry := range strings.SplitSeq(list.Value, ",") {
		name, value, _ := strings.Cut(entry, "=")
		resource := script.Option{Name: strings.TrimSpace(name), Value: strings.TrimSpace(value), Line: list.Line}
		first, repeated := r.resources[resource.Name]
		switch {
		case resource.Name == "":
			r.job.Findings.Invalid(list.Line, "-l "+list.Value, "name=value, with commas and no spaces between them")
			return false
		case !repeated || r.isTorque():
			r.resources[resource.Name] = resource
		case first.Value != resource.Value:
			r.job.Findings.Warn(list.Line, model.IgnoredDirective,
				fmt.Sprintf("qsub ignores this %s, and keeps that of line %d", script.Clip(resource.Name), first.Line),
				"Keep one of them.")
		}
	}
	return true
}

func (r *scriptReader) checkResources() {
	for _, name := range slices.Sorted(maps.Keys(r.resources)) {
		resource := r.resources[name]
		clashes := r.resources.Has("select") && slices.Contains(chunkNames, name) && !r.isTorque()
		switch {
		case clashes:
			r.job.Findings.Fail(resource.Line, model.BadDirective, "qsub refuses -l "+name+" beside -l select",
				"Put it in the chunks, as in select=1:ncpus=4:mem=8gb.")
		case name == "place" && !r.resources.Has("select") && !r.isTorque():
			r.job.Findings.Fail(resource.Line, model.BadDirective, "qsub refuses -l place without -l select",
				"Ask for chunks, as in select=1:ncpus=4:mem=8gb.")
		case name == "place" && !placement.MatchString(resource.Value):
			r.job.Findings.Invalid(resource.Line, "place="+resource.Value, "free, pack or scatter, and perhaps :excl")
		case name == "select" || name == "nodes":
			r.checkChunks(resource)
		default:
			r.checkResource(resource)
		}
	}
}

func (r *scriptReader) checkChunks(spec script.Option) {
	for chunk := range strings.SplitSeq(spec.Value, "+") {
		for i, entry := range strings.Split(chunk, ":") {
			name, value, hasValue := strings.Cut(entry, "=")
			isCount := i == 0 && text.Int(entry).Or(0) > 0
			isProperty := spec.Name == "nodes" && entry != "" && script.Variable(entry) == ""
			switch {
			case slices.Contains(timeNames, name):
				r.job.Findings.Fail(spec.Line, model.BadDirective,
					name+" is for the whole job, and may not be in a chunk",
					"Put a comma before it, or give it a line of its own.")
				return
			case hasValue:
				value, _, _ = strings.Cut(value, "#")
				r.checkResource(script.Option{Name: name, Value: value, Line: spec.Line})
			case !isCount && !isProperty:
				r.job.Findings.Invalid(spec.Line, spec.Name+"="+spec.Value, "chunks such as 2:ncpus=4:mem=8gb")
				return
			}
		}
	}
}

func (r *scriptReader) checkResource(resource script.Option) {
	findings := &r.job.Findings
	name, value := resource.Name, resource.Value
	spelled := name + "=" + value
	isTime := clockTime.MatchString(value) || r.isTorque() && text.Duration(value).Known()
	bytes := text.Int(value).Or(0)
	switch {
	case slices.Contains(timeNames, name) && !isTime:
		findings.Invalid(resource.Line, spelled, "hours:minutes:seconds, such as 36:00:00")
	case slices.Contains(countNames, name) && !text.Digits(value):
		findings.Invalid(resource.Line, spelled, "a whole number")
	case slices.Contains(sizeNames, name) && !wholeSize.MatchString(value):
		findings.Invalid(resource.Line, spelled, "a whole number with its unit, such as 1500mb")
	case slices.Contains(sizeNames, name) && bytes > 0 && model.Bytes(bytes) < model.MiB:
		findings.Warn(resource.Line, model.NoUnit,
			fmt.Sprintf("%s has no unit, so it asks for %d bytes", spelled, bytes),
			fmt.Sprintf("Write %dgb for gigabytes, or %[1]dmb.", bytes))
	case slices.Contains(usualNames, name):
	case meantResource(name) != "":
		findings.Fail(resource.Line, model.BadDirective, "there is no resource "+script.Clip(name),
			"Write "+meantResource(name)+".")
	default:
		findings.Unexpanded(resource, "")
	}
}

// meantResource is empty for a short name, which may well be one of the site's own, and for the start of a long one.
func meantResource(name string) string {
	meant := script.Meant(name, "", []string{"walltime", "select", "mpiprocs", "ompthreads"})
	if len(name) < len(meant)-1 || len(name) > len(meant)+1 {
		return ""
	}
	return cmp.Or(meant, map[string]string{"ncpu": "ncpus", "ncups": "ncpus", "nodse": "nodes"}[name])
}
