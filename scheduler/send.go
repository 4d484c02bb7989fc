package scheduler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// reply is what the scheduler said about one job.
type reply struct {
	complaint   string
	named       bool // the complaint is certainly about this job
	interrupted bool
}

// objected reports whether the scheduler said no, as opposed to saying nothing or not being heard.
func (r reply) objected() bool { return r.complaint != "" && !r.interrupted }

// send runs each step once, and returns what was said of the jobs that met a complaint.
// It ends at the first step that mayStart refuses, and asks only where that would leave no job half changed.
func (c *Cluster) send(
	ctx context.Context, steps []backend.Step, mayStart func(step backend.Step, isFirst bool) bool,
) (replies map[*model.Job]reply, unsent []backend.Step) {
	lastStepOf := map[*model.Job]int{}
	for i, step := range steps {
		for _, job := range step.Jobs {
			lastStepOf[job] = i
		}
	}
	replies = map[*model.Job]reply{}
	unopposed := func(job *model.Job) bool { return replies[job] == reply{} }
	committedUpTo := -1
	for i, step := range steps {
		if i > committedUpTo && !mayStart(step, i == 0) {
			return replies, steps[i:]
		}
		for _, job := range step.Jobs {
			committedUpTo = max(committedUpTo, lastStepOf[job])
		}
		// A later step builds on an earlier one: an error is not cleared when the new path was refused.
		if step.Regardless || slices.ContainsFunc(step.Jobs, unopposed) {
			c.sendStep(ctx, step, replies)
		}
	}
	return replies, nil
}

func (c *Cluster) sendStep(ctx context.Context, step backend.Step, replies map[*model.Job]reply) {
	complaints, err := c.backend.Do(ctx, step)
	about, general := sortComplaints(complaints, step.Jobs)
	for _, job := range step.Jobs {
		switch {
		case err != nil:
			replies[job] = reply{complaint: err.Error(), interrupted: errors.Is(err, shell.ErrInterrupted)}
		case about[job.Base] != "":
			replies[job] = reply{complaint: about[job.Base], named: job.Shape == model.Single}
		case general != "":
			replies[job] = reply{complaint: general}
		}
	}
}

// sortComplaints gives each line to the jobs whose number it holds. The first that names none is general.
func sortComplaints(lines []string, jobs []*model.Job) (about map[string]string, general string) {
	about = map[string]string{}
	for _, job := range jobs {
		about[job.Base] = ""
	}
	endsWord := func(r rune) bool { return strings.ContainsRune(` ,:"'()`, r) }
	for _, line := range lines {
		named := false
		for word := range strings.FieldsFuncSeq(line, endsWord) {
			base := model.BaseOf(word)
			if earlier, known := about[base]; known {
				about[base] = cmp.Or(earlier, line)
				named = true
			}
		}
		if !named {
			general = cmp.Or(general, line)
		}
	}
	return about, general
}
