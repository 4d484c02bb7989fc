package gridengine

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// description is what qstat -j says of a job, as text or XML. It has no state, so one is inferred.
type description struct {
	number, tasks        string
	states               map[string]string // by task
	statesGiven          bool              // and not only inferred from errors
	started, mostAtOnce  int               // tasks
	home, stdout, stderr string
	usage                string // of the last task that has started
	merged               bool
	partial              bool // lines are missing, so what is not said is not known
	mayBeMet             bool // its dependencies are those that it was submitted with
	requests             []string
	errors, info         []string
	detail               model.Detail
}

func (d *description) finish(out *model.Listing) error {
	job := d.detail.Job
	// Only the last lines of the output, pasted alone, have no number.
	if !setID(job, d.number, "") && d.number != "" && job.HasID() {
		return out.Skip("job_number " + d.number)
	}
	if d.tasks != "" {
		set, _ := model.ParseTasks(d.tasks)
		job.Shape = model.Whole
		job.Tasks = model.Some(set.Count())
		d.detail.Indexes = set
	}
	if !d.partial {
		job.GPUs = model.Some(0)
		job.CPUs = cmp.Or(job.CPUs, model.Some(1))
		job.WorkDir = cmp.Or(job.WorkDir, d.home)
	}
	requestAll(job, strings.Join(d.requests, ","))
	if !job.CPUs.Known() {
		job.Memory = model.Opt[model.Bytes]{} // it is asked for by the slot
		job.MemoryIsVirtual = false
	}

	if d.started == 1 && job.Shape != model.Whole {
		setUsage(job, d.usage)
	}

	d.detail.Notes = condense(d.info)
	letters := d.givenLetters()
	setState(job, cmp.Or(letters, d.inferredLetters()))
	job.RawState = letters
	for _, message := range d.errors {
		addError(&d.detail, message)
	}
	// An array with running tasks may have waiting ones too, which the info is about.
	runningArray := job.State == model.Running && job.Shape == model.Whole
	if job.State == model.Pending || runningArray {
		explainWait(job, d.currentInfo())
		d.detail.Remedy = remedyFor(job.Why)
	}
	if runningArray && d.mostAtOnce > 0 && d.started >= d.mostAtOnce {
		job.Cause = model.Throttled
		job.Why = fewAtATime
	}
	if job.ID != "" && !d.partial {
		d.setOutputs()
	}
	return out.AddDetail(d.detail)
}

// setUsage reads "cpu=00:05:04, mem=2570.3 GBs, vmem=11.0G, maxvmem=11.1G".
func setUsage(job *model.Job, usage string) {
	for figure := range strings.SplitSeq(usage, ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(figure), "="); name {
		case "cpu":
			job.CPUTime = duration(value)
		case "maxvmem":
			job.PeakMemory = memory(value)
		}
	}
}

// currentInfo leaves out that an array is at its cap when it is not: the scheduler goes on saying so.
func (d *description) currentInfo() []string {
	if d.started >= d.mostAtOnce {
		return d.info
	}
	isAboutCap := func(line string) bool {
		return strings.Contains(line, taskConcurrency) || strings.Contains(line, mostInstances)
	}
	return slices.DeleteFunc(slices.Clone(d.info), isAboutCap)
}

const erroredLetters = "Eqw"

// givenLetters is the state of the task that matters most: one in error, or else one that runs.
func (d *description) givenLetters() string {
	if !d.statesGiven {
		return ""
	}
	all := slices.Sorted(maps.Values(d.states))
	for _, wanted := range []string{"E", "rt"} {
		for _, letters := range all {
			if strings.ContainsAny(letters, wanted) {
				return letters
			}
		}
	}
	return all[0]
}

// inferredLetters is the state that qstat would show, or empty if nothing tells.
func (d *description) inferredLetters() string {
	says := func(phrase string) bool {
		return slices.ContainsFunc(d.info, func(line string) bool { return strings.Contains(line, phrase) })
	}
	switch {
	case len(d.errors) > 0 || says("error state"):
		return erroredLetters
	case d.started > 0:
		return "r"
	case d.detail.Job.Depends != "" && !d.mayBeMet || says("hold state") || says("job dependencies"):
		return "hqw"
	case len(d.detail.Notes) > 0 && (d.number != "" && !d.partial || !says("turned off")):
		// A whole record would have the usage of a job that has started.
		return "qw"
	}
	return ""
}

func (d *description) setOutputs() {
	d.detail.Stdout, d.detail.StdoutName = d.outputPath(d.stdout, "o")
	if d.merged {
		d.detail.Stderr = d.detail.Stdout
		d.detail.StderrName = d.detail.StdoutName
		return
	}
	d.detail.Stderr, d.detail.StderrName = d.outputPath(d.stderr, "e")
}

// outputPath gives a stream's path and its default file name. It leaves $TASK_ID and $HOSTNAME for ForTask.
func (d *description) outputPath(given, stream string) (file, name string) {
	job := d.detail.Job
	name = job.Name + "." + stream + job.Base
	if job.Shape == model.Whole {
		name += ".$TASK_ID"
	}
	if rest, ok := strings.CutPrefix(given, "~/"); ok {
		given = "$HOME/" + rest
	}
	variables := strings.NewReplacer("$HOME", d.home, "$USER", job.User, "$JOB_ID", job.Base, "$JOB_NAME", job.Name)
	file = variables.Replace(given)
	if given == "" || strings.HasSuffix(given, "/") {
		file += name
	}
	if !path.IsAbs(file) {
		file = path.Join(job.WorkDir, file)
	}
	return file, name
}

// ForTask narrows the detail of a whole job to one of its rows in the queue, and fills in the rest of the output paths.
func ForTask(detail model.Detail, row *model.Job) model.Detail {
	described, job := detail.Job, *row
	job.WorkDir = cmp.Or(described.WorkDir, job.WorkDir)
	job.Account = cmp.Or(job.Account, described.Account)
	job.Submitted = cmp.Or(job.Submitted, described.Submitted)
	if job.State.Waiting() {
		job.Estimated = described.Estimated
	}
	if explainsRow(described, row) {
		job.Cause = described.Cause
		job.Why = described.Why
		job.Reason = described.Reason
		job.Path = described.Path
	}
	if job.State != model.Errored {
		detail.Errors = nil
	}
	if !job.State.Waiting() {
		detail.Notes = nil
	}
	variables := variablesOf(row)
	detail.Job = &job
	detail.Stdout = variables.Replace(detail.Stdout)
	detail.Stderr = variables.Replace(detail.Stderr)
	detail.StdoutName = variables.Replace(detail.StdoutName)
	detail.StderrName = variables.Replace(detail.StderrName)
	return detail
}

// explainsRow reports whether the cause of a whole job is also that of one of its rows.
func explainsRow(described, row *model.Job) bool {
	if described.State == model.Errored {
		return row.State == model.Errored
	}
	// These come from the messages on some of the queues. On a live cluster the rules of them all are judged instead.
	isPartial := slices.Contains([]model.Cause{model.NotAllowed, model.NeverFits, model.UsageLimit}, described.Cause)
	return row.State == model.Pending && described.Cause != model.NoCause && !isPartial
}

// variablesOf expands what only a row can tell of an output path.
func variablesOf(row *model.Job) *strings.Replacer {
	var known []string
	if row.Shape == model.Task || row.Shape == model.Single {
		known = append(known, "$TASK_ID", cmp.Or(row.Task, "undefined"))
	}
	if hosts := row.Hosts.Names(); len(hosts) > 0 {
		known = append(known, "$HOSTNAME", hosts[0])
	}
	return strings.NewReplacer(known...)
}
