package gridengine

import (
	"fmt"
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/internal/pick"
	"hpcq/parse/model"
)

// errno matches the end of a message, which may be the system's: ": Permission denied".
const errno = `(: [A-Z][^:/]*)?$`

const maxErrors = 100

var (
	errorStamp  = lazy.Compile(`^\d[\d/-]+ [\d:.]+ \[[^\]]*\]:\s*(error:\s*)?`)
	errorNoise  = lazy.Compile(`\s+KRB5CCNAME=.*`)
	badWorkDir  = lazy.Compile(`can't chdir to (.*?)` + errno)
	badOutput   = lazy.Compile(`can't (?:stat\(\)|open output file|open file) "?([^"]*?)"?(?: as \w+)?` + errno)
	droppedNote = lazy.Compile(`^queue instance "([^"]*)" dropped because it is ([a-z ]+)`)
	quoted      = lazy.Compile(`"[^"]*"`)
)

// nodeFault matches the errors that no job can cause: those of a node's devices, accounts, spool and mounts.
var nodeFault = lazy.Compile(`(?i)as dummy input file|(can't|cannot) get password entry|` +
	`can't (make|get|open) tmpdir|can't (fork|create pipe|switch to admin user|read configuration file)|fork failed|` +
	`can't open environment file|can't create directory active_jobs|can't write (script file|to "trace"|"job_pid")|` +
	`unable to (find|start) shepherd|unable to find (job|script) file "?\S*job_scripts/|` +
	`can't (set|get) additional group id|can not find an unused add_grp_id|` +
	`: (stale (nfs )?file handle|input/output error|transport endpoint is not connected)$`)

// addError records one "error reason" without its time stamp. The first becomes the job's cause.
func addError(detail *model.Detail, raw string) {
	message := errorStamp.ReplaceAllString(strings.TrimSpace(raw), "")
	message = errorNoise.ReplaceAllString(message, "")
	if message == "" || len(detail.Errors) >= maxErrors || slices.Contains(detail.Errors, message) {
		return
	}
	if len(detail.Errors) == 0 && detail.Job.State == model.Errored {
		explainError(detail.Job, message)
	}
	detail.Errors = append(detail.Errors, message)
}

func explainError(job *model.Job, message string) {
	job.Reason = message
	if nodeFault.MatchString(message) {
		job.Cause = model.NodeFailed
		job.Why = "its node could not start it: " + message
		return
	}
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
	job.Cause = pick.If(strings.HasPrefix(message, "unable to find shell"), model.BadShell, model.ErrorState)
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
