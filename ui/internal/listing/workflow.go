package listing

import (
	"fmt"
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
// It goes in the order of memory, which is several times faster than a family at a time.
func (k *kindred) keepLarge(entries []Row, sizes []int32) {
	familyOf := make([]int32, len(sizes))
	count := int32(0)
	for group, size := range sizes {
		familyOf[group] = noFamily
		if size >= minWorkflowJobs {
			familyOf[group] = count
			count++
		}
	}
	k.families = make([]family, count)
	founders := make([]founder, count)
	for i := range k.of {
		kin := &k.of[i]
		if kin.family != noFamily {
			kin.family = familyOf[kin.family]
		}
		if kin.family != noFamily && !kin.apart {
			founders[kin.family].add(&k.families[kin.family], entries[i].Job)
		}
	}
	for i := range founders {
		k.families[i].shared.Name = founders[i].name.String()
	}
}

// founder leaves a family with only those facts on which all its jobs agree.
type founder struct {
	name              sharedName
	hasJob, hasWaiter bool
}

func (f *founder) add(to *family, job *model.Job) {
	shared := &to.shared
	if !f.hasJob {
		f.hasJob = true
		f.name = newSharedName(job)
		to.key = RowKey{likeness: string(appendLikeness(nil, job))}
		*shared = model.Job{
			Cluster: job.Cluster, Scheduler: job.Scheduler, User: job.User,
			Account: job.Account, Queue: job.Queue, QOS: job.QOS,
			CPUs: job.CPUs, GPUs: job.GPUs, Nodes: job.Nodes, Memory: job.Memory,
		}
	}
	f.name.add(job.Name)
	keepIfSame(&shared.Account, job.Account)
	keepIfSame(&shared.Queue, job.Queue)
	keepIfSame(&shared.QOS, job.QOS)
	keepIfSame(&shared.CPUs, job.CPUs)
	keepIfSame(&shared.GPUs, job.GPUs)
	keepIfSame(&shared.Nodes, job.Nodes)
	keepIfSame(&shared.Memory, job.Memory)
	switch {
	case !job.State.Waiting():
	case f.hasWaiter:
		keepIfSame(&shared.Why, job.Why)
	default:
		f.hasWaiter = true
		shared.Why = job.Why
	}
}

func keepIfSame[T comparable](shared *T, other T) {
	if *shared != other {
		var unknown T
		*shared = unknown
	}
}
