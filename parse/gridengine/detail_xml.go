package gridengine

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// ErrUnknownJob is Grid Engine's answer about a job that is not in its queue.
var ErrUnknownJob = errors.New("the scheduler says that the job does not exist; if it has ended, try qacct -j")

// ReadDetailsXML reads qstat -xml -j, for one job or several.
func ReadDetailsXML(r io.Reader, out *model.Listing) error {
	var jobs []*description
	root, err := text.ReadXML(r, func(e *text.Element) (bool, error) {
		switch {
		case e.Name == "JB_env_list":
			keepOnlyHome(e)
		case e.Child("JB_job_number") != nil:
			jobs = append(jobs, describe(e))
			return true, nil
		}
		return false, nil
	})
	// The answer for an unknown job is not well-formed, so the root is looked at first.
	if root != nil && root.Name == "unknown_jobs" {
		return ErrUnknownJob
	}
	if err := cmp.Or(err, expectRoot(root, "detailed_job_info")); err != nil {
		return err
	}
	global, own := schedulingInfo(root.Child("messages"))
	for _, d := range jobs {
		d.info = slices.Concat(global, own[d.number])
		if err := d.finish(out); err != nil {
			return err
		}
	}
	return nil
}

// keepOnlyHome drops the rest of a job's environment.
func keepOnlyHome(environment *text.Element) {
	environment.Children = slices.DeleteFunc(environment.Find("VA_variable"), func(name *text.Element) bool {
		return name.Text != "__SGE_PREFIX__O_HOME"
	})
}

// schedulingInfo is the messages that are about all jobs, and those about each, by its number.
func schedulingInfo(messages *text.Element) (global []string, own map[string][]string) {
	for _, list := range messages.Find("SME_global_message_list") {
		global = append(global, list.Texts("MES_message")...)
	}
	own = map[string][]string{}
	for _, numbers := range messages.Find("MES_job_number_list") {
		for _, number := range numbers.Texts("ULNG_value") {
			own[number] = append(own[number], numbers.Parent.Get("MES_message"))
		}
	}
	return global, own
}

func describe(e *text.Element) *description {
	tasks := e.Child("JB_ja_tasks")
	resources, queues := hardLists(e)
	numbersIn := func(list string) []string { return e.Child(list).Texts("JRE_job_number") }
	job := &model.Job{
		Name:      e.Get("JB_job_name"),
		User:      e.Get("JB_owner"),
		Account:   e.Get("JB_project"),
		WorkDir:   e.Get("JB_cwd"),
		Submitted: text.Time(e.Get("JB_submission_time"), time.UTC),
		Started:   text.Time(tasks.FirstText("JAT_start_time"), time.UTC),
		Queue:     strings.Join(queues.Texts("QR_name"), ","),
		Estimated: text.Time(e.Get("JB_execution_time"), time.UTC),
		CPUs:      text.Int(e.Child("JB_pe_range").FirstText("RN_min")),
		Depends:   depends(numbersIn("JB_jid_predecessor_list"), numbersIn("JB_ja_ad_predecessor_list")),
	}
	setHosts(job, tasks.Texts("JG_qhostname"))
	d := &description{
		number:   e.Get("JB_job_number"),
		tasks:    taskRange(e.Child("JB_ja_structure")),
		stdout:   e.Child("JB_stdout_path_list").FirstText("PN_path"),
		stderr:   e.Child("JB_stderr_path_list").FirstText("PN_path"),
		merged:   e.Get("JB_merge_stderr") == "true",
		started:  len(slices.DeleteFunc(tasks.Texts("JAT_status"), isIdle)),
		requests: hardRequests(resources),
		errors:   tasks.Texts("QIM_message"),
		detail: model.Detail{
			Job:        job,
			Fields:     plainFields(e),
			ScriptPath: e.Get("JB_script_file"),
			Blocks:     numbersIn("JB_jid_successor_list"),
		},
	}
	d.detail.Fields = append(d.detail.Fields, requestFields(e, d.requests)...)
	d.mostAtOnce = text.Int(e.Get("JB_ja_task_concurrency")).Or(0)
	for _, home := range e.Child("JB_env_list").Find("VA_variable") {
		d.home = home.Parent.Get("VA_value")
	}
	return d
}

// hardLists finds a job's requests. Open Cluster Scheduler has a set of them for each scope, and 0 is the whole job's.
func hardLists(job *text.Element) (resources, queues *text.Element) {
	for _, scope := range job.Child("JB_request_set_list").Find("JRS_scope") {
		if scope.Text == "0" {
			return scope.Parent.Child("JRS_hard_resource_list"), scope.Parent.Child("JRS_hard_queue_list")
		}
	}
	return job.Child("JB_hard_resource_list"), job.Child("JB_hard_queue_list")
}

func isIdle(status string) bool {
	const transferring, running = "64", "128"
	return status != transferring && status != running
}

// taskRange is empty for a job of one task, which is how a job that is no array appears.
func taskRange(structure *text.Element) string {
	first, last := structure.FirstText("RN_min"), structure.FirstText("RN_max")
	if first == last {
		return ""
	}
	return first + "-" + last + ":" + structure.FirstText("RN_step")
}

func hardRequests(list *text.Element) []string {
	names, values := list.Texts("CE_name"), list.Texts("CE_stringval")
	var requests []string
	for i := range min(len(names), len(values)) {
		requests = append(requests, names[i]+"="+values[i])
	}
	return requests
}

// plainFields is those of a job's elements that hold text, and no list.
func plainFields(job *text.Element) []model.Field {
	var fields []model.Field
	for _, child := range job.Children {
		if child.Text != "" && !isSubmitCommand(child.Name) {
			fields = append(fields, model.Field{Name: strings.TrimPrefix(child.Name, "JB_"), Value: child.Text})
		}
	}
	return fields
}

// requestFields spells out the lists that say what a job asks for.
func requestFields(job *text.Element, hard []string) []model.Field {
	slots := job.Child("JB_pe_range")
	bounds := slices.Compact([]string{slots.FirstText("RN_min"), slots.FirstText("RN_max")})
	fields := []model.Field{
		{Name: "hard_resource_list", Value: strings.Join(hard, ",")},
		{Name: "pe_range", Value: strings.Join(bounds, "-")},
	}
	return slices.DeleteFunc(fields, func(field model.Field) bool { return field.Value == "" })
}
