package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/logcause"
)

// maxSubmissions is the most that advice spells out, for a scheduler that takes one span at a time.
const maxSubmissions = 8

// failedTasks tells of each group of tasks that failed for one cause, and of how to run them again.
func (r *report) failedTasks(groups [][]failedPart) {
	if len(groups) == 0 {
		return
	}
	var steps []string // in the order of their first groups
	tasksOfStep := map[string]model.TaskSet{}
	for _, group := range groups {
		ending := r.endingOf(group[0])
		failure := describeGroup(group, ending)
		r.Failures = append(r.Failures, failure)
		for _, step := range ending.Next {
			step = group[0].forGroup(step)
			if tasksOfStep[step] == nil {
				steps = append(steps, step)
			}
			tasksOfStep[step] = append(tasksOfStep[step], failure.Tasks...)
		}
		if len(r.Log) == 0 {
			r.Log = failure.Log
		}
	}
	for _, step := range steps {
		r.advise("%s: %s", tasksOfStep[step].Sorted().Named(), step)
	}
	failed := slices.Concat(groups...)
	r.quoteSharedLog(failed)
	r.suspectNodes(groups)
	r.runAgain(tasksOf(failed))
}

func tasksOf(parts []failedPart) model.TaskSet {
	var tasks model.TaskSet
	for _, part := range parts {
		tasks = append(tasks, part.TaskSet()...)
	}
	return tasks.Sorted()
}

// endingOf explains one task as if it alone had been asked about. Its log counts only if that gave the cause.
func (r *report) endingOf(part failedPart) model.Diagnosis {
	c := &Case{Job: part.Job, Now: r.Now, Me: r.Me, Contact: r.Contact, Place: r.Place}
	task := &report{Case: c, job: part.Job, flags: r.flags}
	switch part.cause.basis {
	case toldByScheduler:
		task.ended()
	case foundInLog:
		c.Stdout = part.output.Stdout.Text
		c.Stderr = part.output.Stderr.Text
		task.quoteLog()
	}
	return task.Diagnosis
}

func describeGroup(group []failedPart, ending model.Diagnosis) model.Failure {
	sample := group[0]
	failure := model.Failure{
		Tasks:  tasksOf(group),
		Cause:  sample.cause.words,
		Log:    sample.quoted,
		Sample: sample.Job,
		Note:   noteOnLogs(group),
		Unread: sample.cause.basis.isUnread(),
	}
	if sample.cause.basis == toldByScheduler && len(ending.Evidence) > 0 {
		whose := pick.If(len(group) > 1, sample.TaskSet().Named()+": ", "")
		failure.Note = whose + strings.Join(ending.Evidence, " ")
	}
	output := sample.output
	if len(sample.quoted) > 0 {
		failure.Output = &output.Where
		fromStderr, _ := logcause.Find(output.Stderr.Text, "")
		failure.InStdout = !slices.Contains(fromStderr.Lines, sample.quoted[len(sample.quoted)-1]) ||
			output.Where.Stdout == output.Stderr.Path
	}
	return failure
}

// noteOnLogs says why the logs of a group gave no cause.
func noteOnLogs(group []failedPart) string {
	sample := group[0]
	others := ""
	if len(group) > 1 {
		others = fmt.Sprintf(", nor %s", model.Plural(len(group)-1, "other"))
	}
	switch sample.cause.basis {
	case logNotRecognised:
		if len(group) > 1 && sample.cause.lastLine == "" {
			return "hpcq recognises no cause in the logs, which end in different ways."
		}
		return "hpcq recognises no cause in the " + pick.If(len(group) > 1, "logs.", "log.")
	case logEmpty:
		return pick.If(len(group) > 1, "The logs are empty.", "The log is empty.")
	case logMissing, logUnreadable:
		return fmt.Sprintf("The log of task %s was not read%s: %v.", sample.Task, others, sample.output.fault())
	case logPastLimit:
		return fmt.Sprintf("Not read: hpcq reads the logs of %d failed tasks at a time. "+
			"Ask about these by their own id.", maxLogsRead)
	case logShared:
		return "Other tasks write to " + sample.output.Shared.Path + " too, so it does not show who wrote what."
	}
	return ""
}

// quoteSharedLog quotes the first file that several of the tasks wrote to.
func (r *report) quoteSharedLog(failed []failedPart) {
	shared := slices.IndexFunc(failed, func(part failedPart) bool { return part.cause.basis == logShared })
	if shared < 0 {
		return
	}
	file := failed[shared].output.Shared
	found, isRecognised := logcause.Find(file.Text, "")
	r.say("From %s, which the tasks share:", file.Path)
	r.Log = found.Lines
	if isRecognised {
		r.adviseOnCluster("For some task: %s", found.Advice(r.logFlags()))
	}
	r.advise("Put the task's index in the output's name, so that each task has a log of its own.")
}

// runAgain advises how to run the failed tasks again: with hpcq, or else in the scheduler's own flags.
func (r *report) runAgain(tasks model.TaskSet) {
	if r.RerunCommand != "" {
		r.advise("To run the tasks that did not complete again%s: %s", r.blankInRerun(), r.RerunCommand)
		if len(r.Failures) > 1 {
			r.advise("For one group alone, add --like and one of its tasks, as in --like %d.", tasks[0].First)
		}
		return
	}
	flags := r.arrayFlags(tasks)
	how := strings.Join(firstFew(flags, maxSubmissions), ", then ")
	if more := len(flags) - maxSubmissions; more > 0 {
		how += ", and so on for " + model.Plural(more, "more range")
	}
	failed := model.Plural(tasks.Count(), "failed task")
	r.advise("To run the %s again, %s with %s", failed, r.Place.Locate("submit"), how)
	if tasks.Count() > 1 {
		r.advise("If the array had a limit on tasks at a time, give that again too.")
	}
}

func (r *report) blankInRerun() string {
	if r.RerunLacksScript {
		return ", with its script for FILE"
	}
	return ""
}

// offerRerun names the command for a failed job that is not a whole array. No heterogeneous job can be run again.
func (r *report) offerRerun() {
	isOneJob := r.job.Shape == model.Single || r.job.Shape == model.Task
	if r.RerunCommand != "" && r.job.State == model.Failed && isOneJob {
		r.advise("To run it again%s: %s", r.blankInRerun(), r.RerunCommand)
	}
}
