package listing

import (
	"slices"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// Section is a part of a Report.
type Section uint8

// The sections, in the order in which they are shown.
const (
	BrokenSection Section = iota
	WaitingSection
	IdleSection
)

// Group is one entry of a Report, of whichever section.
type Group struct {
	Section     Section
	Cluster, ID string
	Tone        model.State
	Summary     string
	Note        string // a fact for beside the summary
	Advice      Advice
	// Size is its tasks, or its idle CPUs, which compare within a section. It is zero for what is broken.
	Size int

	// Jobs is what it is about or, where there are none, Nodes is.
	Jobs         []*model.Job
	Nodes, Users []string

	jobIDs string // the first few of those that show what is broken
	// isJudged says that the summary has an obstacle that was found in the site's rules.
	isJudged bool
}

// Groups lists the entries of all the sections, in order.
func (r Report) Groups() []*Group {
	var groups []*Group
	for _, p := range r.brokenHere() {
		groups = append(groups, &Group{
			Section: BrokenSection, Cluster: p.Cluster, ID: p.ID(), Tone: p.Tone(), Summary: p.Words(),
			Advice: brokenAdvice[p.Kind], Jobs: p.Members, Nodes: p.Nodes, Users: p.Users,
			jobIDs: model.Abridge(p.Jobs, 3), isJudged: p.refusal != "",
		})
	}
	for _, w := range r.Waiting {
		group := &Group{
			Section: WaitingSection, Cluster: w.Cluster, ID: w.ID, Tone: waitTone(w), Summary: w.Summary,
			Advice: adviceOnWait(w), Size: w.Tasks, Jobs: w.Jobs, Nodes: w.Nodes, Users: w.Users,
			isJudged: w.Kind != model.WaitUnknown,
		}
		if waited, known := w.Waited.Get(); known {
			group.Note = "oldest " + model.Span(waited)
		}
		groups = append(groups, group)
	}
	for _, i := range r.Idle {
		groups = append(groups, &Group{
			Section: IdleSection, Cluster: i.Cluster, ID: i.ID, Tone: idleTone(i), Summary: i.Summary,
			Advice: idleAdvice[i.Kind], Size: countedRoom(i).CPUs, Nodes: i.Nodes,
		})
	}
	return groups
}

// waitTone is the state whose colour and glyph a group is shown with.
func waitTone(group *model.WaitGroup) model.State {
	switch {
	case group.Kind == model.WaitHold:
		return model.Held
	case group.Outlook == model.Stuck, group.Budget: // waiting alone may take months
		return model.Errored
	}
	return model.Pending
}

// idleTone is the state whose colour and glyph idle room is shown with.
func idleTone(group *model.IdleGroup) model.State {
	switch group.Kind {
	case model.IdleUnknown:
		return model.Unknown
	case model.IdleUnwanted, model.IdleOff:
		return model.Cancelled
	}
	return model.Suspended
}

// countedRoom leaves out nodes that are off, of which a cloud may have any number.
func countedRoom(group *model.IdleGroup) model.Resources {
	return pick.If(group.Kind == model.IdleOff, model.Resources{}, group.Free)
}

// Total reads "3 problems", "544 tasks" or "96 CPUs, 4 GPUs".
func (r Report) Total(section Section) string {
	switch section {
	case BrokenSection:
		return model.Plural(len(r.brokenHere()), "problem")
	case WaitingSection:
		tasks := 0
		for _, group := range r.Waiting {
			tasks += group.Tasks
		}
		return model.Plural(tasks, "task")
	}
	var free model.Resources
	for _, group := range r.Idle {
		free = free.Plus(countedRoom(group))
	}
	return model.Plural(free.CPUs, "CPU") + pick.If(free.GPUs > 0, ", "+model.Plural(free.GPUs, "GPU"), "")
}

func (s Section) String() string { return [...]string{"Broken", "Waiting", "Idle"}[s] }

// Explain is the group's summary and what to do about it, given as whole sentences.
func (g *Group) Explain(th theme.Theme, width int, steps []string) []string {
	var lines []string
	for _, line := range paragraphs(width, "", g.Summary) {
		lines = append(lines, th.Bold(th.Paint(g.Tone, line)))
	}
	return append(lines, paragraphs(width, "→ ", steps...)...)
}

// AddTo gives the preview of one of the group's jobs what the group is known to wait for. A nil group adds nothing.
func (g *Group) AddTo(d model.Diagnosis) model.Diagnosis {
	if g == nil || !g.isJudged {
		return d
	}
	d.Evidence = slices.Concat([]string{"In its group, " + g.Summary + "."}, d.Evidence)
	if d.Outlook == model.UnknownOutlook {
		d.Next = []string{g.Advice.Text}
	}
	return d
}

// StillAsSeen picks the jobs, or parts of them, that are in the state in which they were seen.
func StillAsSeen(seen []*model.Job) func(*model.Job) bool {
	byKey := make(map[model.Key]*model.Job, len(seen))
	ranges := map[model.Key][]*model.Job{}
	for _, job := range seen {
		byKey[job.Key()] = job
		if job.IsRange() || job.Shape == model.Whole {
			ranges[ArrayKey(job)] = append(ranges[ArrayKey(job)], job)
		}
	}
	return func(job *model.Job) bool {
		isAsIt := func(was *model.Job) bool { return was.State == job.State && was.User == job.User }
		if was := byKey[job.Key()]; was != nil {
			return isAsIt(was)
		}
		hadIt := func(was *model.Job) bool { return isAsIt(was) && was.Overlaps(job) }
		return slices.ContainsFunc(ranges[ArrayKey(job)], hadIt)
	}
}
