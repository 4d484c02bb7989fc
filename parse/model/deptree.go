package model

// DependencyTree is what a job waits for and what waits for it, directly or not.
type DependencyTree struct {
	Job              *Job
	Awaited, Waiting Branches
}

// Branches is the jobs that are one step further from the tree's own.
type Branches struct {
	Links []Link
	// LeftOut counts by state the jobs that there was no room for, with all those beyond them. An array counts once.
	LeftOut Counts
}

// Link is one job in a DependencyTree, and how it is tied to the one that it branches from.
type Link struct {
	Job    *Job   // or the tasks that are tied; its state is unknown if it could not be found
	Needs  string // when the wait ends, as in "on success"
	AnyOne bool   // the job that waits needs only one of its dependencies
	Dead   bool   // the scheduler says that it can never be met
	// Repeated says that the job has its branches elsewhere in the tree, and Circular that this is on the way here.
	Repeated, Circular bool
	Branches
}
