package part

import (
	"maps"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/config"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/keys"
)

// Canvas is the size of the terminal, and the styles to draw with.
type Canvas struct {
	Theme         theme.Theme
	Width, Height int
}

// Framed reports whether the terminal is large enough to spend room on frames.
func (c Canvas) Framed() bool { return c.Width >= 72 && c.Height >= 20 }

// State is what a part may know, at one moment. It is a copy, and what it points to is never changed.
type State struct {
	Canvas
	Keys     keys.Map
	Fleet    *scheduler.Fleet
	Now      time.Time
	Attended bool // someone has pressed a key lately
	Saved    bool // there is one listing, of everyone's jobs
	Typo     Typo
	LogPane  config.LogPane

	FoldWorkflows bool // the setting, which a key can reverse in each list

	Scope       scheduler.Scope // whose jobs the user chose to see
	PolledScope scheduler.Scope // whose are asked for, which the open view may have widened
	Snapshots   []scheduler.Snapshot
	Poll        *Poll
	Tables      listing.TableContext
}

// Typo is a filter from the command line, which may be a mistyped command.
type Typo struct {
	Filter string
	Meant  string // the command line, mended; empty if the filter is like no command
}

// Frame is what a part needs to draw itself.
type Frame struct {
	State
	Title       string            // of the open view
	Top         int               // the line of the screen on which it starts
	Room        int               // the lines that it may fill
	Spare       int               // how many of them a notice would take
	Troubled    bool              // a line above it says what is wrong with a cluster
	DialogOpen  bool              // a question or a text entry is below it
	NeedsGauges bool              // the header had no room for them
	Countdowns  map[model.Key]int // the seconds until each job is cancelled
	// Elsewhere is what other views offer to someone with no jobs, each as in "2 for those that ended".
	Elsewhere []string
}

// Clusters lists those that have been reached.
func (s State) Clusters() []*scheduler.Cluster {
	var clusters []*scheduler.Cluster
	for _, snapshot := range s.Snapshots {
		if snapshot.Cluster != nil {
			clusters = append(clusters, snapshot.Cluster)
		}
	}
	return clusters
}

// Hidden is what the sites keep from the poll.
func (s State) Hidden() []scheduler.Hidden {
	var notes []scheduler.Hidden
	for _, snapshot := range s.Snapshots {
		if snapshot.Hidden.Any() {
			notes = append(notes, snapshot.Hidden)
		}
	}
	return notes
}

// SeesOnlyOwn reports whether, by these notes, every cluster hides all the jobs of other users.
func (s State) SeesOnlyOwn(notes []scheduler.Hidden) bool {
	showsOthers := func(snapshot scheduler.Snapshot) bool {
		hidesAll := func(note scheduler.Hidden) bool { return note.Cluster == snapshot.Name && note.LeavesOnlyOwn() }
		return !slices.ContainsFunc(notes, hidesAll)
	}
	return len(notes) > 0 && !slices.ContainsFunc(s.Snapshots, showsOthers)
}

// ReadOnly reports whether no cluster allows actions.
func (s State) ReadOnly() bool {
	clusters := s.Clusters()
	allowsActions := func(c *scheduler.Cluster) bool { return c.ReadOnly == nil }
	return len(clusters) > 0 && !slices.ContainsFunc(clusters, allowsActions)
}

// AwaitingScope reports whether some cluster's rows do not yet answer what was asked for.
func (s State) AwaitingScope() bool {
	behind := func(snapshot scheduler.Snapshot) bool {
		return snapshot.Polled.IsZero() || snapshot.Scope != s.PolledScope
	}
	return len(s.Snapshots) == 0 || slices.ContainsFunc(s.Snapshots, behind)
}

// Poll is the jobs and nodes of all clusters, made ready to show.
type Poll struct {
	Index        *listing.Index
	Nodes        []*model.Node // those out of service first
	NodesInOrder []*model.Node // as the schedulers list them
	Capacity     listing.Capacity
	Queues       []listing.QueueUse
	Problems     []*listing.Problem
	Warnings     listing.Warnings

	listed         [][]*model.Job // by snapshot
	withRemembered *listing.Index // nil if nothing is remembered
}

// NewPoll takes long for a big queue, so it is called off the screen's goroutine.
func NewPoll(snapshots []scheduler.Snapshot) *Poll { return new(Poll).Next(snapshots) }

// Next is NewPoll, and keeps this poll's index, with all that has been sorted in it, if no job has changed.
func (p *Poll) Next(snapshots []scheduler.Snapshot) *Poll {
	var jobs [][]*model.Job
	var nodes []model.Node
	for _, snapshot := range snapshots {
		jobs = append(jobs, snapshot.Jobs)
		nodes = append(nodes, snapshot.Nodes...)
	}
	index := p.Index
	if index == nil || !slices.EqualFunc(p.listed, jobs, slices.Equal) {
		index = listing.NewIndex(slices.Concat(jobs...))
	}
	poll := &Poll{
		listed:   jobs,
		Index:    index,
		Nodes:    listing.SortNodes(nodes),
		Capacity: listing.CapacityOf(nodes),
		Queues:   listing.QueueUses(nodes),
		Problems: listing.Problems(index.Jobs, nodes),
	}
	poll.withRemembered = indexWithRemembered(index.Jobs, snapshots)
	poll.Warnings = listing.Warnings{}
	for _, snapshot := range snapshots {
		maps.Copy(poll.Warnings, snapshot.Warnings)
	}
	for i := range nodes {
		poll.NodesInOrder = append(poll.NodesInOrder, &nodes[i])
	}
	return poll
}

// NodesListed is the time of the oldest list of nodes, which can be much older than the jobs. It is zero for none.
func (s State) NodesListed() time.Time {
	var oldest time.Time
	for _, snapshot := range s.Snapshots {
		if polled := snapshot.NodesPolled; len(snapshot.Nodes) > 0 && (oldest.IsZero() || polled.Before(oldest)) {
			oldest = polled
		}
	}
	return oldest
}
