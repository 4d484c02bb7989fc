package gridengine

import (
	"cmp"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// description is what qstat -j says of a job, as text or XML. It has no state, so one is inferred.
type description struct {
	number, tasks, letters string
	home, stdout, stderr   string
	merged, started        bool
	requests               []string
	errors, info           []string
	detail                 model.Detail
}

func newDescription() *description { return &description{detail: model.Detail{Job: new(model.Job)}} }

func (d *description) finish(out *model.Listing) error {
	job := d.detail.Job
	// Only the last lines of the output, pasted alone, have no number.
	if !setID(job, d.number, "") && d.number != "" {
		return out.Skip("job_number " + d.number)
	}
	if d.tasks != "" {
		set, _ := model.ParseTasks(d.tasks)
		job.Shape, job.Tasks = model.Whole, model.Some(set.Count())
	}
	job.GPUs, job.CPUs = model.Some(0), cmp.Or(job.CPUs, model.Some(1))
	requestAll(job, strings.Join(d.requests, ","))
	job.WorkDir = cmp.Or(job.WorkDir, d.home)

	says := func(phrase string) bool {
		return slices.ContainsFunc(d.info, func(line string) bool { return strings.Contains(line, phrase) })
	}
	inferred := ""
	switch {
	case len(d.errors) > 0 || says("error state"):
		inferred = "Eqw"
	case d.started:
		inferred = "r"
	case job.Depends != "" || says("hold state") || says("job dependencies"):
		inferred = "hqw"
	case len(condense(d.info)) > 0 && !says("turned off"):
		inferred = "qw"
	}
	setState(job, cmp.Or(d.letters, inferred))
	job.RawState = d.letters
	for _, message := range d.errors {
		addError(&d.detail, message)
	}
	d.detail.Notes = condense(d.info)
	// An array with running tasks may have waiting ones too, which this is about.
	if job.State == model.Pending || job.State == model.Running && job.Shape == model.Whole {
		explainWait(job, d.info)
	}
	if job.ID != "" {
		d.detail.Stdout, d.detail.StdoutName = d.outputPath(d.stdout, "o")
		if d.detail.Stderr, d.detail.StderrName = d.outputPath(d.stderr, "e"); d.merged {
			d.detail.Stderr, d.detail.StderrName = d.detail.Stdout, d.detail.StdoutName
		}
	}
	return out.AddDetail(d.detail)
}

// outputPath gives a stream's path and its default file name. It leaves $TASK_ID and $HOSTNAME for ForTask.
func (d *description) outputPath(given, stream string) (file, name string) {
	job := d.detail.Job
	if name = job.Name + "." + stream + job.Base; job.Shape == model.Whole {
		name += ".$TASK_ID"
	}
	if rest, ok := strings.CutPrefix(given, "~/"); ok {
		given = "$HOME/" + rest
	}
	file = strings.NewReplacer("$HOME", d.home, "$USER", job.User, "$JOB_ID", job.Base, "$JOB_NAME", job.Name).Replace(given)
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
	job.WorkDir, job.Account = cmp.Or(described.WorkDir, job.WorkDir), cmp.Or(job.Account, described.Account)
	job.Submitted = cmp.Or(job.Submitted, described.Submitted)
	if job.State == model.Errored && described.State == model.Errored || job.State == model.Pending && described.State != model.Errored && described.Cause != model.NoCause {
		job.Cause, job.Why, job.Reason, job.Path = described.Cause, described.Why, described.Reason, described.Path
	}
	if job.State != model.Errored {
		detail.Errors = nil
	}
	if !job.State.Waiting() {
		detail.Notes = nil
	}
	var known []string
	if job.Shape == model.Task || job.Shape == model.Single {
		known = append(known, "$TASK_ID", cmp.Or(job.Task, "undefined"))
	}
	if hosts := job.Hosts.Names(); len(hosts) > 0 {
		known = append(known, "$HOSTNAME", hosts[0])
	}
	expand := strings.NewReplacer(known...).Replace
	detail.Job, detail.Stdout, detail.Stderr = &job, expand(detail.Stdout), expand(detail.Stderr)
	detail.StdoutName, detail.StderrName = expand(detail.StdoutName), expand(detail.StderrName)
	return detail
}

var detailLine = regexp.MustCompile(`^([a-zA-Z][\w -]*?(?: \(req\))?)(?:\s+(\d+))?:(?:\s+(.*))?$`)

// The environment may hold newlines, so nothing after it is read until one of the attributes that follow it.
var afterEnvironment = regexp.MustCompile(`^(job_args|script_file|parallel environment|jid_\w+( \(req\))?|job-array tasks|project|department|binding|job_type|verify_suitable_queues|version|error reason\s+\d+|usage\s+\d+|scheduling info):`)

// ReadDetails reads the text of qstat -j, whole or just its last lines.
func ReadDetails(r io.Reader, zone *time.Location, out *model.Listing) error {
	var d *description
	var last string
	var hasEnding bool
	lines := text.NewLines(r)
	for lines.NextContent() {
		line := strings.TrimRight(lines.Text, " \t")
		if last == "env_list" && !afterEnvironment.MatchString(line) {
			continue
		}
		parts := detailLine.FindStringSubmatch(line)
		if parts == nil {
			if d != nil && line[0] != '=' {
				d.continueWith(last, strings.TrimSpace(line))
			}
			continue
		}
		if last = strings.ToLower(parts[1]); last == "job_number" && d != nil {
			if err := d.finish(out); err != nil {
				return err
			}
			d = nil
		}
		if d == nil {
			d, hasEnding = newDescription(), false
		}
		hasEnding = hasEnding || afterEnvironment.MatchString(strings.ToLower(line))
		d.set(last, parts[2], parts[3], zone)
	}
	switch {
	case lines.Err() != nil || d == nil:
		return lines.Err()
	case !hasEnding || lines.Unterminated && len(d.info)+len(d.errors) == 0:
		return text.ErrCutOff
	}
	return d.finish(out)
}

func (d *description) continueWith(name, value string) {
	switch name {
	case "scheduling info":
		d.info = append(d.info, value)
	case "error reason":
		d.errors = append(d.errors, value)
	}
}

var variableOption = regexp.MustCompile(`(\s-v\s+)\S+`)

func (d *description) set(name, task, value string, zone *time.Location) {
	job := d.detail.Job
	// A path list reads "NONE:NONE:/path": the file host, the host, then the path.
	pathOf := func() string { return strings.TrimPrefix(strings.TrimPrefix(value, "NONE:"), "NONE:") }
	switch name {
	case "env_list", "sge_o_path", "sge_o_mail":
		return
	case "scheduling info", "error reason":
		d.continueWith(name, value)
		return
	case "submit_cmd":
		value = variableOption.ReplaceAllString(value, "$1…")
	case "job_number":
		d.number = value
	case "job_name":
		job.Name = value
	case "owner":
		job.User = value
	case "project":
		job.Account = value
	case "submission_time":
		job.Submitted = text.Time(value, zone)
	case "start_time":
		job.Started = text.Time(value, zone)
	case "cwd":
		job.WorkDir = value
	case "sge_o_home":
		d.home = value
	case "stdout_path_list":
		d.stdout = pathOf()
	case "stderr_path_list":
		d.stderr = pathOf()
	case "merge":
		d.merged = value == "y"
	case "script_file":
		d.detail.ScriptPath = value
	case "job_type":
		if strings.Contains(value, "binary") {
			d.detail.ScriptPath = ""
		}
	case "hard_queue_list":
		job.Queue = value
	case "hard resource_list", "hard_resource_list":
		d.requests = append(d.requests, value)
	case "parallel environment":
		_, slots, _ := strings.Cut(value, "range: ")
		slots, _, _ = strings.Cut(slots, "-")
		job.CPUs = text.Int(slots)
	case "job-array tasks":
		d.tasks = value
	case "jid_predecessor_list":
		job.Depends = depends(strings.Split(value, ","))
	case "jid_predecessor_list (req)":
		if d.number == "" { // in a fragment this may be all there is; a whole record says which are still awaited
			job.Depends = depends(strings.Split(value, ","))
		}
	case "jid_successor_list":
		d.detail.Blocks = strings.Split(value, ",")
	case "job_state":
		d.letters = value
	case "usage":
		d.started = true
	case "exec_host_list":
		var hosts []string
		for entry := range strings.SplitSeq(value, ",") {
			host, _, _ := strings.Cut(strings.TrimSpace(entry), ":")
			hosts = append(hosts, host)
		}
		setHosts(job, hosts)
	}
	d.detail.Fields = append(d.detail.Fields, model.Field{Name: strings.TrimSpace(name + " " + task), Value: value})
}
