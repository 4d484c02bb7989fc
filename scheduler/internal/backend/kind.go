package backend

import (
	"regexp"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/script"
	"hpcq/scheduler/internal/share"
)

// Kind is all that this layer knows of a scheduler before it has a cluster that runs it.
type Kind struct {
	Scheduler model.Scheduler
	Signs     Signs
	Flags     Flags
	// Glosses says what a raw state means, where a newcomer would take it for something else.
	Glosses map[string]string
	// SplitID reads an id, as a user would type it, into the job.
	SplitID func(id string, job *model.Job) bool
	// Open makes the backend of one cluster. It runs no command.
	Open    func(Host) Backend
	Scripts Scripts
	Logs    Logs
	// Questions are for the sender of a message that does not tell enough.
	Questions Questions
	// Keeping says which commands' output a user's processes may share as it came.
	Keeping share.Keeping
	// ReachesOthers says that one host's commands can be aimed at other clusters, by Host.Cluster.
	ReachesOthers bool
	// ShowsAllOrOwn says that a user who is shown one job of another user is shown them all.
	ShowsAllOrOwn bool
	// SameServer reports whether a typed id names the server in a job's own. It is nil where ids name none.
	SameServer func(typed, own string) bool
	// TakesMovedJobs says that a queue can hold jobs of other servers, some of which only Query.Moved finds.
	TakesMovedJobs bool
	// IsLost reports whether a node is down in a way that may have killed its jobs. It is nil if every way may.
	IsLost func(node *model.Node) bool
	// ExtendsRunning says that an admin can give a running job more time.
	ExtendsRunning bool
	// IsFederated reports whether other clusters may list the job too, under the same id. It is nil if none ever does.
	IsFederated func(job *model.Job) bool
	// FateOfDependent says what the scheduler does with a job that waits, in the given way, for one that is cancelled.
	// It is nil where the kind of dependency alone decides.
	FateOfDependent func(kind string, leader *model.Job) Fate
}

// Logs is what it takes to advise on a job's log.
type Logs struct {
	// Sign is text by which a log shows that this scheduler ran the job.
	Sign *regexp.Regexp
	// What a next step may name: how to ask for MPI ranks, to keep off a node, and to start
	// in the folder of submission. Each is empty if there is no such thing, or no need.
	Tasks, AvoidNode, StartHere string
}

// Scripts is how the scheduler's submit command reads a job script.
type Scripts struct {
	Read func(script.Submission) script.Job
	// Variables are those of the environment that it reads too.
	Variables []string
	// Defaults is shell text that names the files in which it finds more options.
	Defaults string
}

// Fate is what becomes of a dependent that is left alone when the job that it waits for is cancelled.
type Fate uint8

// The fates of a dependent.
const (
	Unsure    Fate = iota // it waits through another dependent, or in a way that schedulers treat differently
	Stranded              // it can never start
	Freed                 // it stops waiting
	Deleted               // the scheduler deletes it, with all that waits for it
	Forgotten             // it should stop waiting, but the scheduler may never tell it
)

// Host is where a backend runs its commands.
type Host struct {
	Runner  Runner
	Now     func() time.Time // the cluster's clock
	User    string           // who hpcq is there
	Cluster string           // empty for the host's own
	Answer  string           // what the scheduler answered to Signs.Question; empty if it was not asked
	Contact string           // the site's support address, if it gives one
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
	// OtherMemory is a format that takes the name of another limit on memory, and a size.
	OtherMemory string
	// Shell names the script's interpreter, where the scheduler may go by that and not by the #! line.
	Shell string
	// OneCPU is what a job of one CPU is submitted with.
	OneCPU string
	// Flags that take a path.
	WorkDir, Output string
	// Probe is the command that says most of why a job waits, as a format that takes the job's number.
	Probe string

	MemoryIsPerCPU bool // Memory is asked for each CPU, and not for each node
	MemoryIsPerJob bool // Memory is asked for the whole job
	OneSpanAtATime bool // Array takes one span, and no list
	NoSingleIndex  bool // its span must end above its start
}

// NamesOtherServer reports whether an id that the scheduler gave, as in a dependency, is not of the job's server.
// Servers give out the same numbers.
func (k Kind) NamesOtherServer(id string, job *model.Job) bool {
	bothHaveOne := k.SameServer != nil && strings.Contains(id, ".") && strings.Contains(job.ID, ".")
	return bothHaveOne && !k.SameServer(id, job.ID)
}
