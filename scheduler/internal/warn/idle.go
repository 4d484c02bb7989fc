package warn

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
)

// Loads are in percent of one CPU.
const (
	idleLoad    = 5
	oneCoreLoad = 125 // a busy thread and its helpers
	manyCPUs    = 4

	idleGPUPercent = 5
	// A GPU's figure is that of a moment, so it takes this many in a row.
	leastGPUSamples = 3
	// Samples whose spans lie further apart than this do not tell what happened between them.
	longestGap = 2 * time.Minute
)

// isSession goes by the names of batch jobs that serve a person, such as those of Open OnDemand.
var isSession = regexp.MustCompile(
	`(?i)^(qr?login|ood[-_]|sys/dashboard/|ondemand/)|interactive|jupyter|rstudio|code-?server|vscode`).MatchString

// spell is a time, up to the last sample, through which a job's load stayed low.
type spell struct {
	lasted time.Duration
	// isMean says that it rests on the mean since the job started, which may hide a short time of work.
	isMean bool
}

func hasLoad(use model.Use) bool { return use.Load.Known() }

// spellBelow is the zero spell unless that has lasted long enough to warn of.
func (f *Facts) spellBelow(load int) spell {
	last, tells := f.lastWith(hasLoad)
	if !tells || !f.mayNotIdle() || !f.allWorkIsMeasured() {
		return spell{}
	}
	var found spell
	for _, use := range slices.Backward(f.Use) {
		age := between(use.Sampled, last.Sampled)
		if !hasLoad(use) {
			continue
		}
		isEnoughWithoutMean := use.CPUIsAverage && found.lasted >= patience
		if use.Load.Or(0) >= load || age-found.lasted > longestGap || isEnoughWithoutMean {
			break
		}
		found = spell{lasted: max(found.lasted, age+use.CPUOver), isMean: use.CPUIsAverage}
		if found.isMean {
			break
		}
	}
	return pick.If(found.lasted >= patience, found, spell{})
}

// allWorkIsMeasured is in doubt on several nodes, where a program may start its workers through ssh and out of the
// scheduler's sight. A sample of more than one node could do settles it.
func (f *Facts) allWorkIsMeasured() bool {
	nodes := max(f.Job.Nodes.Or(0), len(f.Job.Hosts.Names()))
	if nodes <= 1 {
		return true
	}
	beyondOneNode := func(use model.Use) bool { return use.CPU.Or(0) > 110/nodes }
	return slices.ContainsFunc(f.Use, beyondOneNode)
}

func idleCPUs(f *Facts) model.JobWarning {
	idle := f.spellBelow(idleLoad)
	gpu, _ := f.lastWith(model.Use.HasGPU)
	stillWrites := f.wroteWithin(min(idle.lasted, quietAfter))
	// A small job that still writes is at work on something else, such as a download or the jobs of a workflow.
	isOtherwiseBusy := f.Job.CPUs.Or(0) < manyCPUs && (stillWrites || f.LogAwaitsLook)
	if idle.lasted == 0 || gpu.GPU.Or(0) >= idleGPUPercent || isOtherwiseBusy {
		return model.JobWarning{}
	}
	advice := "Look at its log: it may be stuck, or waiting for a file or the network. If it is stuck, cancel it."
	if stillWrites {
		advice = "It still writes its log, so it may be running many short commands, which can go uncounted. " +
			"If not, next time ask for one CPU, with " + f.flags().OneCPU + "."
	}
	last := f.Use.LastWith(hasLoad)
	if idle.isMean {
		return f.dated(model.JobWarning{
			Brief: "mostly idle",
			Fact: fmt.Sprintf("It has been mostly idle: over its first %s it used under %d%% of one CPU.",
				minutes(idle.lasted), idleLoad),
			Advice: advice,
		}, last)
	}
	its := pick.If(f.Job.CPUs.Or(0) == 1, "Its CPU has", "Its CPUs have")
	return f.dated(model.JobWarning{
		Brief:  "idle for " + minutes(idle.lasted),
		Fact:   fmt.Sprintf("%s been idle for at least %s.", its, minutes(idle.lasted)),
		Advice: advice,
	}, last)
}

// oneCoreBusy spares a job with GPUs, which often keeps them busy with one core.
func oneCoreBusy(f *Facts) model.JobWarning {
	cpus := f.Job.CPUs.Or(0)
	if cpus < manyCPUs || f.Job.GPUs.Or(0) > 0 {
		return model.JobWarning{}
	}
	last, _ := f.lastWith(hasLoad)
	serial := f.spellBelow(oneCoreLoad)
	if serial.lasted == 0 || last.Load.Or(0) < idleLoad {
		return model.JobWarning{}
	}
	when := pick.If(serial.isMean, "on average over its first ", "for at least ") + minutes(serial.lasted)
	return f.dated(model.JobWarning{
		Brief: fmt.Sprintf("uses 1 of %d CPUs", cpus),
		Fact:  fmt.Sprintf("It has used no more than about one of its %d CPUs, %s.", cpus, when),
		Advice: "Tell the program how many threads or processes to start, or next time ask for one CPU, with " +
			f.flags().OneCPU + ".",
	}, last)
}

// isGPUSlice matches a part of a GPU, such as "1g.5gb", whose use drivers report as 0.
var isGPUSlice = regexp.MustCompile(`\dg\.\d+gb`).MatchString

func idleGPU(f *Facts) model.JobWarning {
	last, tells := f.lastWith(model.Use.HasGPU)
	gpus := f.Job.GPUs.Or(0)
	if !tells || gpus == 0 || isGPUSlice(f.Job.GPUType) || !f.mayNotIdle() || !f.allWorkIsMeasured() {
		return model.JobWarning{}
	}
	samples, lasted := 0, time.Duration(0)
	for _, use := range slices.Backward(f.Use) {
		if use.GPU.Or(0) >= idleGPUPercent {
			break
		}
		if use.HasGPU() {
			samples++
			lasted = between(use.Sampled, last.Sampled)
		}
	}
	if samples < leastGPUSamples || lasted < patience {
		return model.JobWarning{}
	}
	its, it := "GPU was", "it"
	if gpus > 1 {
		its, it = "GPUs were", "them"
	}
	return f.dated(model.JobWarning{
		Brief: "GPU idle for " + minutes(lasted),
		Fact:  fmt.Sprintf("Its %s idle in every sample of the last %s.", its, minutes(lasted)),
		Advice: fmt.Sprintf("Check that the program finds %s, and was built for GPUs. "+
			"If it needs none, next time leave out %s.", it, fmt.Sprintf(f.flags().GPUs, gpus)),
	}, last)
}
