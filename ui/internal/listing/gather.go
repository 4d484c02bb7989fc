package listing

import (
	"cmp"
	"slices"
	"strconv"

	"hpcq/parse/model"
)

// gathering is one family's fold, as a layout fills it.
type gathering struct {
	Workflow
	parts []*model.Job
	first [len(model.Counts{})]*model.Job // by state
	at    int                             // its place among the rows
}

// gatherer puts the like-named jobs of one layout into folds. Each stands where its first member would.
type gatherer struct {
	*kindred
	gatherings []gathering // by family
	named      map[int32]bool
	warnings   Warnings
	spared     int // rows
}

// newGatherer counts the entries that are shown. One that the filter names by its very id keeps its row.
func (x *Index) newGatherer(view *View, matched *matches) *gatherer {
	g := &gatherer{kindred: x.kindred(), named: x.namedExactly(&view.Filter), warnings: view.Warnings}
	g.gatherings = make([]gathering, len(g.families))
	for entry, kin := range g.of {
		switch {
		case kin.family == noFamily || !matched.shows(int32(entry)) || g.isNamed(int32(entry)):
		case kin.apart:
			g.gatherings[kin.family].Apart[kin.state]++
		default:
			g.gatherings[kin.family].Counts[kin.state]++
		}
	}
	for i := range g.gatherings {
		if size := g.gatherings[i].Counts.Total(); size >= minWorkflowJobs {
			g.gatherings[i].parts = make([]*model.Job, 0, size)
			g.spared += size - 1
		}
	}
	return g
}

// namedExactly is the entries whose base id is a word of the filter.
func (x *Index) namedExactly(filter *Filter) map[int32]bool {
	named := map[int32]bool{}
	for _, w := range filter.words {
		if w.asID == nil {
			continue
		}
		for _, cluster := range x.clusters {
			if at, found := x.entryOf(model.Key{Cluster: cluster, Base: w.asID.base}); found {
				named[int32(at)] = true
			}
		}
	}
	return named
}

func (g *gatherer) isNamed(entry int32) bool { return len(g.named) > 0 && g.named[entry] }

// add appends the row, unless its fold takes it. A fold's own place is left blank until finish.
func (g *gatherer) add(rows []Row, entry int32, row Row) []Row {
	if len(g.gatherings) == 0 {
		return append(rows, row)
	}
	kin := g.of[entry]
	if kin.family == noFamily || kin.apart || g.gatherings[kin.family].parts == nil || g.isNamed(entry) {
		return append(rows, row)
	}
	fold := &g.gatherings[kin.family]
	if len(fold.parts) == 0 {
		fold.at = len(rows)
		rows = append(rows, Row{})
	}
	fold.parts = append(fold.parts, row.Job)
	if fold.first[kin.state] == nil {
		fold.first[kin.state] = row.Job
	}
	if kin.state == model.Running && len(g.warnings) > 0 {
		fold.warn(g.warnings.ofJob(row.Job))
	}
	return rows
}

func (g *gathering) warn(warnings []model.JobWarning) {
	if len(warnings) == 0 {
		return
	}
	if g.warnings == nil {
		g.warnings = &model.WarningGroups{}
	}
	g.warnings.Add(warnings)
}

func (g *gatherer) finish(rows []Row, reverse bool) {
	for i := range g.gatherings {
		fold := &g.gatherings[i]
		if fold.parts == nil {
			continue
		}
		if reverse {
			slices.Reverse(fold.parts)
		}
		rows[fold.at] = fold.row(&g.families[i])
	}
}

// leadingStates decide a fold's own, as they do an array's: what is still going comes first.
var leadingStates = [...]model.State{
	model.Running, model.Suspended, model.Pending, model.Held, model.Unknown, model.Cancelled, model.Completed,
}

func (g *gathering) row(of *family) Row {
	for _, state := range leadingStates {
		g.Lead = cmp.Or(g.Lead, g.first[state])
	}
	g.Waiting = cmp.Or(g.first[model.Pending], g.first[model.Held])
	return Row{Job: of.summarize(&g.Workflow), Fold: &Fold{Key: of.key, Parts: g.parts, workflow: &g.Workflow}}
}

// summary is the job of a fold's row, with what it was made from.
type summary struct {
	job  model.Job
	from Workflow
}

func (f *family) summarize(w *Workflow) *model.Job {
	last := f.last.Load()
	if last != nil && last.from.Lead == w.Lead && last.from.Counts == w.Counts && last.from.Apart == w.Apart {
		return &last.job
	}
	made := &summary{job: f.shared, from: *w}
	made.job.ID = strconv.Itoa(w.Counts.Total()) + "×"
	made.job.State = w.Lead.State
	made.job.Submitted = w.Lead.Submitted
	made.job.Ended = w.Lead.Ended
	made.job.Why = w.why(f.shared.Why)
	f.last.Store(made)
	return &made.job
}

// why is the counts, and then what was left out or else the reason that all the members share.
func (w *Workflow) why(sharedReason string) string {
	counts := w.Counts.String()
	switch {
	case w.Apart.Total() > 0:
		return counts + "; " + w.ApartText() + " listed apart"
	case w.Counts[model.Pending]+w.Counts[model.Held] == w.Counts.Total():
		return joinKnown(counts, ": ", sharedReason)
	}
	return counts
}
