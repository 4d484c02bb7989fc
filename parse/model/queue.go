package model

// QueueState says whether a queue starts jobs.
type QueueState uint8

// The states of a queue.
const (
	QueueUp QueueState = iota
	QueueDisabled
	QueueError
)

func (s QueueState) String() string { return [...]string{"up", "disabled", "error"}[s] }

// Queue is a Slurm partition, a Grid Engine cluster queue or a PBS queue.
type Queue struct {
	Cluster, Name string
	State         QueueState
	RawState      string
	QOS           string // whose limits apply to every job in the queue
	Routes        bool   // it only passes jobs on to other queues
	Limits        []Limit
	Default       bool // a job that names no queue is known to go to it
	// Allotment is set for a reservation's queue, which has that and none of the rest of the nodes.
	Allotment *Allotment
}

// Allotment is the size of a reservation, and how much of it its jobs have.
type Allotment struct{ Size, Used Resources }
