package views

import (
	"errors"
	"image"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

var mapKey = keys.Action{Name: "map", Help: "map of the nodes", Defaults: []string{"m"}}

// nodes is the clusters' nodes, as a table or as a map with a cell for each.
type nodes struct {
	list     *roster[*model.Node]
	opened   *openNode // in place of the table, if set
	mapped   bool
	mapWidth int             // in nodes
	mapAt    image.Rectangle // on the screen
	own      *nodes          // during a visit, the view as the user had left it
}

func newNodes() *nodes {
	orders := []string{"name", "state", "queues", "cpus_used", "gpus_used", "memory_used_bytes", "load", "reason_since"}
	return &nodes{list: newRoster(listing.NodeKind, export.Nodes, orders...)}
}

func (v *nodes) Info() Info {
	return Info{
		Name: NodesName, Title: "Nodes", Help: "Nodes",
		Shortcuts:     []part.Binding{{Action: mapKey, Run: v.setMapped(true)}},
		NeedsNodes:    true,
		NeedsNoJobs:   v.opened == nil,
		NeedsEveryone: v.opened != nil,
		NeedsAccounts: v.opened != nil && v.opened.jobs.NeedsAccounts(),
	}
}

// Bindings gives an open node the keys of Jobs, which are checked for clashes there, and those that act on a node.
func (v *nodes) Bindings(s part.State) []part.Binding {
	if v.opened != nil {
		return v.opened.bindings(s, v.close)
	}
	own := []part.Binding{
		{Action: keys.Open, Hint: "open", Run: v.open},
		{Action: mapKey, Hint: pick.If(v.mapped, "list", "map"), Run: v.setMapped(!v.mapped)},
		{Action: keys.Unfold, Run: v.moveSideways(1)},
		{Action: keys.Fold, Run: v.moveSideways(-1)},
	}
	return slices.Concat(own, v.list.markBindings(), v.list.bindings(), v.actingBindings())
}

// UnsafeToAct implements part.Guarded.
func (v *nodes) UnsafeToAct(s part.State) string {
	if v.opened != nil {
		return v.opened.jobs.UnsafeToAct(s)
	}
	return v.list.unsafeToAct(s)
}

// Attend implements part.Attentive.
func (v *nodes) Attend(s part.State, inFront bool) part.Request {
	if v.opened == nil {
		return nil
	}
	return v.opened.jobs.Attend(s, inFront)
}

// Focus implements part.Focused.
func (v *nodes) Focus() *model.Job {
	if v.opened == nil {
		return nil
	}
	return v.opened.jobs.Focus()
}

// Visit implements Visitable, with a table of its own.
func (v *nodes) Visit(s part.State, filter string) part.Request {
	own := *v
	*v = *newNodes()
	v.own = &own
	v.list.filter, v.list.baseFilter = filter, filter
	v.takeRows(s)
	return nil
}

// EndVisit implements Visitable.
func (v *nodes) EndVisit(s part.State) part.Request {
	request := v.Attend(s, false)
	*v = *v.own
	v.takeRows(s)
	return request
}

func (v *nodes) Move(by int) {
	if v.opened != nil {
		v.opened.jobs.Move(by)
		return
	}
	if v.mapped {
		by *= max(1, v.mapWidth)
	}
	v.list.move(by)
}

// FollowPoll also comes to the front for saved output that lists only nodes.
func (v *nodes) FollowPoll(s part.State) part.Request {
	hadNone := len(v.list.given) == 0
	v.takeRows(s)
	if hadNone && len(v.list.given) > 0 && errors.Is(s.Snapshots[0].Err, errors.ErrUnsupported) {
		return part.ShowView{Name: v.Info().Name}
	}
	return nil
}

// Update is only for an open node, since the table comes with the poll.
func (v *nodes) Update(s part.State, _ part.Event) part.Request {
	if v.opened == nil {
		return nil
	}
	return v.opened.followPoll(s)
}

// takeRows keeps the scheduler's order on the map, so that a rack that is down shows as a streak.
func (v *nodes) takeRows(s part.State) {
	isAwaited := func(c scheduler.Snapshot) bool {
		return len(c.Nodes) == 0 && c.NodesPolled.IsZero() && c.NodesErr == nil && c.Err == nil
	}
	isWhole := len(s.Poll.Nodes) > 0 && !slices.ContainsFunc(s.Snapshots, isAwaited)
	v.list.show(s, pick.If(v.mapped, s.Poll.NodesInOrder, s.Poll.Nodes), isWhole)
}

func (v *nodes) setMapped(mapped bool) func(part.State) part.Request {
	return func(s part.State) part.Request {
		v.mapped = mapped
		v.takeRows(s)
		return v.close()
	}
}

func (v *nodes) moveSideways(by int) func(part.State) part.Request {
	return func(part.State) part.Request {
		if v.mapped {
			v.list.move(by)
		}
		return nil
	}
}

func (v *nodes) open(part.State) part.Request {
	node, ok := v.list.table.Current()
	if !ok {
		return nil
	}
	v.opened = newOpenNode(listing.NodeKind.NameOf(node))
	return part.ShowView{Name: v.Info().Name} // which widens the poll to everyone's jobs
}

// close shows the table or the map.
func (v *nodes) close() part.Request {
	v.opened = nil
	return part.ShowView{Name: v.Info().Name}
}

func (v *nodes) Draw(f part.Frame) []string {
	if v.opened != nil {
		return v.opened.draw(f)
	}
	if !v.mapped || len(v.list.table.Rows) == 0 {
		return v.list.draw(f, f.Tables.NodeColumns(), noRowsYet(f))
	}
	v.list.table.Move(0) // there may be fewer nodes than there were
	title := widget.Join(" · ", f.Theme.Title(f.Title), v.list.summary())
	pane := widget.Pane{Box: widget.Whole(f), Title: title, Flush: true}
	f = pane.Inside(f)
	legend := []string{" " + widget.NodeLegend(f.Theme, v.list.table.Rows), ""}
	v.mapAt.Min = part.Point{X: (pane.Width-pane.Span())/2 + 1, Y: f.Top + 1 + len(legend)}
	lines := slices.Concat(legend, v.mapLines(f, f.Room-4))
	pane.Body = theme.Fill(lines, max(len(lines), f.Room-2))
	current, _ := v.list.table.Current()
	table := listing.Table[*model.Node]{Columns: f.Tables.NodeColumns()}
	for _, line := range table.Lines([]*model.Node{current}, f.Width-2, f.Theme) {
		pane.Body = append(pane.Body, " "+line)
	}
	return pane.Draw(f.Theme)
}

func (v *nodes) Click(s part.State, at part.Point) part.Request {
	if v.opened != nil {
		return v.opened.jobs.Click(s, at)
	}
	if !v.mapped {
		return v.list.table.Click(s, at)
	}
	if !at.In(v.mapAt) {
		return nil
	}
	at = at.Sub(v.mapAt.Min)
	if node := (v.list.table.Cursor.Top+at.Y)*v.mapWidth + at.X*v.mapWidth/v.mapAt.Dx(); node < len(v.list.table.Rows) {
		v.list.table.Cursor.At = node
	}
	return nil
}

func (v *nodes) mapLines(f part.Frame, height int) []string {
	all, cursor := v.list.table.Rows, &v.list.table.Cursor
	roomy := 2*len(all) < (f.Width-2)*height/2
	gap := pick.If(roomy, " ", "")
	v.mapWidth = (f.Width - 2) / (1 + len(gap))

	lineCursor := widget.Cursor{At: cursor.At / v.mapWidth, Top: cursor.Top}
	from, to := lineCursor.Window((len(all)+v.mapWidth-1)/v.mapWidth, height)
	cursor.Top = lineCursor.Top
	v.mapAt.Max = v.mapAt.Min.Add(part.Point{X: v.mapWidth * (1 + len(gap)), Y: to - from})

	cells := widget.NodeSigns(f.Theme)
	var lines []string
	for row := from; row < to; row++ {
		var line strings.Builder
		for i := row * v.mapWidth; i < min(len(all), (row+1)*v.mapWidth); i++ {
			cell := cells[listing.NodeLookOf(all[i])]
			if v.list.isMarked(all[i]) {
				cell = f.Theme.Accent("■")
			}
			if i == cursor.At {
				cell = f.Theme.Reversed(f.Theme.Bold("@"))
			}
			line.WriteString(cell + gap)
		}
		lines = append(lines, " "+line.String())
	}
	return lines
}
