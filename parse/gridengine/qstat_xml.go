package gridengine

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// ReadQueueXML reads qstat -xml, with or without -f, -F, -r, -ext or -g. Queue instances, if listed, become nodes.
func ReadQueueXML(r io.Reader, zone *time.Location, out *model.Listing) error {
	return readQueueXML(r, zone, out, func(model.Job, *text.Element) {})
}

// readQueueXML shows each job to observe, with its element.
func readQueueXML(
	r io.Reader, zone *time.Location, out *model.Listing, observe func(model.Job, *text.Element),
) error {
	jobs, nodes := newJobSet(out), newNodeSet()
	root, err := text.ReadXML(r, func(e *text.Element) (bool, error) {
		switch e.Name {
		case "job_list":
			job, slots, ok := listedJob(e, zone)
			if !ok {
				return true, out.Skip("job " + e.Get("JB_job_number"))
			}
			if used := e.Get("cpu_usage"); used != "" {
				out.Note(&job, readingOf(used))
			}
			observe(job, e)
			return true, jobs.add(&job, slots)
		case "Queue-List":
			host := nodes.instance(e.Get("name"), e.Get("slots_used"), e.Get("slots_total"), e.Get("state"))
			host.value("load_avg", e.Get("load_avg"))
			for _, resource := range e.Find("resource") {
				host.resource(resource.Kind, resource.Label, resource.Text)
			}
			return true, nil
		case "cluster_queue_summary":
			return true, errors.New("this is a summary of queues, with no jobs or nodes; " +
				"save the output of qstat -f -u '*' -xml instead")
		}
		return false, nil
	})
	if err := cmp.Or(err, expectRoot(root, "job_info")); err != nil {
		return err
	}
	jobs.finish()
	explainWaits(out.Jobs, nodes.nodes())
	return nodes.finish(out)
}

func expectRoot(root *text.Element, name string) error {
	if root == nil || root.Name == name {
		return nil
	}
	if message := strings.Join(root.Texts("AN_text"), "; "); message != "" {
		return errors.New(message)
	}
	return fmt.Errorf("it printed <%.40s> where <%s> belongs", root.Name, name)
}

func listedJob(e *text.Element, zone *time.Location) (job model.Job, slots slotScope, ok bool) {
	job = model.Job{
		Name:      cmp.Or(e.Get("full_job_name"), e.Get("JB_name")),
		User:      e.Get("JB_owner"),
		Account:   e.Get("JB_project"),
		CPUs:      text.Int(e.Get("slots")),
		Queue:     strings.Join(e.Texts("hard_req_queue"), ","),
		Submitted: text.Time(cmp.Or(e.Get("JB_submission_time"), e.Get("JAT_submission_time")), zone),
		Started:   text.Time(e.Get("JAT_start_time"), zone),
		Depends:   depends(e.Texts("predecessor_jobs"), e.Texts("ad_predecessor_jobs")),
	}
	if !setID(&job, e.Get("JB_job_number"), e.Get("tasks")) || e.Get("state") == "" {
		return job, slots, false
	}
	job.AccountUntold = e.Child("JB_project") == nil // only -ext brings it
	job.Priority, _ = text.Float(e.Get("JAT_prio"))
	setState(&job, e.Get("state"))
	instance := e.Get("queue_name")
	if e.Parent.Name == "Queue-List" {
		instance = e.Parent.Get("name")
		slots = slotsOfInstance
	}
	if e.Get("master") != "" {
		slots = slotsOfInstance
	}
	// With -g t the master's row stands beside one for each slot of a parallel job.
	if granted := text.Int(e.Get("granted_pe")); granted.Known() {
		job.CPUs = granted
		slots = slotsOfJob
	}
	place(&job, instance)
	if e.Child("full_job_name") != nil { // -r was given, so what is not listed was not asked for
		job.GPUs = model.Some(0)
	}
	for _, asked := range e.Find("hard_request") {
		request(&job, asked.Label, asked.Text)
	}
	return job, slots, true
}
