package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/script"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// revival puts an ended job, or some tasks, back in the queue.
type revival struct {
	cluster *Cluster
	again   *model.Job
	pieces  []revived
}

// revived is the parts that had one request, and so share their commands.
type revived struct {
	from    model.Amendment
	rewrite rules.Rewrite
	job     *model.Job
	steps   []backend.Step
}

// keptParts is the scheduler's record of each part. It is nil if it lacks one, or one never started.
func (d *draft) keptParts() []rules.Record {
	byID := map[string]rules.Record{}
	for _, record := range d.kept.Records {
		byID[record.Job().ID] = record
	}
	var records []rules.Record
	for _, part := range d.parts {
		if byID[part.ID] == nil || !part.Started.Known() {
			return nil
		}
		records = append(records, byID[part.ID])
	}
	if len(records) < d.tasks.Count() {
		return nil
	}
	return records
}

func (d *draft) whyNoRequeue() error {
	switch {
	case d.notKept != nil:
		return d.notKept
	case d.keptParts() == nil:
		return errors.New("some of it never started, or the scheduler no longer knows it")
	case d.options.changesLaunch() || d.options.Throttle > 0 && d.options.Throttle != d.kept.Throttle:
		return errors.New("a requeue keeps the old script, folder, arguments and throttle")
	}
	return nil
}

// asKept is the old script, in today's circumstances. The outlook of a requeue is judged from it.
func (d *draft) asKept() todaysScript {
	lead := d.parts[0]
	return todaysScript{
		Submission: script.Submission{
			Text: d.kept.Script, FileName: lead.Name, User: lead.User, Now: d.cluster.now(),
			Dir: d.origin.Launch(script.Given{}).Dir, Version: d.today.Version,
		},
		unedited: true,
	}
}

func (d *draft) planRequeue(ctx context.Context) error {
	records, old := d.keptParts(), d.asKept()
	d.From = records[0].Asks()
	var restated model.Amendment
	plain, unjudged := d.weigh(old, restated)
	if unjudged == nil {
		restated = d.restated(plain, d.From, true)
	}
	judged := d.enlarge(ctx, old, d.options.To.Over(restated))
	way, err := d.revive(records, d.options.To.Over(d.Proposed))
	if err != nil {
		return err
	}
	d.To = way.pieces[0].rewrite.Gives
	d.Commands = way.commands()
	d.noteUnequalTasks()
	if final, unjudged := d.weigh(old, judged); unjudged != nil {
		d.Outlook = Prospect{model.UnknownOutlook, "hpcq cannot tell all that it asks for"}
	} else if err := d.foresee(ctx, withoutLaunch(final), old.Dir); err != nil {
		return err
	}
	logs, err := d.logsOfParts(ctx)
	if err != nil {
		return fmt.Errorf("its log could not be found, and would be overwritten: %w", err)
	}
	return d.plan(ctx, way, logs)
}

// withoutLaunch leaves out what only a submit command would mind, or what the job has already waited for.
func withoutLaunch(w weighed) weighed {
	w.Job.Findings = nil
	w.Job.Depends = ""
	return w
}

func (d *draft) logsOfParts(ctx context.Context) ([]string, error) {
	details, err := backend.Outputs(ctx, d.cluster.backend, d.parts)
	var logs []string
	for _, detail := range details {
		logs = append(logs, backend.Original(detail.Stdout), backend.Original(detail.Stderr))
		if detail.Stdout == "" {
			d.note("Where %s wrote is not known, so the new run may overwrite its log.", detail.Job.ID)
		}
	}
	return logs, err
}

func (d *draft) revive(records []rules.Record, to model.Amendment) (*revival, error) {
	way := &revival{cluster: d.cluster, again: d.Again}
	for i, record := range records {
		part := d.parts[i]
		at := slices.IndexFunc(way.pieces, func(piece revived) bool { return piece.from == record.Asks() })
		if at >= 0 {
			joined := way.pieces[at].job
			way.pieces[at].job = joined.WithTasks(joined.TaskSet().Append(part.TaskSet()[0].First))
			continue
		}
		rewrite, err := record.Amend(to)
		if err != nil {
			return nil, err
		}
		d.Notes = withNew(d.Notes, rewrite.Warnings...)
		way.pieces = append(way.pieces, revived{from: record.Asks(), rewrite: rewrite, job: part})
	}
	reviver, _ := d.cluster.backend.(backend.Reviver)
	for i, piece := range way.pieces {
		way.pieces[i].steps = reviver.ReviveSteps(piece.rewrite, []*model.Job{piece.job})
	}
	return way, nil
}

func (r *revival) commands() []string {
	var commands []string
	for _, piece := range r.pieces {
		for _, step := range piece.steps {
			commands = append(commands, shell.Command{Args: step.Args}.String())
		}
	}
	return commands
}

// records is the scheduler's own, of the parts of a job.
func (r *revival) records(ctx context.Context, job *model.Job) ([]rules.Record, error) {
	reviver, _ := r.cluster.backend.(backend.Reviver)
	kept, err := reviver.Kept(ctx, job)
	return slices.DeleteFunc(kept.Records, func(record rules.Record) bool {
		return !record.Job().Overlaps(job) || record.Job().InArray() != job.InArray()
	}), err
}

func (r *revival) check(ctx context.Context) error {
	records, err := r.records(ctx, r.again)
	if errors.Is(err, backend.ErrGone) || err == nil && len(records) < r.again.Tasks.Or(1) {
		return errors.New("the scheduler has forgotten it meanwhile; ask again, to submit it as a new job")
	}
	for _, piece := range r.pieces {
		for _, record := range records {
			if record.Job().Overlaps(piece.job) && record.Asks() != piece.from {
				return errors.New("its request has changed meanwhile; ask again")
			}
		}
	}
	return err
}

func (r *revival) send(ctx, wanted context.Context, report *Report) {
	for _, piece := range r.pieces {
		if wanted.Err() != nil {
			report.add(rerunChange, model.NotSent, errStoppedFirst, piece.job)
			continue
		}
		before, _ := r.records(ctx, piece.job)
		replies, _ := r.cluster.send(ctx, piece.steps, func(backend.Step, bool) bool { return true })
		outcome := r.verdict(ctx, piece, before, replies[piece.job])
		outcome.Job = piece.job
		outcome.Change = rerunChange
		report.Outcomes = append(report.Outcomes, outcome)
	}
	if listed, err := r.cluster.list(ctx, backend.Query{Like: []*model.Job{r.again}}); err == nil {
		report.learn(listed)
	}
}

// verdict goes by the records: each part is back in the queue, or has run again, and asks for what was shown.
func (r *revival) verdict(ctx context.Context, piece revived, before []rules.Record, said reply) model.Outcome {
	records, err := r.records(ctx, piece.job)
	if err != nil && !errors.Is(err, backend.ErrGone) {
		return model.Outcome{Result: model.Unconfirmed, Words: "it could not be listed: " + err.Error()}
	}
	submitted := map[string]model.Time{}
	for _, record := range before {
		submitted[record.Job().ID] = record.Job().Submitted
	}
	var back, held, unchanged []*model.Job
	for _, record := range records {
		job := record.Job()
		old, wasSeen := submitted[job.ID]
		if !job.Live() && (!wasSeen || job.Submitted <= old) {
			continue
		}
		back = append(back, job)
		if job.State == model.Held {
			held = append(held, job)
		}
		if len(piece.rewrite.Commands) > 0 && !hasValues(record.Asks(), piece.rewrite.Gives, piece.from) {
			unchanged = append(unchanged, job)
		}
	}
	var faults []string
	if said.complaint != "" {
		faults = append(faults, said.complaint)
	}
	if len(unchanged) > 0 {
		faults = append(faults, abridgedIDs(unchanged)+" is back in the queue without the request that was shown")
	}
	if len(held) > 0 {
		faults = append(faults, "it is held, until "+r.cluster.Suggest("release", piece.job.ID))
	}
	isAllBack := len(back) == piece.job.Tasks.Or(1)
	switch {
	case isAllBack && len(held)+len(unchanged) == 0:
		return model.Outcome{Result: model.Done, Words: "it was requeued, and keeps its id"}
	case len(back) > 0 && !isAllBack:
		faults = append(faults, "only "+abridgedIDs(back)+" is back in the queue")
	case said.interrupted:
		return model.Outcome{Result: model.Unconfirmed, Words: strings.Join(faults, "; ")}
	case len(faults) == 0:
		return model.Outcome{Result: model.NoEffect, Words: "it is not back in the queue"}
	}
	return model.Outcome{Result: model.Refused, Words: strings.Join(faults, "; ")}
}

// hasValues reports whether a request has all that was to change from an older one.
func hasValues(asks, wanted, old model.Amendment) bool {
	return !slices.ContainsFunc(wanted.Sets(), func(aspect model.Aspect) bool {
		return wanted.Text(aspect) != old.Text(aspect) && asks.Text(aspect) != wanted.Text(aspect)
	})
}
