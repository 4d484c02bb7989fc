package model

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"time"

	"hpcq/internal/pick"
)

// WaitKind is the kind of obstacle that waiting jobs share. Its values are a promise, since they are written in JSON.
type WaitKind string

// The kinds of wait.
const (
	WaitLicence     WaitKind = "licence"     // or anything else of which the cluster has a stock
	WaitLimit       WaitKind = "limit"       // on what may run at once, or a budget
	WaitReservation WaitKind = "reservation" // of others
	WaitMaintenance WaitKind = "maintenance"
	WaitNodes       WaitKind = "nodes"      // that are out of service
	WaitWaking      WaitKind = "waking"     // nodes that have to be started first
	WaitBusy        WaitKind = "busy"       // running jobs have the room
	WaitTurn        WaitKind = "turn"       // there is room, and the scheduler has not given it to them
	WaitCompleting  WaitKind = "completing" // nodes that ended jobs have yet to leave
	WaitClosed      WaitKind = "closed"     // the queue starts no jobs
	WaitRequest     WaitKind = "request"
	WaitDependency  WaitKind = "dependency"
	WaitThrottle    WaitKind = "throttle"
	WaitLater       WaitKind = "later"
	WaitHold        WaitKind = "held"
	WaitError       WaitKind = "errored"
	WaitUnknown     WaitKind = "unknown"
)

// WaitGroup is the waiting jobs of one cluster that have the same obstacle.
type WaitGroup struct {
	Cluster string
	ID      string // see GroupID
	Kind    WaitKind
	// Name is the bare name of the licence, account, QOS, reservation or queue, if the obstacle has one.
	Name string
	// Outlook is the gloomiest of its jobs'.
	Outlook Outlook
	// Summary reads "120 tasks of 4 users wait for licence matlab, 2 of 2 in use by alice".
	Summary string
	Jobs    []*Job
	Tasks   int
	Users   []string           // sorted
	Oldest  Time               // when the first of its jobs was submitted
	Waited  Opt[time.Duration] // since then; unknown for saved output
	Nodes   []string           // that are out of service, waking, completing or reserved
	Budget  bool               // the limit stays spent when jobs end
	// Refusals says, by id, which rule each errored job breaks, where the judge knows.
	Refusals map[string]string
}

// IdleKind is why nobody gets some idle room. Its values are a promise, since they are written in JSON.
type IdleKind string

// The reasons for idle room.
const (
	IdleReserved    IdleKind = "reserved"    // for others, now or from soon
	IdleMaintenance IdleKind = "maintenance" // under way, or too near for the waiting jobs to end before it
	IdleHeld        IdleKind = "held"        // for a large job
	IdleTooFew      IdleKind = "too_few"     // the waiting jobs need more at once
	IdleStranded    IdleKind = "stranded"    // something else that a job needs on the node is in use
	IdleExclusive   IdleKind = "exclusive"   // a job has the node to itself
	IdleCompleting  IdleKind = "completing"  // an ended job has yet to leave the node
	IdleAtLimit     IdleKind = "limit"       // the waiting jobs are all at one
	IdleClosed      IdleKind = "closed"      // no queue of the node starts jobs
	IdleOff         IdleKind = "off"         // power saving has the node off, or on its way; no total counts it
	IdleUnwanted    IdleKind = "no_demand"
	IdleUnknown     IdleKind = "unknown"
)

// IdleGroup is the idle room of one cluster that nobody gets for the same reason.
type IdleGroup struct {
	Cluster string
	ID      string // see GroupID
	Kind    IdleKind
	// Name is the bare name of the reservation, or the id of the job, that the room is kept for,
	// the resource for want of which it is stranded, the queue for whose jobs it is too little, or the state of power.
	Name    string
	Summary string
	Nodes   []string
	Free    Resources // its CPUs and GPUs
}

// longestIDPart is in letters.
const longestIDPart = 48

var (
	needsQuotes = regexp.MustCompile(`[^\pL\pN_.:/@+ -]+`)
	hyphenate   = strings.NewReplacer(": ", "-", ":", "-", " ", "-")
)

// GroupID names a group in a word that needs no quotes, and that stays the same while its cause does:
// "licence:matlab". If some of the identity has to be left out, a checksum of it all keeps the groups apart.
func GroupID(kind string, identity ...string) string {
	id, isWhole := kind, true
	for _, part := range identity {
		plain := plainWords(part)
		isWhole = isWhole && plain == part
		if plain != "" {
			id += ":" + hyphenate.Replace(plain)
		}
	}
	if isWhole {
		return id
	}
	return fmt.Sprintf("%s:%06x", id, crc32.ChecksumIEEE([]byte(strings.Join(identity, "\x00")))>>8)
}

// plainWords is as many of the first words as fit in a part of an id, less the signs that would need quotes.
func plainWords(text string) string {
	letters := []rune(strings.Join(strings.Fields(needsQuotes.ReplaceAllString(text, " ")), " "))
	if len(letters) <= longestIDPart {
		return string(letters)
	}
	start := string(letters[:longestIDPart])
	if lastGap := strings.LastIndex(start, " "); lastGap > 0 {
		return start[:lastGap]
	}
	return start
}

// CompareWaits puts first the group that costs more: the one with more tasks, and then the one that has waited longer.
// What waits as its owners meant it to is not held up by the cluster, and comes last.
func CompareWaits(a, b *WaitGroup) int {
	byChoice := func(group *WaitGroup) int { return pick.If(group.waitsByChoice(), 1, 0) }
	return cmp.Or(byChoice(a)-byChoice(b), cmp.Compare(b.Tasks, a.Tasks), cmp.Compare(a.Oldest, b.Oldest))
}

func (g *WaitGroup) waitsByChoice() bool {
	isDeferred := g.Kind == WaitThrottle || g.Kind == WaitLater || g.Kind == WaitDependency
	return g.Kind == WaitHold || isDeferred && g.Outlook != Stuck
}

// cpusPerGPU is roughly what a GPU costs, in CPUs.
const cpusPerGPU = 16

// CompareIdle puts first the group that wastes more. Room that nothing waits for costs nobody a wait, and comes last
// but for that which is off.
func CompareIdle(a, b *IdleGroup) int {
	cost := func(group *IdleGroup) int { return group.Free.CPUs + cpusPerGPU*group.Free.GPUs }
	isUnwanted := func(group *IdleGroup) int { return pick.If(group.Kind == IdleUnwanted, 1, 0) }
	isOff := func(group *IdleGroup) int { return pick.If(group.Kind == IdleOff, 1, 0) }
	return cmp.Or(isOff(a)-isOff(b), isUnwanted(a)-isUnwanted(b), cost(b)-cost(a))
}
