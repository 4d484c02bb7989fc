package scheduler

import "hpcq/parse/model"

func isLive(job *model.Job) bool    { return job.Live() }
func isWaiting(job *model.Job) bool { return job.State.Waiting() }
func isActive(job *model.Job) bool  { return job.State.Active() }
func hasEnded(job *model.Job) bool  { return job.State.Ended() }

// only is the jobs that pass a test, in a slice of their own.
func only(jobs []*model.Job, passes func(*model.Job) bool) []*model.Job {
	var kept []*model.Job
	for _, job := range jobs {
		if passes(job) {
			kept = append(kept, job)
		}
	}
	return kept
}

// CountTasks is the number of tasks in the jobs. One whose count is unknown is taken for one.
func CountTasks(jobs []*model.Job) int {
	tasks := 0
	for _, job := range jobs {
		tasks += job.Tasks.Or(1)
	}
	return tasks
}

// stateAndWhy reads "pending: other jobs are ahead of it".
func stateAndWhy(job *model.Job) string {
	if job.Why == "" {
		return job.State.String()
	}
	return job.State.String() + ": " + job.Why
}

func withWhy(job *model.Job, why string) *model.Job {
	reworded := *job
	reworded.Why = why
	return &reworded
}

func withOthersWaiting(job *model.Job, othersWait bool) *model.Job {
	marked := *job
	marked.OthersWait = othersWait
	return &marked
}

// asCancelled is a job that left the queue because hpcq cancelled it.
func asCancelled(job *model.Job) *model.Job {
	gone := job.Vanished()
	gone.State = model.Cancelled
	gone.Cause = model.NoCause
	gone.Why = ""
	return gone
}

// joinTasks makes one item, about all their tasks, of the items that have the same key. jobOf points to an item's job.
// An item that has no key, or no tasks, stays as it is.
func joinTasks[T any, K comparable](items []T, jobOf func(*T) **model.Job, keyOf func(T) (K, bool)) []T {
	var joined []T
	placeOf := map[K]int{}
	tasksAt := map[int]model.TaskSet{}
	for _, item := range items {
		tasks := (*jobOf(&item)).TaskSet()
		key, hasKey := keyOf(item)
		if len(tasks) == 0 || !hasKey {
			joined = append(joined, item)
			continue
		}
		place, known := placeOf[key]
		if !known {
			place = len(joined)
			placeOf[key] = place
			joined = append(joined, item)
		}
		tasksAt[place] = append(tasksAt[place], tasks...)
	}
	for place, tasks := range tasksAt {
		job := jobOf(&joined[place])
		*job = (*job).WithTasks(tasks.Sorted())
	}
	return joined
}
