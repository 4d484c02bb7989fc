// Package jobkeys binds the keys that work on jobs, the same in a list and in the pane of one job.
package jobkeys

import (
	"context"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

// Subject is a part that shows jobs.
type Subject interface {
	// Current is the row under the cursor, if there is one.
	Current() (listing.Row, bool)
	// Selection is the marked rows, or else the current one.
	Selection() part.Selection
}

// Diagnosed is a Subject that shows an array's failed tasks, even those that have left the queue.
type Diagnosed interface{ ShowsFailures(scheduler.Choice) bool }

// Acting binds the keys that do something to jobs.
func Acting(subject Subject) []part.Binding {
	propose := func(action model.Action) func(part.State) part.Request {
		return func(part.State) part.Request {
			return part.Change{Selection: subject.Selection(), Change: model.Change{Action: action}}
		}
	}
	return []part.Binding{
		{Action: keys.Cancel, Run: propose(model.Cancel)},
		Again(subject),
		{Action: keys.Hold, Run: func(part.State) part.Request { return holdOrRelease(subject.Selection()) }},
		{Action: keys.Fix, Run: func(part.State) part.Request { return part.Fix{Selection: subject.Selection()} }},
		{Action: keys.Edit, Run: func(part.State) part.Request { return part.Edit{Selection: subject.Selection()} }},
		{Action: keys.Suspend, Run: propose(model.Suspend)},
		{Action: keys.Resume, Run: propose(model.Resume)},
		{Action: keys.Shell, Run: onNode(subject, nodeShell)},
		{Action: keys.LookAtNode, Run: onNode(subject, lookAtNode)},
	}
}

// Again binds the one acting key that suits an ended job.
func Again(subject Subject) part.Binding {
	run := func(part.State) part.Request {
		return part.Again{Selection: subject.Selection(), ShowsFailures: showsFailures(subject)}
	}
	return part.Binding{Action: keys.Requeue, Run: run}
}

// AgainHint names that key in the footer while the current job is one that failed.
func AgainHint(subject Subject) part.Binding {
	row, _ := subject.Current()
	hasFailed := row.Job != nil && row.Job.State == model.Failed
	if row.Job != nil && (row.Fold == nil || row.Fold.OneJob) {
		hasFailed = hasFailed || showsFailures(subject)(listing.Choices([]listing.Row{row})[0])
	}
	return part.Hint(keys.Requeue, pick.If(hasFailed, "rerun", ""))
}

func showsFailures(subject Subject) func(scheduler.Choice) bool {
	diagnosed, isDiagnosed := subject.(Diagnosed)
	return func(choice scheduler.Choice) bool { return isDiagnosed && diagnosed.ShowsFailures(choice) }
}

// Reading binds the keys that change nothing. The pager shows stdout unless told otherwise.
func Reading(subject Subject, stderr bool) []part.Binding {
	return []part.Binding{
		{Action: keys.Copy, Run: func(part.State) part.Request { return copyIDs(subject.Selection()) }},
		{Action: keys.Pager, Run: func(s part.State) part.Request { return pager(s, subject, stderr) }},
	}
}

func holdOrRelease(selection part.Selection) part.Request {
	return part.Change{Selection: selection, Change: model.Change{Action: scheduler.HoldOrRelease(selection.Choices)}}
}

func copyIDs(selection part.Selection) part.Request {
	var ids []string
	for _, job := range scheduler.Targets(selection.Choices) {
		ids = append(ids, model.Printable(job.ID))
	}
	if len(ids) == 0 {
		return nil
	}
	return part.Batch{
		part.Copy{Text: strings.Join(ids, " ")},
		part.Inform("sent " + model.Abridge(ids, 3) + " to the terminal's clipboard"),
	}
}

func pager(s part.State, subject Subject, stderr bool) part.Request {
	row, ok := subject.Current()
	if !ok {
		return nil
	}
	if row.Workflow() != nil {
		return ChooseOne(s, row)
	}
	cluster := s.Fleet.Cluster(row.Job.Cluster)
	return part.Do(func(ctx context.Context) part.Finish {
		path, err := readablePath(ctx, cluster, row.Job, stderr)
		if err != nil {
			return part.Always(part.Warn(err.Error()))
		}
		return part.Always(part.RunProgram{Program: cluster.Pager(path), Name: "$PAGER"})
	})
}

// ChooseOne refuses, for a fold of like-named jobs, a key that needs a single job.
func ChooseOne(s part.State, row listing.Row) part.Request {
	text := "this row is " + model.Plural(len(row.Fold.Parts), "job")
	return part.Warn(text + s.Keys.Phrase("; press %s and choose one", keys.Unfold))
}

// readablePath tries the job's output first, since a pager on a pipe or a hung mount would never come back.
func readablePath(ctx context.Context, cluster *scheduler.Cluster, job *model.Job, stderr bool) (string, error) {
	detail, err := cluster.Detail(ctx, job)
	if err != nil {
		return "", err
	}
	file, err := cluster.Output(ctx, detail, stderr, 0, 1)
	return file.Path, err
}
