package slurm

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// The fields of sstat and of sacct that ReadRunningSteps and ReadEndedSteps take, with --parsable2 and --noheader.
const (
	RunningStepFormat = "JobID,TRESUsageInTot"
	EndedStepFormat   = "JobIDRaw,TotalCPU"
)

// RunningSteps is the sum over the running steps of one job. Each step's figures are sums over its tasks.
type RunningSteps struct {
	Names     []string // sorted, such as "0" and "batch"
	CPUTime   model.Opt[time.Duration]
	Memory    model.Opt[model.Bytes]
	GPULoad   model.Opt[int] // in percent of one GPU
	GPUMemory model.Opt[model.Bytes]
}

// Numbered counts the running steps that srun started, and those that it must have started in all.
func (s RunningSteps) Numbered() (running, started int) {
	for _, name := range s.Names {
		if number, isNumbered := text.Int(name).Get(); isNumbered {
			running++
			started = max(started, number+1)
		}
	}
	return running, started
}

// ReadRunningSteps reads sstat --allsteps --noconvert, for the job with that raw id.
func ReadRunningSteps(r io.Reader, raw string) (RunningSteps, error) {
	var sum RunningSteps
	err := eachStep(r, raw, func(name, usage string) {
		if slices.Contains(sum.Names, name) {
			return
		}
		sum.Names = append(sum.Names, name)
		step := readStepUsage(usage)
		sum.CPUTime = sum.CPUTime.Plus(step.CPUTime)
		sum.Memory = sum.Memory.Plus(step.Memory)
		sum.GPULoad = sum.GPULoad.Plus(step.GPULoad)
		sum.GPUMemory = sum.GPUMemory.Plus(step.GPUMemory)
	})
	slices.Sort(sum.Names)
	// No process runs in no memory: these zeros are from a site that gathers nothing.
	if sum.Memory.Or(0) == 0 {
		sum = RunningSteps{Names: sum.Names}
	}
	return sum, err
}

// Slurm prints its "no value" as a huge number.
const (
	maxStepMemory  = model.Bytes(1) << 56
	maxStepCPUTime = 100 * 365 * 24 * time.Hour
)

func readStepUsage(usage string) RunningSteps {
	var step RunningSteps
	for entry := range strings.SplitSeq(usage, ",") {
		switch name, value, _ := strings.Cut(entry, "="); name {
		case "cpu":
			step.CPUTime = below(duration(value), maxStepCPUTime)
		case "mem":
			step.Memory = below(usedBytes(value), maxStepMemory)
		case "gres/gpuutil":
			step.GPULoad = count(value)
		case "gres/gpumem":
			step.GPUMemory = below(usedBytes(value), maxStepMemory)
		}
	}
	return step
}

func below[T ~int64](value model.Opt[T], bound T) model.Opt[T] {
	if value.Or(0) < 0 || value.Or(0) >= bound {
		return model.Opt[T]{}
	}
	return value
}

// ReadEndedSteps reads from sacct the CPU time of the job's steps that are not running.
// It is unknown if accounting lacks one that must have run.
func ReadEndedSteps(r io.Reader, raw string, running RunningSteps) (model.Opt[time.Duration], error) {
	var total time.Duration
	recorded := 0
	err := eachStep(r, raw, func(name, used string) {
		if slices.Contains(running.Names, name) {
			return
		}
		total += below(duration(used), maxStepCPUTime).Or(0)
		if text.Digits(name) {
			recorded++
		}
	})
	stillRunning, started := running.Numbered()
	if err != nil || recorded+stillRunning < started {
		return model.Opt[time.Duration]{}, err
	}
	return model.Some(total), nil
}

// eachStep passes over other jobs' lines, which come when a task has the number of its whole array.
func eachStep(r io.Reader, raw string, each func(name, value string)) error {
	lines := text.NewLines(r)
	for lines.NextContent() {
		id, value, isRow := strings.Cut(lines.Text, "|")
		switch {
		case lines.Unterminated:
			return text.ErrCutOff
		case !isRow:
			return fmt.Errorf("it printed %.60q, which is not what was asked for", lines.Text)
		}
		if name, isOwn := strings.CutPrefix(id, raw+"."); isOwn {
			name, _, _ = strings.Cut(name, "+") // a component of a heterogeneous step
			each(name, value)
		}
	}
	return lines.Err()
}

// ReadRawIDs reads squeue -O with QueueAliasFormat, and gives the raw id of each job by its usual one.
func ReadRawIDs(r io.Reader, sep Separator) (map[string]string, error) {
	raw := map[string]string{}
	var damage model.Listing
	rows := delimited{sep: sep, end: recordEnd + "\n", width: 2, asText: copied}
	err := rows.read(r, &damage, func(cells []string) error {
		if text.Digits(cells[0]) {
			raw[cells[1]] = cells[0]
		}
		return nil
	})
	return raw, cmp.Or(err, damage.Incomplete())
}
