package ticket

import (
	"math"
	"time"

	"hpcq/parse/model"
)

// format is the version of this layout. A new label or heading makes a new one, and the old ones must stay readable.
const format = 1

// The headings. Those in the singular may come several times.
const (
	titleHeading   = "hpcq report, format"
	verdictHeading = "The verdict"
	warningHeading = "A warning"
	failureHeading = "Tasks that failed alike"
	requestHeading = "The request"
	courseHeading  = "What became of it"
	sampleHeading  = "A sample of its use"
	logHeading     = "The end of a log"
	recordsHeading = "The scheduler's own record"
	codesHeading   = "For hpcq to read it back"
	endHeading     = "End of the hpcq report, check"
)

func titleSlots(r *model.JobReport) []slot {
	job := r.Diagnosis.Job
	return []slot{
		text("job", &job.ID),
		text("name", &job.Name),
		text("owner", &job.User),
		text("cluster", &job.Cluster),
		single("scheduler", &job.Scheduler, model.Scheduler.String, model.ParseScheduler),
		text("version", &r.SchedulerVersion),
		text("hpcq", &r.Version),
		single("made", &r.Made, formatTime, parseTime),
		text("by", &r.By),
		text("on", &r.On),
		texts("shortened", &r.Omissions),
	}
}

// verdictSlots needs a Fix, which has no Title if there is none.
func verdictSlots(d *model.Diagnosis) []slot {
	return []slot{
		text("verdict", &d.Summary),
		text("outlook", &d.Outlook),
		texts("fact", &d.Evidence),
		texts("log", &d.Log),
		texts("next", &d.Next),
		text("fix", &d.Fix.Title),
		exactly(text("fix-by", &d.FixCommand)),
		text("source", &d.Source),
	}
}

func warningSlots(w *model.JobWarning) []slot {
	return []slot{
		{label: "kind", values: func() []string { return []string{w.Kind.String()} }, take: func(s string) (ok bool) {
			w.Kind, ok = parseWarningKind(s)
			return ok
		}},
		text("brief", &w.Brief),
		text("fact", &w.Fact),
		text("next", &w.Advice),
	}
}

func failureSlots(f *model.Failure) []slot {
	return []slot{
		tasks("tasks", &f.Tasks),
		text("cause", &f.Cause),
		text("node", &f.Node),
		text("note", &f.Note),
		text("first", &f.Sample.ID),
		texts("log", &f.Log),
		exactly(text("log-by", &f.LogCommand)),
	}
}

func requestSlots(j *model.Job, zone *time.Location) []slot {
	return []slot{
		text("queue", &j.Queue),
		text("account", &j.Account),
		text("qos", &j.QOS),
		number("tasks", &j.Tasks),
		number("nodes", &j.Nodes),
		number("cpus", &j.CPUs),
		number("gpus", &j.GPUs),
		text("gpu-type", &j.GPUType),
		size("memory", &j.Memory),
		span("time-limit", &j.Limit),
		flag("no-limit", &j.Unlimited),
		exactly(text("depends-on", &j.Depends)),
		text("directory", &j.WorkDir),
		text("comment", &j.Comment),
		moment("submitted", &j.Submitted, zone),
	}
}

func courseSlots(j *model.Job, zone *time.Location) []slot {
	return []slot{
		single("state", &j.State, model.State.String, model.ParseState),
		text("why", &j.Why),
		moment("estimated", &j.Estimated, zone),
		moment("started", &j.Started, zone),
		moment("ended", &j.Ended, zone),
		exactly(text("hosts", &j.Hosts)),
		exactly(text("vnodes", &j.Vnodes)),
		span("time-used", &j.Elapsed),
		span("cpu-time", &j.CPUTime),
		size("peak-memory", &j.PeakMemory),
		number("exit-code", &j.ExitCode),
		number("signal", &j.Signal),
	}
}

func sampleSlots(u *model.Use, zone *time.Location) []slot {
	return []slot{
		moment("taken", &u.Sampled, zone),
		number("cpu-percent", &u.CPU),
		number("load-percent", &u.Load),
		single("cpu-over", &u.CPUOver, time.Duration.String, parseDuration),
		flag("since-start", &u.CPUIsAverage),
		size("memory", &u.Memory),
		code("memory-kind", &u.MemoryKind, model.PeakResident),
		number("gpu-percent", &u.GPU),
	}
}

func logSlots(l *model.LogTail) []slot {
	return []slot{
		text("job", &l.Job),
		text("stream", &l.Stream),
		text("file", &l.Path),
		text("note", &l.Note),
		flag("in-doubt", &l.InDoubt),
		texts("log", &l.Lines),
	}
}

// codeSlots has what a person has read elsewhere in the report, in the form that hpcq works with.
func codeSlots(d *model.Diagnosis) []slot {
	j := d.Job
	return []slot{
		text("base", &j.Base),
		text("task", &j.Task),
		code("shape", &j.Shape, model.Whole),
		text("raw-state", &j.RawState),
		text("reason", &j.Reason),
		flag("past-reason", &j.ReasonIsPast),
		code("cause", &j.Cause, math.MaxUint8),
		code("limit-kind", &j.LimitKind, math.MaxUint8),
		code("holds", &j.Holds, math.MaxUint8),
		text("bad-path", &j.Path),
		text("overran", &j.Overrun.Resource),
		size("overran-at", &j.Overrun.Limit),
		size("overran-to", &j.Overrun.Peak),
		flag("overran-apart", &j.OverrunIsApart),
		flag("peak-of-one", &j.PeakIsOfOneTask),
		flag("exit-or-128", &j.ExitMayBeHigher),
		flag("virtual", &j.MemoryIsVirtual),
		texts("obstacle", &d.Obstacles),
	}
}
