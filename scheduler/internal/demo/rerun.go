package demo

import (
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/script"
	"hpcq/scheduler/internal/backend"
)

var _ interface {
	backend.Submitter
	backend.Reviver
} = (*Backend)(nil)

const scriptName = "run.sh"

// origin is how a simulated job was submitted.
type origin struct {
	record
	backend *Backend
}

// Origin implements backend.Submitter.
func (b *Backend) Origin(_ context.Context, job *model.Job) (script.Origin, error) {
	return &origin{record: record{job: *job, scheduler: b.Scheduler}, backend: b}, nil
}

func (o *origin) Launch(given script.Given) script.Launch {
	return script.Launch{Dir: o.job.WorkDir, Script: scriptName}.With(given)
}

func (o *origin) Repeat(again script.Repeat) (script.Resubmission, error) {
	rewrite, err := o.Amend(again.Wish.Amendment)
	if err != nil {
		return script.Resubmission{}, err
	}
	command := script.Command{Tasks: again.Tasks}
	command.Add("simulate", "submit", "--like", o.job.Base)
	if len(again.Tasks) > 0 {
		command.Add("--tasks", again.Tasks.String())
	}
	command.Add(again.Wish.Flags()...)
	launch := o.Launch(again.Given)
	command.Add(launch.ScriptWord())
	command.Add(launch.Args...)
	o.backend.expect(command, again.Wish.Amendment)

	asks := rewrite.Gives
	ask := rules.AskFor(model.Wish{Amendment: asks, Nodes: o.job.Nodes.Or(1)}.Request())
	ask.User = o.job.User
	ask.Queues = []string{asks.Queue}
	ask.QOS = asks.QOS
	ask.Account = asks.Account
	return script.Resubmission{
		Commands: []script.Command{command},
		Job:      script.Job{Name: o.job.Name, Parts: []script.Part{{Ask: ask}}},
	}, nil
}

// expect keeps what a command asks for, which spares the simulation a parser for its own flags.
func (b *Backend) expect(command script.Command, to model.Amendment) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.expected == nil {
		b.expected = map[string]model.Amendment{}
	}
	b.expected[strings.Join(command.Args, " ")] = to
}

// Submit implements backend.Submitter. The new job succeeds.
func (b *Backend) Submit(_ context.Context, dir string, command script.Command) (string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.cluster
	c.advanceTo(b.now())
	like := command.Args[slices.Index(command.Args, "--like")+1]
	at := slices.IndexFunc(c.jobs, func(j *job) bool { return j.Base == like })
	if at < 0 {
		return "", &backend.Refusal{Words: "there is no job " + like}
	}
	c.lastID++
	fresh := *c.jobs[at]
	fresh.Base = strconv.Itoa(c.lastID)
	fresh.ID = fresh.Base
	fresh.WorkDir = dir
	if len(command.Tasks) > 0 {
		c.setTasks(&fresh, model.Unstarted, command.Tasks.String(), command.Tasks.Count())
	}
	if err := b.revive(&fresh, b.expected[strings.Join(command.Args, " ")]); err != nil {
		return "", &backend.Refusal{Words: err.Error()}
	}
	c.jobs = append(c.jobs, &fresh)
	return fresh.Base, nil
}

// revive makes an ended job wait again, with no trace of its run.
func (b *Backend) revive(j *job, to model.Amendment) error {
	j.fate = succeeds
	j.Submitted = b.cluster.now
	j.Ended = 0
	j.Hosts = ""
	j.ExitCode = model.Opt[int]{}
	j.PeakMemory = model.Opt[model.Bytes]{}
	j.Elapsed = model.Opt[time.Duration]{}
	j.CPUTime = model.Opt[time.Duration]{}
	b.cluster.requeue(j)
	return b.edit(j, to)
}

// Kept implements backend.Reviver.
func (b *Backend) Kept(ctx context.Context, named *model.Job) (backend.Kept, error) {
	if b.Scheduler != model.Slurm {
		return backend.Kept{Objection: errors.New("only Slurm can requeue a job that has ended")}, nil
	}
	text, err := b.Script(ctx, model.Detail{Job: named})
	kept := backend.Kept{Script: text}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, j := range b.cluster.jobs {
		if j.Base == named.Base && (j.Live() || b.now()-j.Ended < keptInQueue) {
			kept.Records = append(kept.Records, &record{job: j.Job, scheduler: b.Scheduler})
		}
	}
	if len(kept.Records) == 0 {
		return backend.Kept{}, backend.ErrGone
	}
	return kept, err
}

// ReviveSteps implements backend.Reviver.
func (*Backend) ReviveSteps(rewrite rules.Rewrite, jobs []*model.Job) []backend.Step {
	flags := rewrite.Commands[0][len([]string{"simulate", "edit"}):]
	steps := backend.Batch(jobs, backend.OwnID, backend.Followed(append([]string{"simulate", "requeue"}, flags...)...))
	for i := range steps {
		steps[i].Change = model.Change{Action: model.Rerun, To: rewrite.Gives}
	}
	return steps
}

// scriptAt makes up the script in a job's folder. The mutex is held.
func (b *Backend) scriptAt(file string) (text string, exists bool) {
	at := slices.IndexFunc(b.cluster.jobs, func(j *job) bool { return path.Join(j.WorkDir, scriptName) == file })
	if at < 0 {
		return "", false
	}
	text, _ = b.Script(context.Background(), model.Detail{Job: &b.cluster.jobs[at].Job})
	return text, true
}
