package tui

import (
	"path"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

func (a *app) fix() tea.Cmd {
	var jobs []*model.Job
	for _, row := range a.rowsToActOn() {
		// Of an array, only the parts that are stuck.
		if stuck := slices.DeleteFunc(row.LiveParts(), func(job *model.Job) bool { return !job.State.Waiting() }); len(stuck) > 0 {
			jobs = append(jobs, stuck...)
		} else {
			jobs = append(jobs, row.Job)
		}
	}
	if len(jobs) == 0 {
		return nil
	}
	a.inform("looking for a fix…")
	return func() tea.Msg {
		remedies := a.fleet.Remedies(a.ctx, jobs)
		return reply(func(a *app) tea.Cmd { return a.offer(remedies) })
	}
}

func (a *app) offer(remedies []scheduler.Remedy) tea.Cmd {
	a.notice = notice{}
	fixable := slices.DeleteFunc(slices.Clone(remedies), func(r scheduler.Remedy) bool { return r.Fix == nil })
	if len(fixable) == 0 {
		return a.warn(remedies[0].Job.ID + ": " + remedies[0].Err.Error())
	}
	var notes []string
	if left := len(remedies) - len(fixable); left > 0 {
		first := remedies[slices.IndexFunc(remedies, func(r scheduler.Remedy) bool { return r.Fix == nil })]
		notes = []string{model.Plural(left, "job") + " will be left alone, such as " + first.Job.ID + ": " + first.Err.Error()}
	}
	a.askPaths(fixable, map[model.PathRole]string{}, notes)
	return nil
}

// askPaths asks for each kind of path that the fixes need, and then for a yes.
func (a *app) askPaths(remedies []scheduler.Remedy, paths map[model.PathRole]string, notes []string) {
	at := slices.IndexFunc(remedies, func(r scheduler.Remedy) bool {
		_, asked := paths[r.Fix.Asks]
		return r.Fix.Asks != model.NoPath && !asked
	})
	if at < 0 {
		a.confirmFixes(remedies, paths, notes)
		return
	}
	job, role := remedies[at].Job, remedies[at].Fix.Asks
	e := newEntry(map[model.PathRole]string{model.WorkDirPath: "New working directory:", model.OutputPath: "New output path:"}[role], "")
	e.title, e.text, e.hint = "Fix", []string{"Job " + job.ID + ": " + job.Why}, "a full path on the cluster, or nothing to keep it; esc to stop"
	e.done = func(a *app, text string) tea.Cmd {
		if text = strings.TrimSpace(text); text != "" && !path.IsAbs(text) {
			return a.warn("the path must start with /; nothing was changed")
		}
		paths[role] = text
		a.askPaths(remedies, paths, notes)
		return nil
	}
	a.dialogs = append(a.dialogs, e)
}

func (a *app) confirmFixes(remedies []scheduler.Remedy, paths map[model.PathRole]string, notes []string) {
	plan := &scheduler.Plan{}
	for _, r := range remedies {
		plan.Add(a.fleet.Cluster(r.Job.Cluster), r.Fix.WithPath(paths[r.Fix.Asks]), r.Job)
		if note := "This will " + r.Fix.Title + ". " + r.Fix.Warning; !slices.Contains(notes, note) && len(notes) < 4 {
			notes = append(notes, note)
		}
	}
	if _, err := plan.Commands(); err != nil {
		a.warn(remedies[0].Job.ID + ": " + err.Error())
		return
	}
	a.confirm("Fix", plan, notes...)
}
