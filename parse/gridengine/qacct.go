package gridengine

import (
	"cmp"
	"io"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// ReadAccounting reads qacct -j. Of the records of one job's attempts it keeps the last.
// With details, it also keeps each job's fields.
func ReadAccounting(r io.Reader, zone *time.Location, details bool, out *model.Listing) error {
	type identity struct {
		id        string
		submitted model.Time // job numbers are used again
	}
	index, pool := map[identity]int{}, &text.Pool{}
	var fields []model.Field
	flush := func(last bool) error {
		if len(fields) == 0 {
			return nil
		}
		record := map[string]string{}
		for _, field := range fields {
			record[field.Name] = field.Value
		}
		detail := model.Detail{Fields: fields}
		fields = nil
		job, ok := accountedJob(record, zone)
		switch {
		case last && (!ok || record["maxvmem"] == ""):
			return text.ErrCutOff
		case !ok:
			return out.Skip("jobnumber " + record["jobnumber"])
		case record["pe_taskid"] != "" && record["pe_taskid"] != "NONE":
			return nil // one process of a parallel job, which has a record of its own
		}
		pool.Detach(&job)
		detail.Job = &job
		key := identity{job.ID, job.Submitted}
		at, seen := index[key]
		if !seen {
			if index[key] = len(out.Jobs); details {
				return out.AddDetail(detail)
			}
			return out.Add(&job)
		}
		job.Cluster, job.Scheduler = out.Cluster, out.Scheduler
		if out.Jobs[at] = &job; details {
			detail.Restarts = out.Details[at].Restarts + 1
			out.Details[at] = detail
		}
		return nil
	}
	lines := text.NewLines(r)
	for lines.NextContent() && !isSummary(lines.Text) {
		name, value, _ := strings.Cut(strings.TrimSpace(strings.Replace(lines.Text, "\t", " ", 1)), " ")
		if name = strings.ToLower(name); name == "qname" || len(fields) > 1000 {
			if err := flush(false); err != nil {
				return err
			}
		}
		if name == "qname" || len(fields) > 0 && name[0] != '=' && name != "submit_cmd" {
			fields = append(fields, model.Field{Name: name, Value: strings.TrimSpace(value)})
		}
	}
	return cmp.Or(lines.Err(), flush(true))
}

// isSummary reports whether the line starts the totals that follow the records. With -o, their header starts with "OWNER".
func isSummary(line string) bool {
	return strings.HasPrefix(line, "Total System Usage") || strings.Contains(line, "WALLCLOCK  ") && strings.Contains(line, " UTIME  ")
}

func accountedJob(record map[string]string, zone *time.Location) (model.Job, bool) {
	known := func(name string) string {
		if value := record[name]; value != "NONE" && value != "undefined" && value != "UNKNOWN" {
			return value
		}
		return ""
	}
	job := model.Job{
		Name: record["jobname"], User: record["owner"], Account: known("project"), Queue: known("qname"), WorkDir: known("cwd"),
		Hosts: model.HostList(strings.Trim(known("hostname"), "[],")), CPUs: text.Int(record["slots"]),
		Submitted: text.Time(record["qsub_time"], zone), Started: text.Time(record["start_time"], zone), Ended: text.Time(record["end_time"], zone),
	}
	code, words, _ := strings.Cut(record["failed"], ":")
	status, _, _ := strings.Cut(record["exit_status"], " ")
	failed, exit := text.Int(strings.TrimSpace(code)), text.Int(status)
	if !setID(&job, record["jobnumber"], known("taskid")) || !failed.Known() || !exit.Known() || strings.ContainsAny(string(job.Hosts), "[]") {
		return job, false
	}
	if job.Started.Known() {
		job.Elapsed, job.CPUTime, job.PeakMemory = duration(record["ru_wallclock"]), duration(record["cpu"]), memory(record["maxvmem"])
	}
	category := strings.Fields(record["category"])
	for i, word := range category {
		if word == "-l" && i+1 < len(category) {
			requestAll(&job, category[i+1])
		}
	}
	job.RawState, job.Reason = "failed:"+failed.String(), strings.TrimSpace(words)
	setOutcome(&job, failed.Or(0), exit.Or(0))
	// Univa names who deleted a job, whose script may have caught the signal and exited 0. Its own daemons do so at a limit.
	if by := known("deleted_by"); by != "" && job.Cause != model.OutOfTime && job.Cause != model.OutOfMemory && !strings.HasPrefix(by, "execd") {
		job.State, job.Cause, job.Why = model.Cancelled, model.NoCause, "deleted by "+by
	}
	return job, true
}

// setOutcome reads "failed" before "exit_status": a job that never started has exit status 0.
func setOutcome(job *model.Job, failed, exit int) {
	const sigkill = 9
	job.State = model.Failed
	if job.Started.Known() {
		job.ExitCode = model.Some(exit)
	}
	if failed != 0 && exit > 128 {
		job.Signal = model.Some(exit - 128)
	}
	switch {
	case failed == 0 && exit == 0:
		job.State = model.Completed
	case failed == 0:
		job.Cause, job.Why = model.BadExit, model.ExitPhrase(exit)
	case (failed == 37 || failed == 44 || failed == 100) && job.Limit.Known() && job.Elapsed.Or(0) >= job.Limit.Or(0), failed == 44:
		job.Cause, job.Why = model.OutOfTime, "ran out of time"
	case failed == 46 || failed == 37 && job.Memory.Known() && job.PeakMemory.Or(0) >= job.Memory.Or(0):
		job.Cause, job.Why = model.OutOfMemory, "ran out of memory"
	case failed == 37:
		job.Cause, job.Why = model.Signalled, "killed at a limit on time or memory"
	case failed == 100 && job.Signal.Or(0) == sigkill:
		job.State, job.Why = model.Cancelled, "killed, as by qdel"
	case failed == 100 && job.Signal.Known():
		job.Cause, job.Why = model.Signalled, model.SignalPhrase(job.Signal.Or(0))
	case failed == 26:
		job.Cause, job.Why = model.BadOutput, "could not open its output file"
	case failed == 28:
		job.Cause, job.Why, job.Path = model.BadWorkDir, "could not enter its working directory", job.WorkDir
	case !job.Started.Known():
		job.Cause, job.Why = model.LaunchFailed, "could not start: "+job.Reason
	default:
		job.Why = job.Reason
	}
}
