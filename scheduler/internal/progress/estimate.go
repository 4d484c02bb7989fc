package progress

import (
	"slices"
	"time"

	"hpcq/parse/model"
)

const (
	// It takes this many completed tasks to tell how long one takes.
	minSamples = 3
	// A place that a task has left is taken to be the array's own for this long, or for twice the usual pause.
	keptPlace = 30 * time.Second
)

// timeLeft plays the rest of the array through: as many tasks at a time as now, each as long as those that ended,
// with the pause that the scheduler has left between them. It is unknown wherever the past is no guide.
func timeLeft(live, ended []*model.Job, now model.Time) model.Opt[time.Duration] {
	var unknown model.Opt[time.Duration]
	var running []*model.Job
	waiting, throttle := 0, 0
	for _, part := range live {
		switch {
		case part.State == model.Running && part.Shape == model.Task:
			running = append(running, part)
		case waitsOnlyForItsTurn(part):
			waiting += part.TaskSet().Count()
			throttle = max(throttle, int(part.Throttle))
		default:
			return unknown
		}
	}
	took, areEnough := runTimes(ended)
	if len(live) == 0 || !areEnough || !now.Known() {
		return unknown
	}
	remaining, areUsual := remainingTimes(running, took, now)
	if !areUsual {
		return unknown
	}
	if waiting == 0 {
		return model.Some(slices.Max(remaining))
	}
	pause := usualPause(running, ended)
	free := placesJustLeft(running, ended, now, max(keptPlace, 2*pause))
	places := append(make([]time.Duration, free), remaining...) // by when each is free
	if throttle > 0 && len(places) > throttle {
		places = places[len(places)-throttle:]
	}
	if len(places) == 0 {
		return unknown
	}
	rounds := (waiting-1)/len(places) + 1
	lastEnd := places[(waiting-1)%len(places)].Seconds() + float64(rounds)*(pause+mean(took)).Seconds()
	const longest = 365 * 24 * time.Hour
	if lastEnd > longest.Seconds() {
		return unknown
	}
	return model.Some(max(slices.Max(places), time.Duration(lastEnd)*time.Second))
}

func waitsOnlyForItsTurn(part *model.Job) bool {
	turns := []model.Cause{model.NoCause, model.Throttled, model.NoRoom, model.OthersAhead, model.UsageLimit}
	return part.State == model.Pending && part.Stuck == "" && slices.Contains(turns, part.Cause)
}

// runTimes is those of the tasks that ran to an end of their own, shortest first. Failed ones count, since more will.
func runTimes(ended []*model.Job) (took []time.Duration, areEnough bool) {
	completed := 0
	for _, task := range ended {
		elapsed, isTimed := task.Elapsed.Get()
		if !isTimed || task.State == model.Cancelled {
			continue
		}
		took = append(took, elapsed)
		if task.State == model.Completed {
			completed++
		}
	}
	slices.Sort(took)
	return took, completed >= minSamples
}

// remainingTimes expects each running task to take as long as those that ran longer than it has, and sorts the
// answers. The quick tasks of an array end first, so it reports false if the running ones are of a slower sort.
func remainingTimes(
	running []*model.Job, took []time.Duration, now model.Time,
) (remaining []time.Duration, areUsual bool) {
	const slack = 15 * time.Second // for a task's set-up, and the clocks
	longest := took[len(took)-1]
	sumFrom := make([]float64, len(took)+1) // in seconds
	for i, one := range slices.Backward(took) {
		sumFrom[i] = sumFrom[i+1] + one.Seconds()
	}
	overdue := 0
	for _, task := range running {
		elapsed, isTimed := now.Since(task.Started).Get()
		if !isTimed || elapsed > 2*longest+slack {
			return nil, false
		}
		if elapsed > longest+longest/10+slack {
			overdue++
		}
		expected := elapsed
		if first, _ := slices.BinarySearch(took, elapsed); first < len(took) {
			expected = time.Duration(sumFrom[first]/float64(len(took)-first)) * time.Second
		}
		remaining = append(remaining, max(0, expected-elapsed))
	}
	slices.Sort(remaining)
	return remaining, 2*overdue <= len(running)
}

// usualPause is the median time from the end of one task to the start of the next.
func usualPause(running, ended []*model.Job) time.Duration {
	var ends []model.Time
	for _, task := range ended {
		if task.Started.Known() && task.Ended.Known() {
			ends = append(ends, task.Ended)
		}
	}
	slices.Sort(ends)
	var pauses []time.Duration
	for _, task := range slices.Concat(running, ended) {
		before, _ := slices.BinarySearch(ends, task.Started+1)
		if before > 0 {
			pauses = append(pauses, task.Started.Since(ends[before-1]).Or(0))
		}
	}
	if len(pauses) == 0 {
		return 0
	}
	slices.Sort(pauses)
	return pauses[len(pauses)/2]
}

// placesJustLeft counts the tasks that have ended since the last one started, and so lately that others will follow.
func placesJustLeft(running, ended []*model.Job, now model.Time, lately time.Duration) int {
	var lastStart model.Time
	for _, task := range slices.Concat(running, ended) {
		lastStart = max(lastStart, task.Started)
	}
	places := 0
	for _, task := range ended {
		if task.Started.Known() && task.Ended > lastStart && now.Since(task.Ended).Or(0) <= lately {
			places++
		}
	}
	return places
}

func mean(spans []time.Duration) time.Duration {
	var seconds float64
	for _, span := range spans {
		seconds += span.Seconds()
	}
	return time.Duration(seconds / float64(len(spans)) * float64(time.Second))
}
