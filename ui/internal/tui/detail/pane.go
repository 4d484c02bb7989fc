// Package detail shows one job: briefly under a list, or in tabs on the full screen.
package detail

import (
	"context"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/jobkeys"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// Tab is one page of a Pane.
type Tab uint8

// The tabs, in their order.
const (
	Why Tab = iota
	Details
	Output
	Script
	tabCount
)

// Pane is one job on the full screen.
type Pane struct {
	row      listing.Row
	followed *model.Job // what each poll is searched for; nil if the row stays as it was opened
	cluster  *scheduler.Cluster
	tab      Tab
	texts    [tabCount]widget.Text

	tabBar     widget.Tabs // as last drawn
	tabBarLine int

	explaining part.Serial
	explained  bool // the scheduler has answered, or failed to
	err        error
	diagnosis  model.Diagnosis
	detail     model.Detail

	reading  part.Serial // of either stream
	nextRead part.Latest
	output   output
	group    *model.Failure // of an array's failed tasks, whose log is shown; nil for the job's own
	script   script
}

// New shows what the last poll tells of a row, until it is opened. inQueue says that the row came from that poll.
func New(s part.State, row listing.Row, first Tab, inQueue bool) *Pane {
	p := &Pane{
		row:       row,
		cluster:   s.Fleet.Cluster(row.Job.Cluster),
		tab:       first,
		diagnosis: diagnoseFromPoll(s, row),
		detail:    model.Detail{Job: row.Job},
		output:    output{stderr: row.Job.State == model.Failed},
	}
	p.texts[Output].Follow = true
	if inQueue {
		p.follow(row)
	}
	return p
}

// follow names the tasks of a fold that holds only some of an array, since its job names all of it.
func (p *Pane) follow(row listing.Row) {
	if row.Fold == nil || !row.Fold.Partial {
		p.followed = row.Job
		return
	}
	tasks := model.TasksOf(row.Fold.Parts)
	if len(tasks) > 0 {
		p.followed = row.Job.WithTasks(tasks.Sorted())
	}
}

// Blank is a pane of no job, which can only list its keys.
func Blank() part.Part { return &Pane{} }

// Bindings implements part.Part.
func (p *Pane) Bindings(part.State) []part.Binding {
	turn := func(direction int) func(part.State) part.Request {
		return func(part.State) part.Request { return p.turnTab(direction) }
	}
	find := func(direction int) func(part.State) part.Request {
		return func(part.State) part.Request { return findNext(&p.texts[p.tab], direction) }
	}
	hints := []part.Binding{jobkeys.AgainHint(p)}
	if p.isLive() {
		hints = append(hints,
			part.Hint(keys.Cancel, "cancel"), part.Hint(keys.Fix, "fix"), part.Hint(keys.Edit, "edit"))
	}
	hints = append(hints, part.Hint(keys.Refresh, "refresh"), part.Hint(keys.CopyReport, "report"))
	if p.tab == Output {
		hints = []part.Binding{
			part.Hint(keys.Stream, "stdout/stderr"), part.Hint(keys.Filter, "search"), part.Hint(keys.Pager, "pager"),
		}
	}
	own := []part.Binding{
		part.Hint(keys.Back, "back"),
		{Action: keys.NextTab, Hint: "next tab", Run: turn(1)},
		{Action: keys.PreviousTab, Run: turn(-1)},
		{Action: keys.Unfold, Run: turn(1)},
		{Action: keys.Fold, Run: turn(-1)},
		{Action: keys.Dependencies, Run: func(s part.State) part.Request { return OpenTree(s, p.row) }},
		{Action: keys.Stream, Run: p.switchStream},
		{Action: keys.Filter, Run: p.askSearch},
		{Action: keys.NextMatch, Run: find(1)},
		{Action: keys.PreviousMatch, Run: find(-1)},
	}
	reading := append(jobkeys.Reading(logReader{p}, p.output.stderr), jobkeys.Report(p))
	return slices.Concat(own, p.groupBindings(), hints, jobkeys.Acting(p), reading)
}

// isLive reports whether any of the job is still in the queue.
func (p *Pane) isLive() bool {
	if p.row.Fold != nil {
		return slices.ContainsFunc(p.row.Fold.Parts, (*model.Job).Live)
	}
	return p.row.Job != nil && p.row.Job.Live()
}

// Current implements jobkeys.Subject.
func (p *Pane) Current() (listing.Row, bool) { return p.row, true }

// Selection implements jobkeys.Subject.
func (p *Pane) Selection() part.Selection {
	return part.Selection{Choices: listing.Choices([]listing.Row{p.row})}
}

// ShowsFailures implements jobkeys.Diagnosed. A row with only some of an array's tasks stands for just those.
func (p *Pane) ShowsFailures(scheduler.Choice) bool {
	return len(p.diagnosis.Failures) > 0 && p.row.Fold != nil && !p.row.Fold.Partial
}

// Move implements part.Part.
func (p *Pane) Move(by int) { p.texts[p.tab].Scroll(by) }

// Update implements part.Pane. After a poll it asks again only if the job has changed, or the link is back.
func (p *Pane) Update(s part.State, event part.Event) part.Request {
	if event != part.Polled {
		return p.explain()
	}
	before := p.row.Job
	if p.followed != nil {
		p.row = rowAfterPoll(s.Poll, p.followed)
		p.follow(p.row)
	}
	after := p.row.Job
	if after.State != before.State || after.Cause != before.Cause || after.Shape != before.Shape {
		p.explaining.Drop()
		return p.explain()
	}
	if p.awaitsLink() && p.isPolled(s) {
		return p.explain()
	}
	return nil
}

// awaitsLink reports whether the link has failed something that does not try again by itself.
func (p *Pane) awaitsLink() bool {
	isRefused := p.tab == Output && scheduler.LinkStateOf(p.output.linkErr) == scheduler.LinkRefused
	return isRefused || scheduler.LinkStateOf(p.err) != scheduler.LinkUp
}

// isPolled reports whether the last poll of the job's cluster was a good one.
func (p *Pane) isPolled(s part.State) bool {
	isGood := func(one scheduler.Snapshot) bool { return one.Name == p.row.Job.Cluster && one.Err == nil }
	return slices.ContainsFunc(s.Snapshots, isGood)
}

// Focus implements part.Focused.
func (p *Pane) Focus() *model.Job { return p.row.Running() }

func rowAfterPoll(poll *part.Poll, job *model.Job) listing.Row {
	if row, found := poll.Index.Row(job); found {
		return row
	}
	if job.Live() {
		return listing.Row{Job: job.Vanished()}
	}
	return listing.Row{Job: job}
}

// Close implements part.Closer.
func (p *Pane) Close() {
	p.explaining.Drop()
	p.stopReading()
}

func (p *Pane) explain() part.Request {
	cluster, job := p.cluster, p.row.Job
	return p.explaining.Fetch(func(ctx context.Context) part.Finish {
		diagnosis, detail, err := cluster.Explain(ctx, job)
		return func(s part.State) part.Request {
			p.explained, p.err = true, err
			if sampled := s.Poll.Warnings.Of(p.row); p.row.Fold != nil && len(sampled) > 0 {
				diagnosis.Warnings = sampled // only the watch has samples of an array's tasks
			}
			if err == nil {
				p.diagnosis, p.detail = diagnosis, keepingPaths(detail, p.detail)
				p.chooseFirstGroup()
			}
			for tab := range p.texts {
				p.texts[tab].Outdate()
			}
			return p.fetchTab()
		}
	})
}

func (p *Pane) turnTab(direction int) part.Request {
	p.stopReading()
	p.tab = Tab((int(p.tab+tabCount) + direction) % int(tabCount))
	return p.fetchTab()
}

// fetchTab gets what the open tab needs beyond the job's details, which tell where to find it.
func (p *Pane) fetchTab() part.Request {
	switch {
	case !p.explained:
		return nil
	case p.tab == Output:
		return p.readOutput()
	case p.tab == Script && !p.script.asked:
		return p.fetchScript()
	}
	return nil
}

func (p *Pane) askSearch(s part.State) part.Request {
	text, entry := &p.texts[p.tab], dialog.NewEntry("/", "")
	entry.Hint = "text to find"
	next, previous := s.Keys.Label(keys.NextMatch), s.Keys.Label(keys.PreviousMatch)
	if next != "" && previous != "" {
		entry.Hint += "; then " + next + " and " + previous + " for the next and previous"
	}
	entry.Entered = func(_ part.State, query string) part.Request {
		text.Search(query)
		return findNext(text, 1)
	}
	return part.Ask{Dialog: entry}
}

func findNext(text *widget.Text, direction int) part.Request {
	if text.Query() == "" || text.Find(direction) {
		return nil
	}
	return part.Warn("not found: " + text.Query())
}
