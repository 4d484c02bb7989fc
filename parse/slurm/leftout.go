package slurm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// noteStrayStep counts a step that does not follow its job's row, as after grep, and in sstat.
func (l *ledger) noteStrayStep(rec *record) {
	l.straySteps++
	if l.straySteps == 1 {
		l.firstStrayStep = strings.TrimSpace(rec[fieldID] + " " + rec[fieldState])
	}
}

func (l *ledger) warnOfStraySteps() {
	if l.straySteps > 0 {
		l.out.Warning = cmp.Or(l.out.Warning, fmt.Sprintf(
			"not read: %s without the row of the job, starting with %.60q; run, or ask the sender for, sacct -j ID",
			model.Plural(l.straySteps, "step"), l.firstStrayStep))
	}
}

// dropEarlierRuns keeps the last of the rows that sacct --duplicates prints for a job that was queued again.
func dropEarlierRuns(out *model.Listing) {
	last := map[model.Key]*model.Job{}
	isEarlier := map[*model.Job]bool{}
	var earlier []string
	for _, job := range out.Jobs {
		before := last[job.Key()]
		last[job.Key()] = job
		if before != nil && job.ID != model.UnknownID && job.Name == before.Name && job.MayFollow(before) {
			isEarlier[before] = true
			earlier = append(earlier, strings.TrimSpace(before.ID+" "+before.RawState))
		}
	}
	if len(earlier) == 0 {
		return
	}
	out.Jobs = slices.DeleteFunc(out.Jobs, func(job *model.Job) bool { return isEarlier[job] })
	out.Warning = cmp.Or(out.Warning, fmt.Sprintf("hpcq goes by the last row of each job, and leaves out %s (%s)",
		model.Plural(len(earlier), "earlier row"), model.Abridge(earlier, 3)))
}
