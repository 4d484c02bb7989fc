// Package views has the screen's numbered views, each one type in one file.
package views

import (
	"time"

	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// All makes the views, in the order of their tabs and number keys. The screen starts at the first.
func All(filter string) []View {
	return []View{
		newJobs(filter),
		newHistory(),
		newNodes(),
		newQueues(),
		newUsers(),
		&problems{},
		&limits{},
	}
}

// View is a pane with a tab of its own. It is updated only while it is the open view.
type View interface {
	part.Pane
	Info() Info
}

// Info is what the root needs to know of a view. Only the first three must be set.
type Info struct {
	Name  string // of its number key in the config file, and for part.ShowView
	Title string // on its tab
	Help  string // of its number key

	Shortcuts []part.Binding   // keys of its own that work in every view
	Opens     func() part.Part // makes a blank of the pane that it opens, so that its keys are known
	Offers    string           // to someone with no jobs, as in "those that ended"

	NeedsEveryone bool // everyone's jobs are polled while it is open
	NeedsAccounts bool // the jobs are polled with their accounts, even where that costs extra
	NeedsNodes    bool // the header has their age, a refresh lists them, and a failure to do so is told
	NeedsNoJobs   bool // that a cluster cannot list jobs is not told

	ShowsRemembered bool // until a cluster answers, it has the rows of an earlier run

	Failures []scheduler.Failure // of what it fetched itself
	Hidden   []scheduler.Hidden  // from that
	OwnJobs  *OwnJobs            // set if the header is to describe these, and not the poll
}

// OwnJobs is jobs that a view fetched itself.
type OwnJobs struct {
	Index   *listing.Index // nil until they are in
	Fetched time.Time
}

// Visitable is a view that a row of another leads to: the first for part.ListJobs, and Nodes for part.ListNodes.
type Visitable interface {
	View
	// Visit shows what a filter picks. Going back from there is left to the root.
	Visit(s part.State, filter string) part.Request
	// EndVisit puts back what the user had before.
	EndVisit(part.State) part.Request
}

// NodesName is the Name of the view of the nodes.
const NodesName = "nodes"

// Follower is a view that takes in every poll, whether it is open or not. It must not ask a cluster anything for that.
type Follower interface {
	FollowPoll(part.State) part.Request
}

// What is fetched when a view is opened, and never polled, is good for this long.
const keptFor = time.Minute

// listJobsOf is the drill-down from a row to the jobs that a qualifier, such as "queue:gpu", picks on its cluster.
func listJobsOf(s part.State, qualifier, cluster string) part.Request {
	if s.Tables.ShowClusters {
		qualifier = widget.Join(" ", qualifier, "cluster:"+cluster)
	}
	return part.ListJobs{Filter: qualifier}
}

// noRowsYet is the text for a table that is empty because nothing has come.
func noRowsYet(f part.Frame) string {
	if f.Troubled {
		return "There is nothing to show."
	}
	return "Asking the scheduler…"
}
