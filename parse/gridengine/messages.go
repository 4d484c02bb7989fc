package gridengine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hpcq/parse/model"
)

var (
	errorStamp  = regexp.MustCompile(`^\d[\d/-]+ [\d:.]+ \[[^\]]*\]:\s*(error:\s*)?`)
	errorNoise  = regexp.MustCompile(`\s+KRB5CCNAME=.*`)
	badWorkDir  = regexp.MustCompile(`can't chdir to (.*?)(: [A-Z][^:/]*)?$`)
	badOutput   = regexp.MustCompile(`(?:can't stat\(\)|can't open output file|can't open file) "?([^"]*?)"?(?: as \w+)?(: [A-Z][^:/]*)?$`)
	droppedNote = regexp.MustCompile(`^queue instance "([^"]*)" dropped because it is ([a-z ]+)`)
	quoted      = regexp.MustCompile(`"[^"]*"`)
)

// addError records one "error reason" without its time stamp. The first becomes the job's cause.
func addError(detail *model.Detail, raw string) {
	message := errorNoise.ReplaceAllString(errorStamp.ReplaceAllString(strings.TrimSpace(raw), ""), "")
	if message == "" || len(detail.Errors) >= 100 || slices.Contains(detail.Errors, message) {
		return
	}
	if detail.Errors = append(detail.Errors, message); len(detail.Errors) > 1 {
		return
	}
	job := detail.Job
	job.Reason, job.Why, job.Cause = message, message, model.ErrorState
	if parts := badWorkDir.FindStringSubmatch(message); parts != nil {
		job.Cause, job.Path, job.Why = model.BadWorkDir, parts[1], "can't chdir to "+parts[1]
	} else if parts := badOutput.FindStringSubmatch(message); parts != nil {
		job.Cause, job.Path, job.Why = model.BadOutput, parts[1], "can't write to "+parts[1]
	}
}

// condense turns the lines of "scheduling info", one for each queue instance, into one for each kind.
func condense(info []string) []string {
	type group struct {
		first, condition string
		count            int
	}
	var groups []*group
	byKind := map[string]*group{}
	for _, line := range info {
		if line = strings.TrimSpace(line); line == "" || line == "-" {
			continue
		}
		kind, condition := quoted.ReplaceAllString(line, ""), ""
		if parts := droppedNote.FindStringSubmatch(line); parts != nil {
			condition = strings.TrimSpace(parts[2])
			kind, line = condition, parts[1]
		} else if before, _, found := strings.Cut(kind, "offers only"); found {
			kind = before
		}
		if byKind[kind] == nil {
			byKind[kind] = &group{first: line, condition: condition}
			groups = append(groups, byKind[kind])
		}
		byKind[kind].count++
	}
	notes := make([]string, len(groups))
	for i, g := range groups {
		switch {
		case g.condition != "" && g.count == 1:
			notes[i] = fmt.Sprintf("queue instance %s is %s", g.first, g.condition)
		case g.condition != "":
			notes[i] = fmt.Sprintf("%d queue instances are %s", g.count, g.condition)
		case g.count > 1:
			notes[i] = fmt.Sprintf("%s (and %d more like it)", g.first, g.count-1)
		default:
			notes[i] = g.first
		}
	}
	return notes
}

// waitCauses is in order of precedence: the notes on full or disabled queues are the same for every job.
var waitCauses = []struct {
	phrase string
	cause  model.Cause
	why    string
}{
	{"max_aj_instances", model.Throttled, "runs only a few tasks at a time"},
	{"task concurrency", model.Throttled, "runs only a few tasks at a time"},
	{"execution time not reached", model.StartsLater, "set to start later"},
	{"exceeds limit", model.UsageLimit, "at a resource quota"},
	{"user limitations", model.UsageLimit, "at the limit on running jobs per user"},
	{"offers only", model.NoRoom, "no host has what it asks for free"},
	{"only offers", model.NoRoom, "waits for free slots"},
	{"no permission", model.NotAllowed, "may not use the queues that are free"},
	{" full", model.NoRoom, "waits for a free slot"},
	{"overloaded", model.NoRoom, "the hosts are overloaded"},
	{"temporarily not available", model.NodesDown, "the hosts are not available"},
	{" disabled", model.QueueStopped, "the queues it could use are disabled"},
}

// explainWait draws a pending job's cause from its scheduling info. Lines about queues that it did not ask for do not count.
func explainWait(job *model.Job, info []string) {
	wanted := strings.Split(job.Queue, ",")
	for _, known := range waitCauses {
		for _, line := range info {
			if parts := droppedNote.FindStringSubmatch(line); parts != nil && job.Queue != "" && !strings.ContainsAny(job.Queue, "*?") {
				queue, _, _ := strings.Cut(parts[1], "@")
				if !slices.Contains(wanted, queue) && !slices.Contains(wanted, parts[1]) {
					continue
				}
			} else if parts != nil && known.cause != model.NoRoom && !slices.ContainsFunc(info, allDropped) {
				continue
			}
			if strings.Contains(line, known.phrase) {
				job.Cause, job.Why = known.cause, known.why
				return
			}
		}
	}
	job.Why = cmp.Or(job.Why, "waits to be scheduled")
}

func allDropped(line string) bool { return strings.HasPrefix(line, "All queues dropped") }
