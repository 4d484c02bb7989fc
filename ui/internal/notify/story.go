package notify

import (
	"maps"
	"slices"

	"hpcq/parse/model"
)

// story is what has been seen of an array. Its tasks leave the listing long before a large one is over.
type story struct {
	told     map[model.State]bool
	ends     map[string]model.State // by task
	examples map[model.State]*model.Job
}

func (s *story) note(job *model.Job) {
	switch {
	case job.Live():
		delete(s.ends, job.Task)
	case job.Task != "" && !job.IsRange():
		s.ends[job.Task] = job.State
		s.examples[job.State] = job
	}
}

// summarize describes the array by its listed parts, and by the tasks that were seen to end and are listed no more.
func (s *story) summarize(listed []*model.Job) *model.Job {
	forgotten := maps.Clone(s.ends)
	var inRanges model.TaskSet
	for _, part := range listed {
		delete(forgotten, part.Task)
		if part.IsRange() {
			inRanges = append(inRanges, part.TaskSet()...)
		}
	}
	maps.DeleteFunc(forgotten, func(task string, _ model.State) bool {
		index, _ := model.ParseTasks(task)
		return inRanges.Overlaps(index)
	})
	var counts model.Counts
	for _, state := range forgotten {
		counts[state]++
	}
	parts := slices.Clone(listed)
	for _, state := range model.States() {
		if counts[state] > 0 {
			standIn := *s.examples[state]
			standIn.Tasks = model.Some(counts[state])
			parts = append(parts, &standIn)
		}
	}
	whole, _ := model.Summarize(parts)
	return whole
}

// news is the array as a whole if it is over, and otherwise the changes that are turning points.
func (s *story) news(of array, changed []*model.Job) []*model.Job {
	for _, job := range changed {
		s.note(job)
	}
	if !of.going {
		return []*model.Job{s.summarize(of.parts)}
	}
	if startedEarlier(of.parts, changed) {
		s.told[model.Running] = true
	}
	var news []*model.Job
	for _, job := range changed {
		isTurningPoint := job.State == model.Running || job.State == model.Failed || job.State == model.Errored
		if isTurningPoint && !s.told[job.State] {
			s.told[job.State] = true
			news = append(news, job)
		}
	}
	return news
}

// startedEarlier reports whether some part had started before the changes.
func startedEarlier(parts, changed []*model.Job) bool {
	isChanged := map[model.Key]bool{}
	for _, job := range changed {
		isChanged[job.Key()] = true
	}
	hadStarted := func(part *model.Job) bool { return !part.State.Waiting() && !isChanged[part.Key()] }
	return slices.ContainsFunc(parts, hadStarted)
}
