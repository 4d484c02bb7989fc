package model

// Prompt is a question that a login needs answered.
type Prompt struct {
	Host   string
	Notice string // what the server, or the host key check, has to say first
	Text   string
	Secret bool // the answer must not be shown
	// NoAnswer marks a text that only tells the user to do something, such as to touch a key.
	NoAnswer bool
}

// Result is what came of an action on one job.
type Result uint8

// The results of an action.
const (
	Unconfirmed Result = iota // it may or may not have happened
	Done
	Refused
	NoEffect // the scheduler did not object, and did not do it
	NotSent  // the action was stopped, or the scheduler stopped answering, before its turn
)

func (r Result) String() string {
	return [...]string{"outcome unknown", "done", "refused", "no effect", "not sent"}[r]
}

// Outcome is the verified result of an action on one job.
type Outcome struct {
	Job    *Job
	Change Change
	Result Result
	Words  string // why it was not done, or what else came of it
	NewID  string // of the job that the action made, if it made one
}

// Verdict says when a request could start in a queue.
type Verdict string

// The verdicts of a Fit.
const (
	FitsNow   Verdict = "now"
	FitsLater Verdict = "later"
	FitsNever Verdict = "never"
)

// Fit is one queue's answer to a request.
type Fit struct {
	Cluster, Queue string
	Verdict        Verdict
	Why            string
	Start          Time // the scheduler's estimate, if it gave one
	// Outlook tells a "later" that is sure from one that waits for someone to act, or is not known.
	Outlook Outlook
}

// PathStatus is what a compute node made of a folder.
type PathStatus string

// The statuses of a PathCheck.
const (
	PathOK          PathStatus = "ok"
	PathMissing     PathStatus = "missing"
	PathHung        PathStatus = "hung"
	PathUnreachable PathStatus = "unreachable"
	PathSkipped     PathStatus = "skipped"
)

// PathCheck is one folder as one node sees it.
type PathCheck struct {
	Cluster, Node, Path string
	Status              PathStatus
	Words               string
}
