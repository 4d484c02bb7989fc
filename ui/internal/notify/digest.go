// Package notify turns changes to the user's jobs into notifications.
package notify

import (
	"fmt"
	"maps"
	"strings"

	"hpcq/parse/model"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
)

// Digest gathers changes, so that a burst is one notification. The zero Digest is ready for use.
type Digest struct {
	changed []*model.Job
	going   map[model.Key]*story // by array
}

// Add notes jobs that have changed state.
func (d *Digest) Add(jobs []*model.Job) { d.changed = append(d.changed, jobs...) }

// Take sums up what has been added, given all the jobs that are listed. It reports false if there is nothing to tell.
// An array is told of when it first runs, first fails or errors, and when it is over, not for each task.
func (d *Digest) Take(listed []*model.Job) (export.Notification, bool) {
	arrays := arraysAmong(listed)
	news := listing.Sorted(d.news(arrays))
	maps.DeleteFunc(d.going, func(key model.Key, _ *story) bool { return !arrays[key].going })
	d.changed = nil
	if len(news) == 0 {
		return export.Notification{}, false
	}
	return export.Notification{Event: eventName(news[0].State), Summary: summary(news), Jobs: news}, true
}

// array is the listed parts of an array or heterogeneous job.
type array struct {
	parts []*model.Job
	going bool // some part has not ended
}

func arraysAmong(jobs []*model.Job) map[model.Key]array {
	arrays := map[model.Key]array{}
	for _, job := range jobs {
		if job.Shape == model.Single {
			continue
		}
		key := listing.ArrayKey(job)
		soFar := arrays[key]
		arrays[key] = array{parts: append(soFar.parts, job), going: soFar.going || job.Live()}
	}
	return arrays
}

// news picks the changes that are worth telling.
func (d *Digest) news(arrays map[model.Key]array) []*model.Job {
	var news []*model.Job
	var keys []model.Key
	changedParts := map[model.Key][]*model.Job{}
	for _, job := range d.changed {
		key := listing.ArrayKey(job)
		if _, isListed := arrays[key]; job.Shape == model.Single || !isListed {
			news = append(news, job)
			continue
		}
		if changedParts[key] == nil {
			keys = append(keys, key)
		}
		changedParts[key] = append(changedParts[key], job)
	}
	for _, key := range keys {
		news = append(news, d.storyOf(key).news(arrays[key], changedParts[key])...)
	}
	return news
}

func (d *Digest) storyOf(array model.Key) *story {
	if d.going == nil {
		d.going = map[model.Key]*story{}
	}
	if d.going[array] == nil {
		d.going[array] = &story{
			told: map[model.State]bool{}, ends: map[string]model.State{}, examples: map[model.State]*model.Job{},
		}
	}
	return d.going[array]
}

// eventName is the name of reaching a state.
func eventName(state model.State) string {
	if state == model.Running {
		return "started"
	}
	return state.String()
}

// summary reads "3 train failed: exit 1; also 2 started, 1 completed".
func summary(jobs []*model.Job) string {
	first, others := jobs[0], jobs[1:]
	text := listing.Title(first) + " " + eventName(first.State)
	if first.Why != "" {
		text += ": " + model.Printable(first.Why)
	}
	if len(others) > 0 {
		text += "; also " + countEvents(others)
	}
	return text
}

func countEvents(jobs []*model.Job) string {
	var counts model.Counts
	for _, job := range jobs {
		counts[job.State]++
	}
	var texts []string
	for _, state := range model.States() {
		if counts[state] > 0 {
			texts = append(texts, fmt.Sprintf("%s %s", model.Some(counts[state]), eventName(state)))
		}
	}
	return strings.Join(texts, ", ")
}
