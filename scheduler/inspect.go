package scheduler

import (
	"context"
	"fmt"
	"io"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/diagnose"
	"hpcq/scheduler/internal/shell"
)

// FullDiagnosis begins a next step of a preview that leaves the answer to Explain.
const FullDiagnosis = diagnose.FullDiagnosis

// Preview explains a job from what a poll already brought: its parts, if it is an array, and the jobs near it.
// It runs no command.
func Preview(job *model.Job, parts, related []*model.Job, now time.Time) model.Diagnosis {
	return diagnose.Explain(&diagnose.Case{Job: job, Parts: parts, Related: related, Now: now})
}

// Preview is the function Preview, whose advice for an array's failed tasks is hpcq's own command where that works.
// A job from a report has the report's verdict.
func (c *Cluster) Preview(job *model.Job, parts, related []*model.Job, now time.Time) model.Diagnosis {
	if report := c.reportedDetail(context.Background(), job).Report; report != nil {
		return diagnose.ExplainReport(report, c.Name)
	}
	subject := &diagnose.Case{Job: job, Parts: parts, Related: related, Now: now}
	if len(parts) > 0 {
		subject.RerunCommand, subject.RerunLacksScript = c.rerunCommand(job)
	}
	return diagnose.Explain(subject)
}

// Explain asks the cluster about a job afresh, and says why it is in its state and what to do.
func (c *Cluster) Explain(ctx context.Context, job *model.Job) (model.Diagnosis, model.Detail, error) {
	if detail := c.reportedDetail(ctx, job); detail.Report != nil {
		return diagnose.ExplainReport(detail.Report, c.Name), detail, nil
	}
	subject := &diagnose.Case{Job: job, Now: c.now(), Me: c.User, Contact: c.policy.contact, Place: c.place}
	if err := subject.Gather(ctx, c.facts(), c.backend); err != nil {
		return model.Diagnosis{}, model.Detail{}, err
	}
	subject.TakeFrom(c.message)
	subject.Job = c.withBudgetBlamed(ctx, subject.Job)
	subject.RivalsHidden = c.rivalsHidden(ctx, subject.Rivals)
	subject.Detail.Job = subject.Job
	subject.Suggest = c.suggestEdits(subject.Job)
	subject.RerunCommand, subject.RerunLacksScript = c.rerunCommand(subject.Job)
	diagnosis := diagnose.Explain(subject)
	diagnosis.Use = subject.Use
	diagnosis.Warnings = c.warningsOf(ctx, subject)
	diagnosis.UseAsOf = c.Now()
	if fix := diagnosis.Fix; fix != nil && !c.mayFix(fix.Action, subject.Job) {
		diagnosis.Fix = nil
	}
	if diagnosis.Fix != nil {
		c.nameFixCommands(&diagnosis, subject.Path)
	}
	for i, failure := range diagnosis.Failures {
		diagnosis.Failures[i].LogCommand = c.logCommand(failure)
	}
	return diagnosis, subject.Detail, nil
}

// rerunCommand is empty for a job that hpcq rerun would refuse outright.
func (c *Cluster) rerunCommand(job *model.Job) (command string, lacksScript bool) {
	_, canSubmit := c.backend.(backend.Submitter)
	if !canSubmit || c.ReadOnly != nil || job.User != c.User {
		return "", false
	}
	if _, forgets := c.backend.(backend.ScriptForgetter); forgets {
		return c.Suggest("rerun", job.ID, "--script", "FILE"), true
	}
	return c.Suggest("rerun", job.ID), false
}

// nameFixCommands leaves a blank for a new path where hpcq fix would refuse the job's own.
func (c *Cluster) nameFixCommands(diagnosis *model.Diagnosis, checked *shell.PathReport) {
	id := diagnosis.Job.ID
	diagnosis.FixCommand = c.Suggest("fix", id)
	isPathFine := checked != nil && checked.Fault == shell.PathFine
	if diagnosis.Fix.Asks == model.NoPath || isPathFine {
		return
	}
	diagnosis.Next = append(diagnosis.Next, "To clear the error once the path is mended: "+diagnosis.FixCommand)
	if diagnosis.Fix.Asks == model.WorkDirPath {
		diagnosis.FixCommand = c.Suggest("fix", id, "--workdir", "DIR")
	} else {
		diagnosis.FixCommand = c.Suggest("fix", id, "--output", "PATH")
	}
}

func (c *Cluster) logCommand(failure model.Failure) string {
	switch {
	case failure.Output == nil:
		return ""
	case failure.InStdout:
		return c.Suggest("logs", failure.Sample.ID)
	}
	return c.Suggest("logs", failure.Sample.ID, "--stderr")
}

func (c *Cluster) mayFix(action model.Action, job *model.Job) bool {
	return c.ReadOnly == nil && (!action.Amends() || backend.Objection(c.backend, action, job) == nil)
}

// suggestEdits is Suggest for a job that hpcq edit could change, and nil for any other.
func (c *Cluster) suggestEdits(job *model.Job) func(args ...string) string {
	if _, isEditor := c.backend.(backend.Editor); !isEditor || !c.mayFix(model.Edit, job) {
		return nil
	}
	return c.Suggest
}

// Detail is what the scheduler tells of a job beyond its row.
func (c *Cluster) Detail(ctx context.Context, job *model.Job) (model.Detail, error) {
	detail, err := c.backend.Detail(ctx, job)
	if err == nil {
		c.runs.learn(job, detail)
	}
	return detail, err
}

// Script is the job's batch script.
func (c *Cluster) Script(ctx context.Context, detail model.Detail) (string, error) {
	return c.backend.Script(ctx, detail)
}

// Program is something that takes over the terminal until it ends.
type Program interface {
	Run() error
	SetStdin(io.Reader)
	SetStdout(io.Writer)
	SetStderr(io.Writer)
}

// Pager shows a file of the cluster in the user's pager there.
func (c *Cluster) Pager(path string) Program {
	return c.shell.Terminal(shell.Command{Args: c.backend.Pager(path)})
}

// NodeShell opens a shell on a running job's node.
func (c *Cluster) NodeShell(job *model.Job) (Program, error) {
	switch {
	case c.ReadOnly != nil:
		return nil, c.ReadOnly
	case job.State != model.Running:
		return nil, fmt.Errorf("job %s is %s, so it has no node", job.ID, job.State)
	}
	args, err := backend.NodeShell(c.backend, job)
	if err != nil {
		return nil, err
	}
	return c.shell.Terminal(shell.Command{Args: args}), nil
}
