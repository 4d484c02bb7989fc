package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// Objection says why an action makes no sense for a job, if it does not. Such a job is never sent to the scheduler:
// holding a running job, or releasing one that is not held, succeeds there and does something else.
func Objection(action model.Action, job *model.Job) error {
	switch {
	case job.Cause == model.Vanished:
		return errors.New("it has left the queue")
	case job.State.Ended():
		return fmt.Errorf("it has already ended (%s)", job.State)
	case action == model.Hold && job.State.Active():
		return errors.New("it has started, and a hold only keeps a job from starting")
	case action == model.Release && job.State != model.Held && job.Cause != model.LaunchFailed:
		return fmt.Errorf("it is %s, not held", job.State)
	case action == model.Requeue && !job.State.Active():
		return errors.New("it has not started")
	}
	return nil
}

func (c *Cluster) commands(change model.Change, jobs []*model.Job) ([]string, error) {
	if c.ReadOnly != nil {
		return nil, c.ReadOnly
	}
	steps, err := c.backend.Plan(change, jobs)
	commands := make([]string, len(steps))
	for i, step := range steps {
		commands[i] = shell.Command{Args: step.Args}.String()
	}
	return commands, err
}

// Report is what came of one change on one cluster.
type Report struct {
	Outcomes []model.Outcome

	cluster  string
	finished time.Time
	parts    map[string][]*model.Job // what the scheduler then showed, by base id; nil if it could not be asked
}

func (c *Cluster) apply(ctx context.Context, change model.Change, jobs []*model.Job, progress func(sent int)) Report {
	report := Report{cluster: c.Name}
	refuse := func(job *model.Job, err error) {
		report.Outcomes = append(report.Outcomes, model.Outcome{Job: job, Change: change, Result: model.Refused, Words: err.Error()})
	}
	var targets []*model.Job
	for _, job := range jobs {
		if err := cmp.Or(c.ReadOnly, Objection(change.Action, job)); err != nil {
			refuse(job, err)
		} else {
			targets = append(targets, job)
		}
	}
	if change.Action == model.Cancel {
		targets = c.stillWaiting(ctx, targets, change.OnlyWaiting, refuse)
	}
	if len(targets) == 0 {
		return report
	}
	steps, err := c.backend.Plan(change, targets)
	if err != nil {
		for _, job := range targets {
			refuse(job, err)
		}
		return report
	}
	c.verify(ctx, change, targets, c.send(ctx, steps, progress), &report)
	report.finished = time.Now()
	return report
}

// stillWaiting brings waiting ranges, or with all every waiting job, up to date, so that a cancel spares what has started since the poll.
func (c *Cluster) stillWaiting(ctx context.Context, jobs []*model.Job, all bool, refuse func(*model.Job, error)) []*model.Job {
	mustWait := func(job *model.Job) bool { return (all || job.IsRange()) && job.State.Waiting() }
	checked := slices.DeleteFunc(slices.Clone(jobs), func(job *model.Job) bool { return !mustWait(job) })
	if len(checked) == 0 {
		return jobs
	}
	listed, err := c.list(ctx, backend.Query{Like: checked})
	parts, current := backend.ByBase(listed), slices.DeleteFunc(jobs, mustWait)
	for _, job := range checked {
		named, _ := model.ParseTasks(job.Task)
		waiting := slices.DeleteFunc(backend.Overlapping(job, parts[job.Base]), func(part *model.Job) bool { return !part.State.Waiting() })
		wider := slices.ContainsFunc(waiting, func(part *model.Job) bool {
			tasks, _ := model.ParseTasks(part.Task)
			return !named.Covers(tasks)
		})
		switch {
		case err != nil:
			refuse(job, fmt.Errorf("could not check that it still waits: %w", err))
		case len(waiting) == 0:
			refuse(job, errors.New("it is no longer waiting"))
		case wider:
			current = append(current, job.Part(job))
		case job.Shape == model.Unstarted && !waitsApart(job, parts[job.Base]):
			current = append(current, waiting...)
		default:
			for _, part := range waiting {
				current = append(current, part.Part(part))
			}
		}
	}
	return current
}

// waitsApart reports whether the array has waiting tasks outside the range, which "all unstarted tasks" would take too.
func waitsApart(job *model.Job, parts []*model.Job) bool {
	return slices.ContainsFunc(parts, func(part *model.Job) bool { return part.State.Waiting() && !job.Overlaps(part) })
}

// reply is what the scheduler said about one job.
type reply struct {
	complaint   string
	named       bool // the complaint is certainly about this job
	interrupted bool
}

func (c *Cluster) send(ctx context.Context, steps []backend.Step, progress func(int)) map[*model.Job]reply {
	replies, sent := map[*model.Job]reply{}, map[*model.Job]bool{}
	for _, step := range steps {
		// A later step builds on an earlier one: an error is not cleared when the new path was refused.
		if !slices.ContainsFunc(step.Jobs, func(job *model.Job) bool { return replies[job] == reply{} }) {
			continue
		}
		complaints, err := c.backend.Do(ctx, step)
		about, general := sortComplaints(complaints, step.Jobs)
		for _, job := range step.Jobs {
			sent[job] = true
			switch {
			case err != nil:
				replies[job] = reply{complaint: err.Error(), interrupted: errors.Is(err, shell.ErrInterrupted)}
			case about[job.Base] != "":
				replies[job] = reply{complaint: about[job.Base], named: job.Shape == model.Single}
			case general != "":
				replies[job] = reply{complaint: general}
			}
		}
		progress(len(sent))
	}
	return replies
}

// sortComplaints gives each line to the jobs whose number it holds. The first that names none is general.
func sortComplaints(lines []string, jobs []*model.Job) (about map[string]string, general string) {
	about = map[string]string{}
	for _, job := range jobs {
		about[job.Base] = ""
	}
	for _, line := range lines {
		named := false
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(` ,:"'()`, r) }) {
			base := model.BaseOf(word)
			if earlier, known := about[base]; known {
				named, about[base] = true, cmp.Or(earlier, line)
			}
		}
		if !named {
			general = cmp.Or(general, line)
		}
	}
	return about, general
}
