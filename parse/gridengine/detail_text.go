package gridengine

import (
	"cmp"
	"io"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var detailLine = lazy.Compile(`^([a-zA-Z][\w -]*?(?: \(req\))?)(?:\s+(\d+))?:(?:\s+(.*))?$`)

// The environment may hold newlines, so nothing after it is read until one of the attributes that follow it.
var afterEnvironment = lazy.Compile(`^(` + lateAttributes + `):`)

const lateAttributes = `job_args|script_file|parallel[ _]environment|jid_\w+( \(req\))?|job-array tasks|` +
	`project|department|binding|job_type|verify_suitable_queues|version|scheduling info|` +
	`(error[ _]reason|usage|job_state)\s+\d+`

// The same holds for the command that submitted the job.
var afterCommand = lazy.Compile(`^(owner|sge_o_\w+|account|cwd|job_name|env_list|category_id|job_number|` +
	`hard[ _]\w+_list|(exec_host_list|start_time)\s+\d+|` + lateAttributes + `):`)

// isSubmitCommand reports whether an attribute holds the command that submitted a job, which may export secrets.
func isSubmitCommand(name string) bool {
	return strings.Contains(name, "submit_cmd") || strings.Contains(name, "submission_command")
}

// otherSpellings are those of Univa and of Open Cluster Scheduler.
var otherSpellings = map[string]string{
	"error_reason":         "error reason",
	"parallel_environment": "parallel environment",
	"hard_resource_list":   "hard resource_list",
	"task_concurrency":     "maximum concurrency",
}

// ReadDetails reads the text of qstat -j, whole or just its last lines.
func ReadDetails(r io.Reader, zone *time.Location, out *model.Listing) error {
	var d *description
	var last string    // the name of the attribute that was read last
	var hasEnding bool // the record has got past its environment
	var inValue bool   // of the context or the arguments
	lines := text.NewLines(r)
	for lines.NextContent() {
		line := strings.TrimRight(lines.Text, " \t")
		inEnvironment := last == "env_list" && !afterEnvironment.MatchString(line)
		inCommand := isSubmitCommand(last) && !afterCommand.MatchString(strings.ToLower(line))
		if inEnvironment || inCommand {
			continue
		}
		parts := detailLine.FindStringSubmatch(line)
		if parts == nil {
			if d != nil && line[0] != '=' {
				d.continueWith(last, strings.TrimSpace(line))
			}
			continue
		}
		last = strings.ToLower(parts[1])
		if last == "job_number" && d != nil {
			if err := d.finish(out); err != nil {
				return err
			}
			d = nil
		}
		if d == nil {
			d = newDescription()
			hasEnding = false
		}
		hasEnding = hasEnding || afterEnvironment.MatchString(strings.ToLower(line))
		shown := d.detail.Fields
		d.set(last, parts[2], parts[3], zone)
		// A line of a user's own value may look like an attribute, and be the rest of a secret.
		inValue = inValue && !afterCommand.MatchString(strings.ToLower(line))
		if inValue {
			d.detail.Fields = shown
		}
		inValue = inValue || last == "context" || last == "job_args"
	}
	if lines.Err() != nil || d == nil {
		return lines.Err()
	}
	// Messages come last, so one that is cut short loses nothing else.
	cutBeforeMessages := lines.Unterminated && len(d.info)+len(d.errors) == 0
	if !hasEnding || cutBeforeMessages {
		return text.ErrCutOff
	}
	return d.finish(out)
}

func newDescription() *description {
	return &description{states: map[string]string{}, detail: model.Detail{Job: new(model.Job)}}
}

func (d *description) continueWith(name, value string) {
	switch cmp.Or(otherSpellings[name], name) {
	case "scheduling info":
		d.info = append(d.info, value)
	case "error reason":
		d.errors = append(d.errors, value)
	}
}

func (d *description) set(name, task, value string, zone *time.Location) {
	job := d.detail.Job
	// A path list reads "NONE:NONE:/path": the file host, the host, then the path.
	pathOf := func() string { return strings.TrimPrefix(strings.TrimPrefix(value, "NONE:"), "NONE:") }
	if isSubmitCommand(name) {
		return
	}
	switch cmp.Or(otherSpellings[name], name) {
	case "env_list", "sge_o_path", "sge_o_mail":
		return
	case "scheduling info":
		d.continueWith(name, value)
		return
	case "error reason":
		d.continueWith(name, value)
		d.states[task] = cmp.Or(d.states[task], erroredLetters)
		return
	case "execution_time":
		job.Estimated = text.Time(value, zone)
	case "maximum concurrency":
		d.mostAtOnce = text.Int(value).Or(0)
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
	case "hard resource_list":
		d.requests = append(d.requests, value)
	case "parallel environment":
		_, slots, _ := strings.Cut(value, "range: ")
		if least := readSlotRange(slots).least(1); least > 0 {
			job.CPUs = model.Some(least)
		}
	case "job-array tasks":
		d.tasks = value
	case "jid_predecessor_list":
		d.mayBeMet = false
		job.Depends = depends(strings.Split(value, ","), nil)
	case "ja_ad_predecessor_list": // it comes after the other
		job.Depends = andAfter(job.Depends, model.AfterAnyCorresponding, strings.Split(value, ","))
	case "jid_predecessor_list (req)":
		// In a fragment this may be all there is; a whole record says which are still awaited.
		if d.number == "" {
			d.mayBeMet = true
			job.Depends = depends(strings.Split(value, ","), nil)
		}
	case "jid_successor_list":
		d.detail.Blocks = strings.Split(value, ",")
	case "job_state":
		d.states[task] = value
		d.statesGiven = true
	case "usage":
		d.started++
		d.usage = value
	case "exec_host_list":
		var hosts []string
		for entry := range strings.SplitSeq(value, ",") {
			host, _, _ := strings.Cut(strings.TrimSpace(entry), ":")
			host, _, _ = strings.Cut(host, "=")
			hosts = append(hosts, host)
		}
		setHosts(job, hosts)
	}
	d.detail.Fields = append(d.detail.Fields, model.Field{Name: strings.TrimSpace(name + " " + task), Value: value})
}
