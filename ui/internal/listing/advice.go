package listing

import "hpcq/parse/model"

// Remedy is an action of hpcq's that may help a group's jobs or nodes.
type Remedy uint8

// The remedies.
const (
	NoRemedy Remedy = iota
	FixJobs
	EditJobs
	ReleaseJobs
	RerunJobs
	DrainNodes
	ResumeNodes // if they are only drained, which scheduler.Outages tells
)

// Advice is what to do about a group.
type Advice struct {
	Text    string
	Remedy  Remedy
	Command string // the hpcq command that tells more
}

var brokenAdvice = map[ProblemKind]Advice{
	ErroredJobs: {Text: "They will not start until someone acts.", Remedy: FixJobs},
	FailedJobs:  {Text: "Open one to see the cause in its log.", Remedy: RerunJobs},
	BrokenNodes: {Text: "They take no new jobs until an admin puts them back.", Remedy: ResumeNodes},
	ProblemKind(model.StuckCompleting): {
		Text: "They keep their room until the node lets go. " +
			"Check its daemon, its epilog, and for a process that hangs on a file system.",
	},
	ProblemKind(model.FailingNode): {
		Text:   "Jobs go well on other nodes, so the fault may be this one's. Check its mounts, its disk and its log.",
		Remedy: DrainNodes,
	},
	ProblemKind(model.AccountingDown): {
		Text: "History and some limits cannot be read, and nodes on which jobs fail are not found. " +
			"Check the daemon and its database.",
	},
}

var waitAdvice = map[model.WaitKind]Advice{
	model.WaitLicence: {Text: "They start as the jobs that hold it end. More nodes would not help.", Command: "limits"},
	model.WaitLimit:   {Text: "More nodes would not help. An admin can raise the limit.", Command: "limits"},
	model.WaitReservation: {
		Text: "They need nodes that are kept for others. An admin can shrink or end that.", Command: "reservations",
	},
	model.WaitMaintenance: {
		Text:   "They would not end before it begins. One that is made short enough could start.",
		Remedy: EditJobs, Command: "reservations",
	},
	model.WaitNodes:      {Text: "They cannot start until the nodes are back, unless they ask for others."},
	model.WaitWaking:     {Text: "They start by themselves once the nodes are up."},
	model.WaitBusy:       {Text: "They start as running jobs end. Smaller or shorter jobs find room sooner."},
	model.WaitTurn:       {Text: "If this lasts, see below what the idle room is kept for."},
	model.WaitCompleting: {Text: "A node starts nothing until ended jobs have left. If this lasts, check its epilog."},
	model.WaitClosed:     {Text: "An admin must open the queue, or the jobs must move to another.", Remedy: EditJobs},
	model.WaitRequest:    {Text: "They cannot start as they are.", Remedy: FixJobs},
	model.WaitDependency: {Text: "They wait for other jobs, and not for the cluster. Open one to see which."},
	model.WaitThrottle:   {Text: "Their owners chose how many tasks run at once."},
	model.WaitLater:      {Text: "They start by themselves when their time has come."},
	model.WaitHold:       {Text: "They wait until the hold is lifted.", Remedy: ReleaseJobs},
	model.WaitError:      {Text: "They will not start until someone acts.", Remedy: FixJobs},
	model.WaitUnknown:    {Text: "Open one for what is known, and whom to ask."},
}

func adviceOnWait(group *model.WaitGroup) Advice {
	if group.Budget {
		const text = "A spent budget does not come back as jobs end. An admin can raise it, or reset its use."
		return Advice{Text: text, Command: "limits"}
	}
	return waitAdvice[group.Kind]
}

var idleAdvice = map[model.IdleKind]Advice{
	model.IdleReserved: {
		Text: "If its owners do not need it all, an admin can shrink or end the reservation.", Command: "reservations",
	},
	model.IdleMaintenance: {
		Text: "Only jobs that end before the maintenance begins can use it.", Command: "reservations",
	},
	model.IdleHeld:       {Text: "Only jobs that end before that one is due can use it meanwhile."},
	model.IdleTooFew:     {Text: "Smaller jobs could use it."},
	model.IdleStranded:   {Text: "See whether the jobs on these nodes use what they asked for."},
	model.IdleExclusive:  {Text: "See whether the jobs on these nodes need them whole."},
	model.IdleCompleting: {Text: "That usually takes moments. If it lasts, check the epilog on these nodes."},
	model.IdleAtLimit: {
		Text: "A higher limit, a higher cap on an array, or more licences would put it to use.", Command: "limits",
	},
	model.IdleOff:      {Text: "Nothing is wrong. The scheduler starts these nodes when jobs need them."},
	model.IdleClosed:   {Text: "An admin can open a queue on these nodes.", Command: "queues"},
	model.IdleUnwanted: {Text: "Nothing is wrong. It is there for whoever may use these nodes."},
	model.IdleUnknown:  {Text: "A job may be about to start. If this lasts, look at the scheduler's log."},
}
