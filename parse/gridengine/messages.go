package gridengine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// errno matches the end of a message, which may be the system's: ": Permission denied".
const errno = `(: [A-Z][^:/]*)?$`

const maxErrors = 100

var (
	errorStamp  = regexp.MustCompile(`^\d[\d/-]+ [\d:.]+ \[[^\]]*\]:\s*(error:\s*)?`)
	errorNoise  = regexp.MustCompile(`\s+KRB5CCNAME=.*`)
	badWorkDir  = regexp.MustCompile(`can't chdir to (.*?)` + errno)
	badOutput   = regexp.MustCompile(`can't (?:stat\(\)|open output file|open file) "?([^"]*?)"?(?: as \w+)?` + errno)
	droppedNote = regexp.MustCompile(`^queue instance "([^"]*)" dropped because it is ([a-z ]+)`)
	quoted      = regexp.MustCompile(`"[^"]*"`)
)

// addError records one "error reason" without its time stamp. The first becomes the job's cause.
func addError(detail *model.Detail, raw string) {
	message := errorStamp.ReplaceAllString(strings.TrimSpace(raw), "")
	message = errorNoise.ReplaceAllString(message, "")
	if message == "" || len(detail.Errors) >= maxErrors || slices.Contains(detail.Errors, message) {
		return
	}
	if len(detail.Errors) == 0 {
		explainError(detail.Job, message)
	}
	detail.Errors = append(detail.Errors, message)
}

func explainError(job *model.Job, message string) {
	job.Reason = message
	if parts := badWorkDir.FindStringSubmatch(message); parts != nil {
		job.Cause = model.BadWorkDir
		job.Path = parts[1]
		job.Why = "can't chdir to " + job.Path
		return
	}
	if parts := badOutput.FindStringSubmatch(message); parts != nil {
		job.Cause = model.BadOutput
		job.Path = parts[1]
		job.Why = "can't write to " + job.Path
		return
	}
	job.Cause = model.ErrorState
	job.Why = message
}

// noteGroup is the lines of "scheduling info" that are of one kind.
type noteGroup struct {
	first     string // the first line, or its queue instance where there is a condition
	condition string // why the instances were dropped, if that is what the lines say
	count     int
}

// condense turns the lines of "scheduling info", one for each queue instance, into one for each kind.
func condense(info []string) []string {
	var groups []noteGroup
	byKind := map[string]int{}
	for _, line := range info {
		line = strings.TrimSpace(line)
		if line == "" || line == "-" {
			continue
		}
		kind, group := classifyNote(line)
		if _, seen := byKind[kind]; !seen {
			byKind[kind] = len(groups)
			groups = append(groups, group)
		}
		groups[byKind[kind]].count++
	}
	return model.Names(groups)
}

// classifyNote gives what lines of the same kind have in common, and the group that this one would start.
func classifyNote(line string) (kind string, group noteGroup) {
	if parts := droppedNote.FindStringSubmatch(line); parts != nil {
		condition := strings.TrimSpace(parts[2])
		return condition, noteGroup{first: parts[1], condition: condition}
	}
	kind, _, _ = strings.Cut(quoted.ReplaceAllString(line, ""), "offers only")
	return kind, noteGroup{first: line}
}

func (g noteGroup) String() string {
	switch {
	case g.condition != "" && g.count == 1:
		return fmt.Sprintf("queue instance %s is %s", g.first, g.condition)
	case g.condition != "":
		return fmt.Sprintf("%d queue instances are %s", g.count, g.condition)
	case g.count > 1:
		return fmt.Sprintf("%s (and %d more like it)", g.first, g.count-1)
	}
	return g.first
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

// explainWait draws a pending job's cause from its scheduling info.
func explainWait(job *model.Job, info []string) {
	noQueueLeft := slices.ContainsFunc(info, allDropped)
	for _, known := range waitCauses {
		for _, line := range info {
			if strings.Contains(line, known.phrase) && bearsOn(job, line, known.cause, noQueueLeft) {
				job.Cause = known.cause
				job.Why = known.why
				return
			}
		}
	}
	job.Why = cmp.Or(job.Why, "waits to be scheduled")
}

// bearsOn reports whether a line shows the cause to be the job's. Every job is told of every dropped queue instance.
func bearsOn(job *model.Job, line string, cause model.Cause, noQueueLeft bool) bool {
	dropped := droppedNote.FindStringSubmatch(line)
	if dropped == nil {
		return true
	}
	namesItsQueues := job.Queue != "" && !strings.ContainsAny(job.Queue, "*?")
	if !namesItsQueues {
		return cause == model.NoRoom || noQueueLeft
	}
	instance := dropped[1]
	queue, _, _ := strings.Cut(instance, "@")
	wanted := strings.Split(job.Queue, ",")
	return slices.Contains(wanted, queue) || slices.Contains(wanted, instance)
}

func allDropped(line string) bool { return strings.HasPrefix(line, "All queues dropped") }
