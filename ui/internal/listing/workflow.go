package listing

import (
	"fmt"
	"slices"
	"sync/atomic"

	"hpcq/parse/model"
)

// Fewer like-named jobs than this are a handful, and stay rows.
const minWorkflowJobs = 8

// Workflow is what a fold of like-named jobs holds. Its row's Job is no job of the scheduler's:
// it has a count for an id, and only those facts that hold for all the members.
type Workflow struct {
	Counts model.Counts
	// Lead is the first member in the state that the row shows, and Waiting the first that has not started, if any.
	Lead, Waiting *model.Job
	// Apart counts the like-named jobs that need attention, and so have rows of their own. The pending ones are stuck.
	Apart model.Counts

	warnings *model.WarningGroups // nil if no member has one
}

// Workflow is nil unless the row is a fold of like-named jobs.
func (r Row) Workflow() *Workflow {
	if r.Fold == nil {
		return nil
	}
	return r.Fold.workflow
}

// Members is a row for each of the jobs in a fold, as if it were open.
func (r Row) Members() []Row {
	members := make([]Row, len(r.Fold.Parts))
	for i, job := range r.Fold.Parts {
		members[i] = Row{Job: job, Under: r.Fold}
	}
	return members
}

// ApartText reads "1 stuck, 3 failed".
func (w *Workflow) ApartText() string {
	stuck := w.Apart[model.Pending]
	others := w.Apart
	others[model.Pending] = 0
	if stuck == 0 {
		return others.String()
	}
	return joinKnown(fmt.Sprint(stuck, " ", model.Stuck), ", ", others.String())
}

// family is the jobs of one poll, cluster and user that have like names.
type family struct {
	key    RowKey
	shared model.Job // what holds for all that may be folded. Its Why is that of those that wait
	// last is kept for the next layout, since a key seldom changes most of the folds, and there may be thousands.
	last atomic.Pointer[summary]
}

// kinship is an entry's place in a family. It repeats the state, so that a layout need not reach each job.
type kinship struct {
	family int32 // an index of kindred.families, or noFamily
	state  model.State
	apart  bool // it is never folded
}

const noFamily = -1

// kindred sorts the entries of an index into families.
type kindred struct {
	families []family
	of       []kinship // by entry
}

func needsOwnRow(job *model.Job) bool {
	tone := toneOf(job)
	return tone == model.Errored || tone == model.Failed
}

// findKindred leaves arrays out, since each is a fold already.
func findKindred(entries []Row) *kindred {
	k := &kindred{of: make([]kinship, len(entries))}
	groups := map[string]int32{}
	var sizes []int32
	var likeness []byte
	for i, entry := range entries {
		job := entry.Job
		k.of[i] = kinship{family: noFamily, state: job.State, apart: needsOwnRow(job)}
		if job.Shape != model.Single || job.Name == "" {
			continue
		}
		likeness = appendLikeness(likeness[:0], job)
		group, isKnown := groups[string(likeness)]
		if !isKnown {
			group = int32(len(sizes))
			groups[string(likeness)] = group
			sizes = append(sizes, 0)
		}
		k.of[i].family = group
		if !k.of[i].apart {
			sizes[group]++
		}
	}
	k.keepLarge(entries, sizes)
	return k
}

// keepLarge makes a family of each group that is large enough to fold, and numbers them afresh.
func (k *kindred) keepLarge(entries []Row, sizes []int32) {
	familyOf := make([]int32, len(sizes))
	var members [][]*model.Job
	for group, size := range sizes {
		familyOf[group] = noFamily
		if size >= minWorkflowJobs {
			familyOf[group] = int32(len(members))
			members = append(members, make([]*model.Job, 0, size))
		}
	}
	for i := range k.of {
		kin := &k.of[i]
		if kin.family != noFamily {
			kin.family = familyOf[kin.family]
		}
		if kin.family != noFamily && !kin.apart {
			members[kin.family] = append(members[kin.family], entries[i].Job)
		}
	}
	k.families = make([]family, len(members))
	for i, jobs := range members {
		k.families[i].key = RowKey{likeness: string(appendLikeness(nil, jobs[0]))}
		k.families[i].shared = sharedFacts(jobs)
	}
}

// sharedFacts is a job with only those facts on which all the jobs agree.
func sharedFacts(jobs []*model.Job) model.Job {
	first := jobs[0]
	shared := model.Job{
		Cluster: first.Cluster, Scheduler: first.Scheduler, User: first.User, Name: sharedName(jobs),
		Account: first.Account, Queue: first.Queue, QOS: first.QOS,
		CPUs: first.CPUs, GPUs: first.GPUs, Nodes: first.Nodes, Memory: first.Memory,
	}
	if at := slices.IndexFunc(jobs, func(job *model.Job) bool { return job.State.Waiting() }); at >= 0 {
		shared.Why = jobs[at].Why
	}
	for _, job := range jobs {
		keepIfSame(&shared.Account, job.Account)
		keepIfSame(&shared.Queue, job.Queue)
		keepIfSame(&shared.QOS, job.QOS)
		keepIfSame(&shared.CPUs, job.CPUs)
		keepIfSame(&shared.GPUs, job.GPUs)
		keepIfSame(&shared.Nodes, job.Nodes)
		keepIfSame(&shared.Memory, job.Memory)
		if job.State.Waiting() {
			keepIfSame(&shared.Why, job.Why)
		}
	}
	return shared
}

func keepIfSame[T comparable](shared *T, other T) {
	if *shared != other {
		var unknown T
		*shared = unknown
	}
}
