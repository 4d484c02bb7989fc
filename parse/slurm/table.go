package slurm

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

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

func knownState(cell string) bool {
	return cell == strings.ToUpper(cell) && !strings.Contains(cell, " ") && readState(cell) != meaning{}
}
func knownReason(cell string) bool { return cell == "None" || readReason(cell).why != cell }
func bracketed(cell string) bool   { return cell[0] == '(' && cell[len(cell)-1] == ')' }

type heading struct {
	names  string // as squeue and sacct print them
	field  field
	column text.Column
}

var jobHeadings = []heading{
	{"JOBID JOB_ID JOBIDRAW", fieldID, text.Column{Required: true, Free: true, Valid: text.Matching(`\d[\w\[\]%,:.+-]*`)}},
	{"ARRAY_JOB_ID", fieldArrayJob, number}, {"ARRAY_TASK_ID", fieldArrayTask, list},
	{"HET_JOB_ID", fieldHetJob, number}, {"HET_JOB_OFFSET", fieldHetOffset, number}, {"CLUSTER", fieldCluster, word},
	{"NAME JOBNAME", fieldName, words}, {"USER USERNAME", fieldUser, word}, {"ACCOUNT", fieldAccount, word},
	{"PARTITION", fieldPartition, text.Column{Free: true, Valid: text.Matching(`[^\s|;]+`)}}, {"QOS", fieldQOS, word},
	{"ST STATE", fieldState, text.Column{Free: true, Likely: knownState, Valid: text.Matching(`[a-z_]+\+?( by?( \d*)?\+?)?`)}},
	{"NODELIST", fieldHosts, list}, {"REASON", fieldReason, text.Column{Free: true, Valid: text.AnyText, Likely: knownReason}},
	{"NODELIST(REASON) (REASON)", fieldHostsOrReason, text.Column{Free: true, Likely: bracketed, Valid: text.Matching(`\(.*|[^\s(]+`)}},
	{"TRES_ALLOC ALLOCTRES", fieldTRES, list}, {"REQTRES", fieldRequestedTRES, list}, {"TRES_PER_NODE GRES", fieldPerNode, list},
	{"TRES_PER_JOB", fieldPerJob, list}, {"TRES_PER_TASK", fieldPerTask, list}, {"TASKS", fieldTasks, number},
	{"CPUS NCPUS ALLOCCPUS REQCPUS", fieldCPUs, number}, {"NODES NNODES ALLOCNODES", fieldNodes, number}, {"REQMEM", fieldMemory, optional},
	{"SUBMIT SUBMIT_TIME", fieldSubmit, moment}, {"START START_TIME", fieldStart, moment}, {"END END_TIME", fieldEnd, moment},
	{"TIME ELAPSED", fieldElapsed, period}, {"ELAPSEDRAW", fieldElapsedSeconds, number}, {"TIME_LIMIT TIMELIMIT TIMELIMITRAW", fieldLimit, period},
	{"DEPENDENCY", fieldDependency, list}, {"EXITCODE EXIT_CODE", fieldExit, text.Column{Valid: text.Matching(`[\d:]+`)}},
	{"WORK_DIR WORKDIR", fieldWorkDir, text.Column{Free: true, Optional: true, Valid: text.Matching(`(?s)[/(].*`)}},
	{"PRIORITY", fieldPriority, number}, {"TOTALCPU", fieldCPUTime, period}, {"MAXRSS", fieldPeakMemory, optional},
	{"COMMAND COMMENT SUBMITLINE", ignored, phrase}, {"TIME_LEFT CPUTIME", ignored, period}, {"MIN_CPUS MIN_MEMORY CPUS_PER_TASK UID", ignored, number},
}

// headingOf also knows a heading that a narrow column cut short, if only one starts that way.
func headingOf(name string) (heading, bool) {
	var found []heading
	for _, h := range jobHeadings {
		names := strings.Fields(h.names)
		if slices.Contains(names, name) {
			return h, true
		}
		if len(name) > 2 && slices.ContainsFunc(names, func(full string) bool { return strings.HasPrefix(full, strings.TrimSuffix(name, "+")) }) {
			found = append(found, h)
		}
	}
	if name == "NODE" {
		return headingOf("NODES")
	}
	if len(found) != 1 {
		return heading{column: unknown}, false
	}
	return found[0], true
}

var nodeHeadings = map[string]text.Column{
	"NODELIST": {Free: true, Valid: list.Valid}, "HOSTNAMES": word, "PARTITION": word, "AVAIL": word, "TIMELIMIT": period, "NODES": number, "STATE": {Valid: text.Matching(`[a-z]\S*`)},
	"CPUS": number, "CPUS(A/I/O/T)": word, "NODES(A/I/O/T)": word, "MEMORY": number, "ALLOCMEM": number, "FREE_MEM": word, "CPU_LOAD": word,
	"GRES": list, "GRES_USED": list, "REASON": words, "USER": word, "TIMESTAMP": moment, "S:C:T": word, "TMP_DISK": number, "WEIGHT": number,
}

// IsTableHeader reports whether the line heads a table of squeue, sacct or sinfo.
func IsTableHeader(line string) bool {
	names, known := text.NewTable(line, "").Names, 0
	for _, name := range names {
		if _, ofNode := nodeHeadings[name]; ofNode {
			known++
		} else if _, ofJob := headingOf(name); ofJob {
			known++
		}
	}
	// A command typed at a prompt names the same columns, but is not made of them alone.
	typed := strings.Contains(line, " -") || strings.Contains(line, "=")
	return !typed && 3*known > len(names) && (listsJobs(names) || slices.Contains(names, "NODELIST") || slices.Contains(names, "HOSTNAMES"))
}

func listsJobs(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return name == "JOBID" || name == "JOB_ID" || name == "JOBIDRAW" })
}

// ReadTable reads a table of squeue, sacct or sinfo by its header, which may follow a "CLUSTER:" line.
func ReadTable(r io.Reader, zone *time.Location, out *model.Listing) error {
	namesCluster := func(line string) bool {
		name, ok := strings.CutPrefix(strings.TrimSpace(line), "CLUSTER: ")
		if ok {
			out.Cluster = name
		}
		return ok
	}
	lines := text.NewLines(r)
	for lines.NextContent() {
		if !namesCluster(lines.Text) && IsTableHeader(lines.Text) {
			break
		}
	}
	header := lines.Text
	if header == "" {
		return cmp.Or(lines.Err(), text.ErrCutOff)
	}
	if lines.Unterminated && strings.HasSuffix(strings.ToUpper(header), "NODELIST(REASON)") {
		return nil // the whole of squeue's usual header, and so an empty queue
	}
	table := text.NewTable(header, lines.TakeRuler())
	table.CutsCells = true
	// squeue -l and sinfo -l print the date above each header.
	other := func(line string) bool {
		return namesCluster(line) || text.Time(strings.TrimSpace(line), zone).Known() && !text.Digits(strings.TrimSpace(line))
	}
	if listsJobs(table.Names) {
		return table.Rows(lines, out, other, jobRows(table, zone, out))
	}
	return table.Rows(lines, out, other, nodeRows(table, zone, out))
}

func jobRows(table *text.Table, zone *time.Location, out *model.Listing) func([]string) error {
	fields := make([]field, len(table.Names))
	// sacct's steps leave the job's own columns blank.
	hasSteps := slices.ContainsFunc(table.Names, func(name string) bool {
		return name == "JOBNAME" || name == "EXITCODE" || name == "ELAPSED" || name == "MAXRSS"
	})
	for i, name := range table.Names {
		h, _ := headingOf(name)
		fields[i], table.Columns[i] = h.field, h.column
		if hasSteps && slices.Contains([]field{fieldUser, fieldPartition, fieldQOS, fieldLimit, fieldPriority, fieldReason, fieldAccount}, h.field) {
			table.Columns[i].Optional = true
		}
	}
	if at := slices.Index(table.Names, "JOBIDRAW"); at >= 0 && slices.Contains(table.Names, "JOBID") {
		fields[at] = ignored
	}
	b := newBuilder(zone)
	return func(cells []string) error {
		var rec record
		for i, cell := range slices.Backward(cells) { // of two columns with one heading, the first counts
			if (fields[i] == fieldTRES || fields[i] == fieldRequestedTRES) && table.Full(i, cell) {
				cell = cell[:strings.LastIndexByte(cell, ',')+1] + cutShort
			}
			rec[fields[i]] = cmp.Or(cell, rec[fields[i]])
		}
		// sacct cuts the end off a long id, which is the part that marks a step.
		if step := rec[fieldName] == "batch" || rec[fieldName] == "extern" || rec[fieldPartition] == "" && slices.Contains(fields, fieldPartition); step && strings.HasSuffix(rec[fieldID], "+") {
			rec[fieldID] = strings.TrimSuffix(rec[fieldID], "+") + ".step"
		}
		out.Cluster = cmp.Or(present(rec[fieldCluster]), out.Cluster)
		return b.addAccounted(&rec, out)
	}
}

func nodeRows(table *text.Table, zone *time.Location, out *model.Listing) func([]string) error {
	for i, name := range table.Names {
		column, known := nodeHeadings[name]
		if table.Columns[i] = column; !known {
			table.Columns[i] = unknown
		}
	}
	nodes := newNodeSet(zone, out)
	return func(cells []string) error {
		get := table.ByHeading(cells)
		rec := nodeRecord{
			names: cmp.Or(get("NODELIST"), get("HOSTNAMES")), partitions: get("PARTITION"), state: get("STATE"), reason: get("REASON"), since: get("TIMESTAMP"),
			cpuStates: get("CPUS(A/I/O/T)"), cpus: get("CPUS"), memory: get("MEMORY"), memoryUsed: get("ALLOCMEM"), gres: get("GRES"), gresUsed: get("GRES_USED"), load: get("CPU_LOAD"),
		}
		named, err := model.HostList(present(rec.names)).Count()
		if counted, ok := text.Int(get("NODES")).Get(); ok && err == nil && counted != named {
			return out.Skip(strings.Join(cells, " ")) // a narrow column has cut the list short
		}
		return nodes.add(rec)
	}
}
