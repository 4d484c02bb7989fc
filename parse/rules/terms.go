package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hpcq/parse/model"
)

// Book is a site's rules and nodes at one moment. It does no I/O, and may be used concurrently.
type Book interface {
	// Queues names those that a user could submit to.
	Queues() []string
	// Terms gives, for each queue that the job could run in, all that binds it there.
	// A queue that does not exist gets terms with a refusal.
	Terms(Ask) []Terms
}

// Terms is what one queue makes of one request. Only the rules that are in force, and that win, are in it.
type Terms struct {
	Queue string
	// Ask is the request as the queue would take it: with its defaults, and rounded as it rounds.
	Ask Ask

	Refusals []Refusal
	Bounds   []Bound
	Hosts    []*Host
	// Reservations are those of others. The hosts of the job's own are all that Hosts then has.
	Reservations []Reservation
	// Opens is the job's own reservation, or another window, if that has yet to begin.
	Opens *Reservation
	// Unseen is what could keep the job from starting, and is not known.
	Unseen []Unseen
	// HostsUnseen says that Hosts is not known, which Unseen explains.
	HostsUnseen bool
	// MoreHosts, if it is set, is hosts that the queue has beside Hosts, and that are not known.
	MoreHosts *Unseen
	// Where names what the Hosts belong to, if that is less than the queue: "reservation course".
	Where string
	// InOrder says that the scheduler gives each piece in turn the first host with room, and tries no other way.
	InOrder bool
	// Within is the job's own reservation, where Hosts are its shares and their Used may lack what its jobs hold.
	Within *Reservation
}

// Gate is a kind of rule that lets a job in or keeps it out, whatever its size.
type Gate uint8

// The kinds of gate.
const (
	OtherGate       Gate = iota
	QueueClosed          // until an admin opens it
	QueueMissing         // there is no such queue
	UserGate             // the user, or their groups
	AccountGate          // the job's account or project
	QOSGate              // the job's QOS
	ReservationGate      // the job's reservation is gone, too short, or not theirs
	RequestGate          // the request has, or lacks, something that the queue insists on
)

// Refusal is a gate that is shut to the job.
type Refusal struct {
	Gate  Gate
	Owner string // who keeps it: "queue bigmem"
	Words string // the rule and the job's side of it: "queue bigmem takes only account physics, and this is bio"
	// Remedy, if there is one, is how to change the request, as a clause: "add -l highmem".
	Remedy string
	// AtSubmission says of a closed queue that it does not even take the job.
	AtSubmission bool
	// AtLaunch says that the scheduler meets it only as it starts the job, and keeps nodes for the job regardless.
	AtLaunch bool
}

// Renewal is how the use of a limit goes down.
type Renewal uint8

// The ways in which use goes down.
const (
	AsJobsEnd Renewal = iota
	WithTime          // a budget whose use fades, or is reset on a schedule
	ByAnAdmin         // a budget that stays spent
)

// Bound is a limit that binds the job. One that is per node caps what the job may take of each host.
type Bound struct {
	model.Limit
	Asked   int64 // by this job, in the limit's unit; Endless for a time without limit
	Renewal Renewal
	Stock   bool  // it is how many there are, as of a licence, and not a rule
	Counts  Scope // whose running jobs count against it
	// MayOverdraw marks a budget that lets any job start while some of it is left.
	MayOverdraw bool
	// Pooled marks a cap for each node that is for all the queue's jobs together. Until one of those has run,
	// what other queues use of the node counts against it too.
	Pooled bool
	// Held, if it is set, is how much each running job has of it, by id, where Counts cannot tell.
	Held map[string]int64
	// Doubt, if it is set, is why the limit may not bind after all.
	Doubt *Unseen
	// Pace says how a spent budget comes back, as a clause, if that is known: "its use halves every 7d".
	Pace string
	// SetAside is what reservations of others keep of a Stock, now or later. It counts beside what is Used.
	SetAside []SetAside
}

// SetAside is a reservation's part of a stock.
type SetAside struct {
	Reservation
	Amount int64
}

// String reads "1 reserved for carol (course)".
func (s SetAside) String() string {
	reserved := strconv.FormatInt(s.Amount, 10) + " reserved"
	switch {
	case s.Hidden:
		return reserved
	case s.For == "":
		return reserved + " (" + s.Name + ")"
	}
	return reserved + " for " + s.For + " (" + s.Name + ")"
}

// Endless is more than any limit allows.
const Endless int64 = 1 << 62

// Scope picks jobs. An empty list takes in all.
type Scope struct{ Users, Accounts, QOS, Queues []string }

// Has reports whether the job is in the scope.
func (s Scope) Has(job *model.Job) bool {
	within := func(list []string, name string) bool { return len(list) == 0 || slices.Contains(list, name) }
	return within(s.Users, job.User) && within(s.Accounts, job.Account) &&
		within(s.QOS, job.QOS) && within(s.Queues, job.Queue)
}

// Service is whether a host takes jobs.
type Service uint8

// The kinds of service.
const (
	InService    Service = iota
	Returning            // powered down, or rebooting: it comes back by itself
	OutOfService         // until an admin acts
)

// Host is a node as one queue may use it. It may be shared between terms, so change a copy.
type Host struct {
	Name       string
	Size, Used Amounts
	Labels     []string
	Service    Service
	Outage     string // why it is not in service: "down: power supply"
	Occupied   bool   // some job runs on it
	Taken      bool   // a job has it to itself
	Completing bool   // it starts no job until those that have ended on it have left
	// Lost is the part of Size that is out of service on a host that is not. Used leaves it out.
	Lost  Amounts
	Fault string // the scheduler's words, if it has put the node in error by itself and the admins may not know
}

// Reservation keeps hosts for someone for a time.
type Reservation struct {
	Name        string
	Start, End  model.Time    // End is zero for one that never ends
	Every       time.Duration // for one that comes round again
	Hosts       []string
	Maintenance bool
	For         string // who may use it, in words
	Hidden      bool   // all that is known is that it has the Hosts now
	// Takes is its share of each host, by name, where it leaves the rest to others.
	Takes map[string]Amounts
	// Title is what its owner calls it, where Name is the scheduler's id. Two may have the same.
	Title string
}

// Called reads "course", or "course (R10, for carol)". Maintenance is for nobody in particular.
func (r Reservation) Called() string {
	var notes []string
	if r.Title != "" {
		notes = append(notes, r.Name)
	}
	if r.For != "" && !r.Maintenance {
		notes = append(notes, "for "+r.For)
	}
	if len(notes) == 0 {
		return r.Name
	}
	return r.BareName() + " (" + strings.Join(notes, ", ") + ")"
}

// BareName is the name by which it is listed.
func (r Reservation) BareName() string { return cmp.Or(r.Title, r.Name) }

// IDBesideTitle is empty unless it takes an id to tell it from others of its BareName.
func (r Reservation) IDBesideTitle() string {
	if r.Title == "" {
		return ""
	}
	return r.Name
}

// Unseen is something that a verdict would need.
type Unseen struct {
	What string // "the limits of account bio (slurmdbd is down)"
	Ask  string // whom or what to ask, as a clause: "run sacctmgr show qos"; empty for the admins
	// Untested says that an Opinion does not take it into account.
	Untested bool
	// Limits is set if it is the limits of an account, which the site keeps private.
	Limits *PrivateLimits
}

// PrivateLimits is those of an account and its parents, of which only the scheduler's reasons tell.
type PrivateLimits struct {
	Account string
	// LimitedBy reads "CPUs" from a job's reason. It is empty unless the reason is one of these limits.
	LimitedBy func(reason string) string
}

// Secretive is a Book that can tell whether its site shows some users only their own reservations.
type Secretive interface{ HidesReservations() bool }

// Opinion is the scheduler's own answer to whether a job could run on an empty cluster.
type Opinion struct {
	Runnable bool
	Words    []string // why it could not or, if it is Runnable, why it could not now
	Now      bool     // it could also run on the cluster as that is
}
