package backend

import (
	"regexp"
	"time"

	"hpcq/parse/model"
)

// Kind is all that this layer knows of a scheduler before it has a cluster that runs it.
type Kind struct {
	Scheduler model.Scheduler
	Signs     Signs
	Flags     Flags
	// SplitID reads an id, as a user would type it, into the job.
	SplitID func(id string, job *model.Job) bool
	// Open makes the backend of one cluster. It runs no command.
	Open func(Host) Backend
	// ReachesOthers says that one host's commands can be aimed at other clusters, by Host.Cluster.
	ReachesOthers bool
}

// Host is where a backend runs its commands.
type Host struct {
	Runner  Runner
	Now     func() time.Time // the cluster's clock
	Cluster string           // empty for the host's own
}

// Signs is how a scheduler is recognised on a host.
type Signs struct {
	// Program lists its jobs. Several schedulers may have one of that name.
	Program string
	// Question is the flag that makes a shared Program say whose it is, and Answer matches what it then prints.
	// Both are unset where the Program is proof enough.
	Question string
	Answer   *regexp.Regexp
	// Companions are programs that make this scheduler the likely owner of a shared Program.
	Companions []string
}

// Flags is how a user asks the scheduler for things when submitting a job.
type Flags struct {
	// Formats with one verb, for a clock time, a number, a size such as 4G, and a list of tasks.
	Time, GPUs, Memory, Array string
	// Flags that take a path.
	WorkDir, Output string

	MemoryIsPerCPU bool // Memory is asked for each CPU, and not for each node
	OneSpanAtATime bool // Array takes one span, and no list
}
