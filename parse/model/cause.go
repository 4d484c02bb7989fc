package model

// Cause is the kind of reason for a job's state. Parsers choose it, so that diagnosis needs no scheduler's codes.
type Cause uint8

// Causes of waiting, then of ending.
const (
	NoCause        Cause = iota
	OthersAhead          // jobs of higher priority go first
	NoRoom               // the resources are in use
	NodesDown            // the nodes it needs are down or reserved
	QueueStopped         // its queue starts no jobs
	UsageLimit           // a limit on a user, account or group, which clears as jobs end
	RequestLimit         // the request breaks a limit on one job, which never clears
	NeverFits            // no node has what it asks for
	NotAllowed           // its account, QOS or reservation is not valid
	Throttled            // its array runs only so many tasks at a time
	StartsLater          // it has a begin time
	WaitsForJob          // it has a dependency
	DeadDependency       // it has a dependency that cannot be met
	UserHold
	AdminHold
	BadWorkDir
	BadOutput
	LaunchFailed
	ErrorState // the scheduler flagged it, for a reason given in its own words
	Leaving    // it has been ended, and is being cleaned up
	BadExit
	Signalled
	OutOfTime
	OutOfMemory
	NodeFailed
	Preempted
	Vanished         // it left the queue without a trace
	Mixed            // its tasks differ in state or cause, and it does not say which is which
	UnknownReason    // it waits for a reason that hpcq does not know
	BadInput         // a file that it needs could not be copied in
	Rejected         // the scheduler turned it down when it was submitted
	ReservationEnded // its reservation ended before it did
	OverLimit        // it was stopped at a limit that is not known to be its time or its memory
	BadShell         // the shell that was to run its script is not on the node
	OutOfSoftTime    // it was stopped by the warning that comes before its time limit
)

// LimitKind tells apart the usage limits that clear in different ways.
type LimitKind uint8

// The kinds of usage limit.
const (
	OtherLimit  LimitKind = iota
	BudgetLimit           // an allowance that is spent, and does not come back as jobs end
)

// TooLongForQueue is the Why of a job whose RequestLimit is its queue's limit on time.
const TooLongForQueue = "asks for more time than its queue allows"
