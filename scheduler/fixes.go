package scheduler

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/diagnose"
	"hpcq/scheduler/internal/judge"
)

// Remedy is the fix for one job, or why there is none.
type Remedy struct {
	Job *model.Job
	Fix *model.Fix
	Err error
}

// Fixes is the remedies for what the user chose, on their way to a Proposal.
type Fixes struct {
	Fixable, Unfixable []Remedy

	fleet   *Fleet
	targets map[*model.Job]target
	answers map[model.PathRole]string // for the fixes that ask; empty to keep the path
	imposed map[model.PathRole]string // for every fix that can take a path
	records map[string]*recordBook    // by cluster; nil for one that keeps none

	// What CheckPaths found.
	pathFaults map[*model.Job]*PathError
	mended     map[*model.Job]bool
}

// FindFixes finds a fix for each part that has yet to start.
func (f *Fleet) FindFixes(ctx context.Context, choices []Choice) *Fixes {
	var jobs []*model.Job
	fixes := &Fixes{
		fleet:   f,
		targets: map[*model.Job]target{},
		answers: map[model.PathRole]string{},
		imposed: map[model.PathRole]string{},
	}
	for _, choice := range choices {
		for _, job := range choice.waitingParts() {
			jobs = append(jobs, job)
			fixes.targets[job] = choice.target(job)
		}
	}
	remedies := f.Remedies(ctx, jobs)
	var failures map[string]error
	fixes.records, failures = f.recordsOf(ctx, needingRecords(remedies))
	for _, remedy := range remedies {
		if remedy.Fix != nil {
			remedy.Err = fixes.objection(remedy, failures[remedy.Job.Cluster])
		}
		if remedy.Err == nil {
			fixes.Fixable = append(fixes.Fixable, remedy)
		} else {
			fixes.Unfixable = append(fixes.Unfixable, Remedy{Job: remedy.Job, Err: remedy.Err})
		}
	}
	return fixes
}

// needingRecords is the jobs whose fixes change a request, or hang on paths.
func needingRecords(remedies []Remedy) []*model.Job {
	var jobs []*model.Job
	for _, remedy := range remedies {
		if remedy.Fix != nil && (remedy.Fix.Action.Amends() || actions[remedy.Fix.Action].takesPaths) {
			jobs = append(jobs, remedy.Job)
		}
	}
	return jobs
}

// objection says why the scheduler could not take a fix. unread is why the cluster's records are missing, if they are.
func (f *Fixes) objection(remedy Remedy, unread error) error {
	action := remedy.Fix.Action
	if !action.Amends() || errors.Is(unread, errors.ErrUnsupported) {
		return nil
	}
	c := f.fleet.Cluster(remedy.Job.Cluster)
	job := c.aim(action, f.targets[remedy.Job]).job
	if err := cmp.Or(c.objection(action, job), unread); err != nil {
		return err
	}
	_, err := f.records[c.Name].needed(job, remedy.Fix.To)
	return err
}

// NextQuestion is a remedy that asks for a kind of path that has not been given, if there is one.
func (f *Fixes) NextQuestion() (Remedy, bool) {
	for _, remedy := range f.Fixable {
		_, answered := f.answers[remedy.Fix.Asks]
		if remedy.Fix.Asks != model.NoPath && !answered {
			return remedy, true
		}
	}
	return Remedy{}, false
}

// Answer gives a path to the fixes that ask for that kind. With an empty one, their jobs keep what they have.
func (f *Fixes) Answer(role model.PathRole, newPath string) error {
	newPath = strings.TrimSpace(newPath)
	if newPath != "" && !path.IsAbs(newPath) {
		return errors.New("the path must start with /; nothing was changed")
	}
	f.answers[role] = newPath
	return nil
}

// AnswerForAll is Answer for every fix that can take a path, whether or not it asks for that kind.
func (f *Fixes) AnswerForAll(role model.PathRole, newPath string) error {
	err := f.Answer(role, newPath)
	f.imposed[role] = f.answers[role]
	return err
}

// Given is the path that has been given for a role, if any has.
func (f *Fixes) Given(role model.PathRole) string { return f.answers[role] }

// Impose gives a full path to every fix that can take one, whether or not it asks.
func (f *Fixes) Impose(role model.PathRole, newPath string) {
	f.answers[role] = newPath
	f.imposed[role] = newPath
}

// Notes says what the fixes will do, once for each kind. It speaks of no job that Propose excludes.
func (f *Fixes) Notes() []string {
	const mostTitles = 3
	var titles, warnings []string
	for _, remedy := range f.Fixable {
		if f.pathFaults[remedy.Job] == nil {
			titles = withNew(titles, f.titleOf(*remedy.Fix))
			warnings = withNew(warnings, f.warningsOf(remedy)...)
		}
	}
	var notes []string
	for _, title := range titles[:min(len(titles), mostTitles)] {
		notes = append(notes, "This will "+title+".")
	}
	if more := len(titles) - mostTitles; more > 0 {
		notes = append(notes, "It will also make "+model.Plural(more, "other change")+".")
	}
	return append(notes, warnings...)
}

// withNew appends the texts that are neither empty nor in the list.
func withNew(list []string, texts ...string) []string {
	for _, text := range texts {
		if text != "" && !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

// titleOf goes by the paths that were given, where a fix may take some.
func (f *Fixes) titleOf(fix model.Fix) string {
	if fix.Action != model.ClearError {
		return fix.Title
	}
	change := f.changeFor(fix)
	title := ""
	if change.WorkDir != "" {
		title += "set the working directory to " + change.WorkDir + " and "
	}
	if change.Output != "" {
		title += "send stdout and stderr to " + change.Output + " and "
	}
	return title + "clear the error"
}

func (f *Fixes) warningsOf(remedy Remedy) []string {
	warnings := []string{remedy.Fix.Warning}
	if f.isOnTrial(remedy) {
		warnings = append(warnings,
			"Only another try can show that the fault is gone; hpcq waits up to a minute for it.")
	}
	if book := f.records[remedy.Job.Cluster]; book != nil && remedy.Fix.Action.Amends() {
		pieces, _ := book.needed(remedy.Job, remedy.Fix.To) // a fix that it fails for is not among the Fixable
		for _, piece := range pieces {
			warnings = append(warnings, piece.Warnings...)
		}
	}
	return warnings
}

// isOnTrial reports whether the job failed at launch, for a reason that is not known to be gone.
func (f *Fixes) isOnTrial(remedy Remedy) bool {
	retries := remedy.Fix.Action == model.ClearError || remedy.Job.Cause == model.LaunchFailed
	return retries && !f.mended[remedy.Job]
}

// Propose plans the fixes, with the paths given so far. It fails if there is nothing that can be done.
func (f *Fixes) Propose() (Proposal, error) {
	proposal := Proposal{Plan: &Plan{}}
	for _, remedy := range f.Unfixable {
		proposal.Excluded = append(proposal.Excluded, Exclusion{remedy.Job, remedy.Err})
	}
	for _, remedy := range f.Fixable {
		if fault := f.pathFaults[remedy.Job]; fault != nil {
			proposal.Excluded = append(proposal.Excluded, Exclusion{remedy.Job, fault})
			continue
		}
		c := f.fleet.Cluster(remedy.Job.Cluster)
		change := f.changeFor(*remedy.Fix)
		change.AsFix = true
		batch := proposal.Plan.add(c, change, c.aim(change.Action, f.targets[remedy.Job]))
		if change.Action.Amends() {
			batch.records = f.records[c.Name]
		}
		if f.isOnTrial(remedy) {
			batch.onTrial[remedy.Job.Base] = true
		}
	}
	err := proposal.spellOut(fixWords.Verb)
	return proposal, err
}

func (f *Fixes) changeFor(fix model.Fix) model.Change {
	fix.Change = fix.WithPath(f.answers[fix.Asks])
	if actions[fix.Action].takesPaths {
		for role, newPath := range f.imposed {
			fix.Asks = role
			fix.Change = fix.WithPath(newPath)
		}
	}
	return fix.Change
}

// Remedies finds a fix for each job. However many there are, it asks each cluster for its rules only once.
func (f *Fleet) Remedies(ctx context.Context, jobs []*model.Job) []Remedy {
	judges := f.judgesOf(ctx, jobs)
	remedies := make([]Remedy, len(jobs))
	for i, job := range jobs {
		fix, err := f.Cluster(job.Cluster).fixFor(job, judges[job.Cluster])
		if err == nil && actions[fix.Action].alone && len(jobs) > 1 {
			fix, err = nil, errors.New("to "+fix.Title+" is never done in bulk; fix this job by itself")
		}
		remedies[i] = Remedy{Job: job, Fix: fix, Err: err}
	}
	return remedies
}

// judgesOf has a judge for each cluster on which some of the jobs wait, and could be changed.
func (f *Fleet) judgesOf(ctx context.Context, jobs []*model.Job) map[string]*judge.Judge {
	judges := map[string]*judge.Judge{}
	for name, waiting := range jobsByCluster(only(jobs, isWaiting)) {
		if c := f.Cluster(name); c.ReadOnly == nil {
			judges[name] = judge.New(c.facts().toChange(ctx, waiting))
		}
	}
	return judges
}

func (c *Cluster) fixFor(job *model.Job, by *judge.Judge) (*model.Fix, error) {
	if c.ReadOnly != nil {
		return nil, c.ReadOnly
	}
	subject := &diagnose.Case{Job: job, Now: c.now(), Contact: c.policy.contact, Place: c.place, Judge: by}
	subject.Suggest = c.suggestEdits(job)
	diagnosis := diagnose.Explain(subject)
	if diagnosis.Fix != nil {
		return diagnosis.Fix, nil
	}
	advice := diagnosis.Summary
	if len(diagnosis.Next) > 0 {
		advice = strings.Join(diagnosis.Next, " ")
	}
	return nil, errors.New("there is no fix that hpcq can apply. " + advice)
}
