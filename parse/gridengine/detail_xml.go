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
			e.Children = slices.DeleteFunc(e.Find("VA_variable"), func(v *text.Element) bool { return v.Text != "__SGE_PREFIX__O_HOME" })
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
	if err = cmp.Or(err, expectRoot(root, "detailed_job_info")); err != nil {
		return err
	}
	messages := root.Child("messages")
	var global []string
	for _, list := range messages.Find("SME_global_message_list") {
		global = append(global, list.Texts("MES_message")...)
	}
	own := map[string][]string{}
	for _, numbers := range messages.Find("MES_job_number_list") {
		for _, number := range numbers.Texts("ULNG_value") {
			own[number] = append(own[number], numbers.Parent.Get("MES_message"))
		}
	}
	for _, d := range jobs {
		d.info = slices.Concat(global, own[d.number])
		if err := d.finish(out); err != nil {
			return err
		}
	}
	return nil
}

func describe(e *text.Element) *description {
	first := func(list, name string) string { return append(e.Child(list).Texts(name), "")[0] }
	d := newDescription()
	*d.detail.Job = model.Job{
		Name: e.Get("JB_job_name"), User: e.Get("JB_owner"), Account: e.Get("JB_project"), WorkDir: e.Get("JB_cwd"),
		Submitted: text.Time(e.Get("JB_submission_time"), time.UTC), Started: text.Time(first("JB_ja_tasks", "JAT_start_time"), time.UTC),
		Queue: strings.Join(e.Child("JB_hard_queue_list").Texts("QR_name"), ","), CPUs: text.Int(first("JB_pe_range", "RN_min")),
		Depends: depends(e.Child("JB_jid_predecessor_list").Texts("JRE_job_number")),
	}
	d.number, d.merged = e.Get("JB_job_number"), e.Get("JB_merge_stderr") == "true"
	d.stdout, d.stderr = first("JB_stdout_path_list", "PN_path"), first("JB_stderr_path_list", "PN_path")
	d.detail.ScriptPath, d.detail.Blocks = e.Get("JB_script_file"), e.Child("JB_jid_successor_list").Texts("JRE_job_number")
	d.errors = e.Child("JB_ja_tasks").Texts("QIM_message")
	d.started = slices.ContainsFunc(e.Child("JB_ja_tasks").Texts("JAT_status"), func(status string) bool { return status == "128" || status == "64" })
	setHosts(d.detail.Job, e.Child("JB_ja_tasks").Texts("JG_qhostname"))
	for _, home := range e.Child("JB_env_list").Find("VA_variable") {
		d.home = home.Parent.Get("VA_value")
	}
	if from, to := first("JB_ja_structure", "RN_min"), first("JB_ja_structure", "RN_max"); from != to {
		d.tasks = from + "-" + to + ":" + first("JB_ja_structure", "RN_step")
	}
	values := e.Child("JB_hard_resource_list").Texts("CE_stringval")
	for i, name := range e.Child("JB_hard_resource_list").Texts("CE_name") {
		if i < len(values) {
			d.requests = append(d.requests, name+"="+values[i])
		}
	}
	for _, child := range e.Children {
		if child.Text != "" {
			d.detail.Fields = append(d.detail.Fields, model.Field{Name: strings.TrimPrefix(child.Name, "JB_"), Value: child.Text})
		}
	}
	return d
}
