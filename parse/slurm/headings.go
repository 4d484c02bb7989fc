package slurm

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
)

// What a cell may hold, for the kinds that several columns share.
var (
	word     = text.Column{}
	words    = text.Column{Free: true, Valid: text.AnyText}
	phrase   = text.Column{Free: true, Optional: true, Valid: text.AnyText}
	list     = text.Column{Free: true, Optional: true, Valid: text.Matching(`\S+|None assigned`)}
	number   = text.Column{Valid: text.Matching(`[\d.e+-]+[KMG]?\+?|N/A|\*`)}
	period   = text.Column{Valid: text.Matching(`[\d:.+-]+|UNLIM\w*\+?|INVAL\w*|NOT_S\w*|Partition\S*|infinite|N/A`)}
	moment   = text.Column{Free: true, Valid: text.Matching(`[\w:./+-]+( [\w:]+){0,2}`)}
	optional = text.Column{Optional: true}
	unknown  = text.Column{Free: true, Optional: true}
)

// What a cell may hold, for the columns that are of a kind of their own.
var (
	idCell            = text.Column{Required: true, Free: true, Valid: text.Matching(`\d[\w\[\]%,:.+-]*`)}
	partitionCell     = text.Column{Free: true, Valid: text.Matching(`[^\s|;]+`)}
	stateCell         = text.Column{Free: true, Likely: knownState, Valid: text.Matching(`[a-z_]+\+?( by?( \d*)?\+?)?`)}
	reasonCell        = text.Column{Free: true, Likely: knownReason, Valid: text.AnyText}
	hostsOrReasonCell = text.Column{Free: true, Likely: bracketed, Valid: text.Matching(`\(.*|[^\s(]+`)}
	exitCell          = text.Column{Valid: text.Matching(`[\d:]+`)}
	workDirCell       = text.Column{Free: true, Optional: true, Valid: text.Matching(`(?s)[/(].*`)}
)

func knownState(cell string) bool {
	return cell == strings.ToUpper(cell) && !strings.Contains(cell, " ") && readState(cell) != meaning{}
}

func knownReason(cell string) bool { return isKnownReason(splitReasons(cell)[0]) }
func bracketed(cell string) bool   { return cell[0] == '(' && cell[len(cell)-1] == ')' }

type heading struct {
	names  string // as squeue and sacct print them
	field  field
	column text.Column
}

var jobHeadings = []heading{
	{"JOBID JOB_ID JOBIDRAW", fieldID, idCell},
	{"ARRAY_JOB_ID", fieldArrayJob, number},
	{"ARRAY_TASK_ID", fieldArrayTask, list},
	{"HET_JOB_ID", fieldHetJob, number},
	{"HET_JOB_OFFSET", fieldHetOffset, number},
	{"CLUSTER", fieldCluster, word},
	{"NAME JOBNAME", fieldName, words},
	{"USER USERNAME", fieldUser, word},
	{"ACCOUNT", fieldAccount, word},
	{"PARTITION", fieldPartition, partitionCell},
	{"QOS", fieldQOS, word},
	{"ST STATE", fieldState, stateCell},
	{"NODELIST", fieldHosts, list},
	{"REASON", fieldReason, reasonCell},
	{"NODELIST(REASON) (REASON)", fieldHostsOrReason, hostsOrReasonCell},
	{"TRES_ALLOC ALLOCTRES", fieldTRES, list},
	{"REQTRES", fieldRequestedTRES, list},
	{"TRES_PER_NODE GRES", fieldPerNode, list},
	{"TRES_PER_JOB", fieldPerJob, list},
	{"TRES_PER_TASK", fieldPerTask, list},
	{"TASKS", fieldTasks, number},
	{"CPUS NCPUS ALLOCCPUS REQCPUS", fieldCPUs, number},
	{"NODES NODE NNODES ALLOCNODES", fieldNodes, number},
	{"REQMEM", fieldMemory, optional},
	{"SUBMIT SUBMIT_TIME", fieldSubmit, moment},
	{"START START_TIME", fieldStart, moment},
	{"END END_TIME", fieldEnd, moment},
	{"TIME ELAPSED", fieldElapsed, period},
	{"ELAPSEDRAW", fieldElapsedSeconds, number},
	{"TIME_LIMIT TIMELIMIT TIMELIMITRAW", fieldLimit, period},
	{"DEPENDENCY", fieldDependency, list},
	{"EXITCODE EXIT_CODE", fieldExit, exitCell},
	{"DERIVEDEXITCODE", fieldDerivedExit, text.Column{Optional: true, Valid: exitCell.Valid}},
	{"WORK_DIR WORKDIR", fieldWorkDir, workDirCell},
	{"PRIORITY", fieldPriority, number},
	{"TOTALCPU", fieldCPUTime, period},
	{"MAXRSS", fieldPeakMemory, optional},
	{"AVERSS", fieldMeanPeak, optional},
	{"NTASKS", fieldTasks, optional},
	{"TRESUSAGEINTOT", fieldTotalUse, list},
	{"RESERVATION RESERVATIONID", fieldReservation, optional},
	{"COMMENT", fieldComment, phrase},
	{"COMMAND SUBMITLINE", ignored, phrase},
	{"TIME_LEFT CPUTIME", ignored, period},
	{"MIN_CPUS MIN_MEMORY CPUS_PER_TASK UID", ignored, number},
}

// headingOf also knows a heading that a narrow column cut short, if only one starts that way.
func headingOf(name string) (heading, bool) {
	start := strings.TrimSuffix(name, "+")
	startsSo := func(full string) bool { return strings.HasPrefix(full, start) }
	var found []heading
	for _, h := range jobHeadings {
		names := strings.Fields(h.names)
		if slices.Contains(names, name) {
			return h, true
		}
		if len(name) > 2 && slices.ContainsFunc(names, startsSo) {
			found = append(found, h)
		}
	}
	if len(found) != 1 {
		return heading{column: unknown}, false
	}
	return found[0], true
}

var nodeHeadings = map[string]text.Column{
	"NODELIST":       {Free: true, Valid: list.Valid},
	"HOSTNAMES":      word,
	"PARTITION":      word,
	"AVAIL":          word,
	"TIMELIMIT":      period,
	"NODES":          number,
	"STATE":          {Valid: text.Matching(`[a-z]\S*`)},
	"CPUS":           number,
	"CPUS(A/I/O/T)":  word,
	"NODES(A/I/O/T)": word,
	"MEMORY":         number,
	"ALLOCMEM":       number,
	"FREE_MEM":       word,
	"CPU_LOAD":       word,
	"GRES":           list,
	"GRES_USED":      list,
	"AVAIL_FEATURES": list,
	"REASON":         words,
	"USER":           word,
	"TIMESTAMP":      moment,
	"S:C:T":          word,
	"TMP_DISK":       number,
	"WEIGHT":         number,
}

// IsTableHeader reports whether the line heads a table of squeue, sacct or sinfo.
func IsTableHeader(line string) bool {
	// A command typed at a prompt names the same columns, but is not made of them alone.
	if strings.Contains(line, " -") || strings.Contains(line, "=") {
		return false
	}
	names := text.NewTable(line, "").Names
	if !listsJobs(names) && !hasHeading(names, "NODELIST", "HOSTNAMES") {
		return false
	}
	known := 0
	for _, name := range names {
		if knownHeading(name) {
			known++
		}
	}
	return 3*known > len(names)
}

func knownHeading(name string) bool {
	if _, ofNode := nodeHeadings[name]; ofNode {
		return true
	}
	_, ofJob := headingOf(name)
	return ofJob || unreadHeading.MatchString(name)
}

// ofStepsOnly matches the headings of what sacct measures, which it leaves blank in the row of a job.
var ofStepsOnly = lazy.Compile(`^((MAX|AVE)(RSS|VM|PAGES|DISK|CPU)|MINCPU(NODE|TASK)?$|TRESUSAGE|NTASKS)`)

// unreadHeading matches the columns that make up most of sacct -l, and that hpcq has no use for.
var unreadHeading = lazy.Compile(`^((MAX|AVE)(RSS|VM|PAGES|DISK|CPU)|MINCPU|TRESUSAGE|REQCPUFREQ)`)

func listsJobs(names []string) bool { return hasHeading(names, "JOBID", "JOB_ID", "JOBIDRAW") }

func hasHeading(names []string, anyOf ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(anyOf, name) })
}
