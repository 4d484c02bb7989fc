// Package notify turns changes to the user's jobs into notifications.
package notify

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"hpcq/parse/model"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
)

type told struct {
	array model.Key
	state model.State
}

// Digest gathers changes, so that a burst is one notification. The zero Digest is ready for use.
type Digest struct {
	changed []*model.Job
	told    map[told]bool
}

// Add notes jobs that have changed state.
func (d *Digest) Add(jobs []*model.Job) { d.changed = append(d.changed, jobs...) }

// Take sums up what has been added, given all the jobs that are now listed. It reports false if there is nothing to tell.
// An array is told of when it first runs, first fails or errors, and when it is over, not for each task.
func (d *Digest) Take(listed []*model.Job) (export.Notification, bool) {
	parts, going := map[model.Key][]*model.Job{}, map[model.Key]bool{}
	for _, job := range listed {
		if key := listing.ArrayKey(job); job.Shape != model.Single {
			parts[key], going[key] = append(parts[key], job), going[key] || job.Live()
		}
	}
	if d.told == nil {
		d.told = map[told]bool{}
	}
	maps.DeleteFunc(d.told, func(t told, _ bool) bool { return !going[t.array] })
	var news []*model.Job
	over := map[model.Key]bool{}
	for _, job := range d.changed {
		key := listing.ArrayKey(job)
		switch first := !d.told[told{key, job.State}]; {
		case job.Shape == model.Single || len(parts[key]) == 0:
			news = append(news, job)
		case !going[key] && !over[key]:
			whole, _ := model.Summarize(parts[key])
			news, over[key] = append(news, whole), true
		case going[key] && first && (job.State == model.Failed || job.State == model.Errored || job.State == model.Running && isFirstWave(parts[key], d.changed)):
			news, d.told[told{key, job.State}] = append(news, job), true
		}
	}
	if d.changed = nil; len(news) == 0 {
		return export.Notification{}, false
	}
	news = listing.Sorted(news)
	return export.Notification{Event: event(news[0].State), Summary: summary(news), Jobs: news}, true
}

// isFirstWave reports whether no task of the array had started before these changes.
func isFirstWave(parts, changed []*model.Job) bool {
	return !slices.ContainsFunc(parts, func(part *model.Job) bool {
		return !part.State.Waiting() && !slices.ContainsFunc(changed, func(job *model.Job) bool { return job.Key() == part.Key() })
	})
}

func event(state model.State) string {
	if state == model.Running {
		return "started"
	}
	return state.String()
}

func summary(jobs []*model.Job) string {
	first := strings.TrimSuffix(fmt.Sprintf("%s %s: %s", listing.Title(jobs[0]), event(jobs[0].State), model.Printable(jobs[0].Why)), ": ")
	if len(jobs) == 1 {
		return first
	}
	var counts model.Counts
	for _, job := range jobs[1:] {
		counts[job.State]++
	}
	return first + "; also " + strings.ReplaceAll(counts.String(), model.Running.String(), event(model.Running))
}

// Desktop is the escapes that raise a desktop notification. Terminals know one or the other.
func Desktop(summary string, inTmux bool) string {
	text := strings.ReplaceAll(model.Printable(summary), ";", ",")
	escapes := []string{ansi.Notify("hpcq: " + text), "\x1b]777;notify;hpcq;" + text + "\a"}
	if inTmux {
		escapes = []string{ansi.TmuxPassthrough(escapes[0]), ansi.TmuxPassthrough(escapes[1])}
	}
	return strings.Join(escapes, "")
}

// Run gives the notification to the user's command as JSON on stdin. Nothing of a job is ever part of the command line.
func Run(ctx context.Context, command string, n export.Notification) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	process := exec.CommandContext(ctx, "sh", "-c", command)
	var stderr bytes.Buffer
	process.Stdin, process.Stderr, process.WaitDelay = bytes.NewReader(append(export.Object(nil, export.Notifications, n), '\n')), &stderr, time.Second
	if err := process.Run(); err != nil {
		return fmt.Errorf("notify_command failed (%w): %.200s", err, strings.TrimSpace(stderr.String()))
	}
	return nil
}
