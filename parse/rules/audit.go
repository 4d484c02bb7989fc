package rules

import (
	"slices"
	"strings"

	"hpcq/parse/model"
)

// Auditable is a Book that can list its limits apart from any request.
type Auditable interface {
	// Audit lists those that bind a user, or with no user all that are set. It leaves out the size of job that a
	// queue takes, which is among the queue's own Limits.
	Audit(user string) Audit
}

// Audit is a site's limits.
type Audit struct {
	Lines  []AuditLine
	Unseen []Unseen
	// Remarks says, in sentences, what else keeps the Lines from being taken at their word.
	Remarks []string
}

// AuditLine is one limit.
type AuditLine struct {
	model.Allowance
	// Tally is set where the scheduler does not tell the use, and a listing of jobs does.
	Tally *Tally
	// WinsIn is the queues in which some job of the user's would meet it, where the rules were ranked for each.
	WinsIn []string
	// StopsJobs marks a budget whose running jobs are ended when it is spent.
	StopsJobs bool
}

// MayBindIn reports whether nothing says that the limit is only for other queues.
func (l AuditLine) MayBindIn(queue string) bool {
	takesIn := func(queues []string) bool { return len(queues) == 0 || slices.Contains(queues, queue) }
	return takesIn(l.Queues) && takesIn(l.WinsIn)
}

// Tally says which of a limit's Jobs use it.
type Tally struct {
	Started, Waiting bool
	ArrayIsOne       bool
	// NotOf is the users whom a limit for each user leaves to one of their own.
	NotOf []string
}

// Audit implements Auditable.
func (p Plain) Audit(user string) Audit {
	var audit Audit
	for _, limit := range p.Limits {
		if user == "" || limit.User == "" || limit.User == user {
			audit.Lines = append(audit.Lines, plainLine(limit, user))
		}
	}
	return audit
}

func plainLine(limit model.Limit, user string) AuditLine {
	if limit.Per == model.PerUser && limit.User == "" {
		limit.User = user
	}
	line := LineOf(limit)
	if !limit.Used.Known() && !limit.OnRequest() {
		line.Tally = &Tally{Started: true, Waiting: limit.Resource == model.QueuedJobs}
	}
	return line
}

// LineOf is an enforced limit of the QOS, the account, the licence or the queue that it names, or else of the cluster.
func LineOf(limit model.Limit) AuditLine {
	line := AuditLine{Allowance: model.Allowance{
		Resource: limit.Resource, Per: limit.Per, Minimum: limit.Minimum,
		Limit: model.Some(limit.Value), Used: limit.Used, Enforced: model.Yes,
		User: limit.User, Account: limit.Account, Queues: listOf(limit.Queue),
		Jobs: model.JobScope{
			Users: listOf(limit.User), Accounts: listOf(limit.Account),
			QOS: listOf(limit.QOS), Queues: listOf(limit.Queue),
		},
	}}
	switch licence, isLicence := strings.CutSuffix(string(limit.Resource), " licence"); {
	case limit.QOS != "":
		line.Setter, line.Name = model.SetByQOS, limit.QOS
	case limit.Account != "":
		line.Setter, line.Name = model.SetByAccount, limit.Account
	case limit.Queue != "":
		line.Setter, line.Name = model.SetByQueue, limit.Queue
	case isLicence:
		line.Setter, line.Name = model.SetByLicence, licence
	default:
		line.Setter, line.Name = model.SetByCluster, limit.Owner
	}
	return line
}

func listOf(name string) []string {
	if name == "" {
		return nil
	}
	return []string{name}
}
