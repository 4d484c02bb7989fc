package joblist

import (
	"context"
	"maps"
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/part"
)

const (
	// An array is asked about again no sooner than this, or than this many times what it took to answer.
	arrayRest, arrayRestFactor = 30 * time.Second, 10
	// Past this many arrays, the one that was asked about longest ago is forgotten.
	maxArrays = 50
)

// arrays follows the progress of those that the cursor has rested on. It asks a cluster only about the one under
// the cursor, and only while someone is at the keys. Otherwise the polls must do.
type arrays struct {
	followed map[model.Key]*array
	progress listing.ArrayProgress // replaced, and never changed
}

// array is one of those.
type array struct {
	job      *model.Job // some part of it
	past     scheduler.ArrayPast
	measured *listing.Index // the poll that its progress is of
	busy     bool

	asked time.Time
	took  time.Duration
	// unanswered is how many tasks were without an outcome after the last two times that it was asked about.
	unanswered [2]int
}

// attend starts whatever work is due. resting is nil unless the cursor has rested on a job.
func (a *arrays) attend(s part.State, resting *model.Job) part.Request {
	var wanted *array
	if resting != nil && s.Attended {
		wanted = a.follow(s, resting)
	}
	var requests part.Batch
	for key, one := range a.followed {
		switch {
		case one.busy:
		case one == wanted && one.isWorthAsking(s, a.progress[key].Progress):
			requests = append(requests, a.measure(s, one, true))
		case one.measured != s.Poll.Index:
			requests = append(requests, a.measure(s, one, false))
		}
	}
	return requests
}

// follow is nil for a job that is in no array.
func (a *arrays) follow(s part.State, job *model.Job) *array {
	key := listing.ArrayKey(job)
	if a.followed[key] != nil || job.Shape == model.Single || len(wholeArray(s, job)) == 0 {
		return a.followed[key]
	}
	if a.followed == nil {
		a.followed = map[model.Key]*array{}
	}
	if len(a.followed) >= maxArrays {
		byAge := func(x, y *array) int { return x.asked.Compare(y.asked) }
		a.forget(slices.MinFunc(slices.Collect(maps.Values(a.followed)), byAge))
	}
	a.followed[key] = &array{job: job}
	return a.followed[key]
}

func (a *arrays) forget(one *array) {
	key := listing.ArrayKey(one.job)
	delete(a.followed, key)
	a.progress = maps.Clone(a.progress)
	delete(a.progress, key)
}

// wholeArray is the poll's parts of the job's array. It is empty unless those are all that the queue has.
func wholeArray(s part.State, job *model.Job) []*model.Job {
	listsAll := func(snapshot scheduler.Snapshot) bool {
		return snapshot.Name == job.Cluster && snapshot.Err == nil && snapshot.Scope.Queue == ""
	}
	if s.Saved || !slices.ContainsFunc(s.Snapshots, listsAll) {
		return nil
	}
	return s.Poll.Index.ArrayParts(job)
}

func (one *array) isWorthAsking(s part.State, progress model.Progress) bool {
	if one.asked.IsZero() {
		return true
	}
	// A task that was deleted before it started never gets a record, and a late record comes by the second time.
	isSettled := one.unanswered == [2]int{progress.Unrecorded, progress.Unrecorded} && progress.Unrecorded > 0
	hasRested := s.Now.Sub(one.asked) >= max(arrayRest, arrayRestFactor*one.took)
	return hasRested && !isSettled && one.past.Lacks(progress)
}

// measure brings an array's progress up to the last poll.
func (a *arrays) measure(s part.State, one *array, asksCluster bool) part.Request {
	key := listing.ArrayKey(one.job)
	parts, past, cluster := wholeArray(s, one.job), one.past, s.Fleet.Cluster(key.Cluster)
	if len(parts) == 0 {
		a.forget(one)
		return nil
	}
	polled := s.Tables.AsOf[key.Cluster]
	one.busy, one.measured = true, s.Poll.Index
	return part.Do(func(ctx context.Context) part.Finish {
		ctx, cost := scheduler.MeasureCost(ctx)
		if asksCluster {
			past = cluster.ReadArrayPast(ctx, past, parts)
		}
		took := cost()
		past, progress := past.Following(parts, polled)
		return func(s part.State) part.Request {
			one.busy, one.past = false, past
			if asksCluster {
				one.asked, one.took = s.Now, took
			}
			if a.followed[key] == one {
				a.show(key, progress, parts)
			}
			if asksCluster {
				one.unanswered = [2]int{one.unanswered[1], a.progress[key].Unrecorded}
			}
			return nil
		}
	})
}

func (a *arrays) show(key model.Key, progress *model.Progress, parts []*model.Job) {
	shown := listing.ArrayProgress{}
	maps.Copy(shown, a.progress)
	delete(shown, key)
	if progress != nil {
		shown[key] = listing.ArrayStatus{Progress: *progress, OnlyPart: pick.If(len(parts) == 1, parts[0].ID, "")}
	}
	a.progress = shown
}

// FollowArrays looks into the array on which the cursor rests. It is called after every message.
func (l *List) FollowArrays(s part.State) part.Request {
	var resting *model.Job
	row, hasRested := l.Resting()
	if hasRested && (row.Fold == nil || row.Fold.OneJob) {
		resting = row.Job
	}
	return l.arrays.attend(s, resting)
}

// Progress is that of the arrays which FollowArrays has looked into.
func (l *List) Progress() listing.ArrayProgress { return l.arrays.progress }

// ShowsFailures implements jobkeys.Diagnosed.
func (l *List) ShowsFailures(choice scheduler.Choice) bool {
	row := listing.Row{Job: choice.Job}
	if choice.Parts != nil {
		row.Fold = &listing.Fold{OneJob: true, Partial: choice.Partial}
	}
	progress, isKnown := l.arrays.progress.Of(row)
	return isKnown && progress.Counts[model.Failed] > 0
}
