package backend

import "hpcq/parse/model"

// Questions are the commands whose output to ask of someone who has sent too little of it.
// Each is a format that takes the job's number, or holds no verb.
type Questions struct {
	// Record prints all that is known of a job in the queue, and Ending of one that has left it.
	Record, Ending string
	// Fate is for a job of which it is not even known whether it has ended.
	Fate string
	// These tell what keeps a job waiting, once its Record is known.
	// Queues is empty where Nodes tells of them too.
	Nodes, Queues, Limits string
	// Trial has the scheduler say why no queue takes the job. It is empty where there is no such command.
	Trial string
}

// Pasted is what a message tells of a job, beside its row and its detail.
type Pasted struct {
	// Remarks has sentences on how the message's blocks were put together.
	Remarks []string
	// HasRecord says that the job's whole record is there, and HasDetail that at least a part of one is.
	HasRecord, HasDetail bool
	// Nodes may be only some of the cluster's. AreJudged says that the site's rules have them too.
	Nodes     []model.Node
	AreJudged bool
	// Queues has those of the job's that a table of nodes tells of.
	Queues []model.ListedQueue
	// HasRules says that some of the site's rules are there. The judge names those that it misses.
	HasRules bool
	// HasOutputOf reports whether asking for a command would bring nothing new.
	HasOutputOf func(command string) bool
}

// MessageReader is a backend that answers from a message, in which anything may be missing.
type MessageReader interface {
	// Pasted is nil where the text is clean output.
	Pasted(job *model.Job) *Pasted
}
