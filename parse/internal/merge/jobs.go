package merge

import (
	"slices"
	"strconv"
	"strings"

	"hpcq/parse/model"
)

// sighting is a job as one block shows it, or as several do.
type sighting struct {
	model.Job
	detail *model.Detail // nil for a row
	// The lists of these details, in the order in which they were taken, are not in that one yet.
	preferred, lesser []*model.Detail
	// blocks has the places of those that show it, of which at is the one that its state is from.
	blocks   []int
	at       int
	where    string
	quoted   int
	fullness fullness

	differences []string
	guessed     []string // the blocks that were joined to it without its id
	namesakes   int      // how many other jobs before it have its id
	isAbsorbed  bool     // other sightings hold all that it told
}

// fullness says whose values to prefer.
type fullness uint8

const (
	excerpt fullness = iota
	row
	record
)

func (s *sighting) addTo(out *model.Listing) error {
	if s.detail == nil {
		return out.Add(&s.Job)
	}
	s.joinLists()
	detail := *s.detail
	detail.Job = &s.Job
	return out.AddDetail(detail)
}

func sightingsIn(blocks []Block) []*sighting {
	var all []*sighting
	for at, block := range blocks {
		details := map[*model.Job]*model.Detail{}
		for i, detail := range block.Listing.Details {
			details[detail.Job] = &block.Listing.Details[i]
		}
		for _, job := range block.Listing.Jobs {
			seen := &sighting{
				Job: *job, detail: details[job], blocks: []int{at}, at: at, where: block.Where, quoted: block.Quoted,
			}
			switch {
			case seen.detail == nil:
				seen.fullness = row
			case !block.IsExcerpt:
				seen.fullness = record
			}
			all = append(all, seen)
		}
	}
	return all
}

// roster is the jobs so far.
type roster struct {
	home string // the cluster of the blocks that name none
	jobs []*sighting
	byID map[partID][]*sighting
}

type partID struct{ base, task string }

func (s *site) mergeJobs(blocks []Block) []*sighting {
	all := sightingsIn(blocks)
	for _, seen := range all {
		seen.Scheduler = s.scheduler
	}
	resolveRawIDs(all)
	r := &roster{home: s.home, byID: map[partID][]*sighting{}}
	var vague []*sighting
	for _, seen := range all {
		if !seen.HasID() || hasCutID(&seen.Job) {
			vague = append(vague, seen)
		} else {
			r.addByID(seen)
		}
	}
	r.settleArrays()
	mayCompare := len(blocks) > 1 && len(vague)*len(all) <= maxComparisons
	type blockID struct {
		at int
		id string
	}
	alike := map[blockID]int{}
	for _, seen := range vague {
		alike[blockID{seen.at, seen.ID}]++
	}
	for _, seen := range vague {
		// Of several in one block that look the same, nothing tells which is the job that fits.
		hasTwin := alike[blockID{seen.at, seen.ID}] > 1
		if !mayCompare || hasTwin || !r.joinOnlyFit(seen) {
			r.addVague(seen)
		}
	}
	return r.jobs
}

// maxComparisons bounds the search for the jobs that records without a whole id are of. Past it they stay apart.
const maxComparisons = 4_000_000

// resolveRawIDs renames a row that has the number which Slurm gives a task for itself, where a record has both ids.
func resolveRawIDs(all []*sighting) {
	type rawID struct{ cluster, number string }
	parts := map[rawID]*model.Job{}
	for _, seen := range all {
		if seen.detail != nil && seen.detail.OwnNumber() != "" {
			parts[rawID{seen.Cluster, seen.detail.OwnNumber()}] = &seen.Job
		}
	}
	for _, seen := range all {
		part := parts[rawID{seen.Cluster, seen.ID}]
		if part != nil && seen.Shape == model.Single && seen.HasID() && !areStrangers(part, &seen.Job) {
			seen.Job = *seen.Part(part)
			seen.Base = part.Base
		}
	}
}

func (r *roster) addByID(seen *sighting) {
	id := partID{seen.Base, seen.Task}
	var fits []*sighting
	for _, known := range recent(r.byID[id]) {
		switch {
		case !r.mayShareCluster(known, seen):
		case shareBlock(known, seen): // as the runs of a job that was requeued, which its parser has left apart
			seen.namesakes = known.namesakes
		case !areStrangers(&known.Job, &seen.Job):
			fits = append(fits, known)
		case known.Cluster == seen.Cluster:
			seen.namesakes = max(seen.namesakes, known.namesakes+1)
		}
	}
	isElsewhere := func(fit *sighting) bool {
		return fit.Cluster != fits[0].Cluster || fit.namesakes != fits[0].namesakes
	}
	if len(fits) > 0 && !slices.ContainsFunc(fits, isElsewhere) {
		r.join(fits[len(fits)-1], seen)
		return
	}
	r.byID[id] = append(r.byID[id], seen)
	r.jobs = append(r.jobs, seen)
}

// recent keeps the work linear where one id stands thousands of times.
func recent[T any](all []T) []T { return all[max(0, len(all)-100):] }

func (r *roster) join(known, seen *sighting) {
	if known.Cluster == r.home {
		known.Cluster = seen.Cluster
	}
	known.absorb(seen)
}

func (r *roster) mayShareCluster(a, b *sighting) bool {
	return a.Cluster == b.Cluster || a.Cluster == r.home || b.Cluster == r.home
}

func shareBlock(known, seen *sighting) bool { return slices.Contains(recent(known.blocks), seen.at) }

// joinOnlyFit gives a record with no id, or a cut one, to the one job that it can be of. It reports whether it did.
func (r *roster) joinOnlyFit(seen *sighting) bool {
	var fits []*sighting
	for _, known := range r.jobs {
		if r.mayShareCluster(known, seen) && !shareBlock(known, seen) && mayBe(known, seen) {
			fits = append(fits, known)
		}
	}
	isOther := func(fit *sighting) bool { return fit.Base != fits[0].Base || fit.Cluster != fits[0].Cluster }
	// A reason holds for all the parts of an array that wait alike, but an ending or a run is that of one task.
	isOfOneTask := seen.HasID() || !seen.State.Waiting()
	if len(fits) == 0 || slices.ContainsFunc(fits, isOther) || len(fits) > 1 && isOfOneTask {
		return false
	}
	for _, fit := range fits {
		r.join(fit, seen)
		if fit.HasID() && !hasCutID(&fit.Job) {
			fit.guessed = append(fit.guessed, seen.where)
		}
	}
	return true
}

func mayBe(known, seen *sighting) bool {
	switch {
	case differ(known.Name, seen.Name) || differ(known.User, seen.User):
		return false
	case seen.HasID() && !strings.HasPrefix(known.ID, strings.TrimRight(seen.ID, cutMarks)):
		return false
	case !seen.HasID() && known.Task != "" && seen.Task != "" && known.Task != seen.Task:
		return false
	case known.State.Active() && (seen.Cause == model.NeverFits || seen.Cause == model.NotAllowed):
		return false
	case !known.HasID() && failuresDiffer(&known.Job, &seen.Job): // nothing shows a second job, so they disagree
		return true
	}
	return agree(&known.Job, &seen.Job)
}

// addVague keeps jobs without ids apart by their Base.
func (r *roster) addVague(seen *sighting) {
	if seen.ID == model.UnknownID && len(r.jobs) > 0 {
		seen.Base = model.UnknownID + strconv.Itoa(len(r.jobs))
	}
	r.jobs = append(r.jobs, seen)
}
