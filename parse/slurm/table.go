package slurm

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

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
	other := func(line string) bool { return namesCluster(line) || isDate(line, zone) }
	return readRows(table, zone, out, func(each func([]string) error) error {
		return table.Rows(lines, out, other, each)
	})
}

// readRows fills in the table's columns, and adds the jobs or nodes of the rows for which scan calls each.
func readRows(
	table *text.Table, zone *time.Location, out *model.Listing, scan func(each func(cells []string) error) error,
) error {
	if other, isOther := otherTableOf(table.Names); isOther {
		return errors.New(other.doubt)
	}
	if !listsJobs(table.Names) {
		return scan(nodeRows(table, zone, out))
	}
	jobs := &ledger{builder: newBuilder(zone), out: out, fromSacct: hasHeading(table.Names, "EXITCODE")}
	err := scan(jobRows(table, jobs))
	jobs.close()
	jobs.warnOfStraySteps()
	if isFromSacct(table.Names) {
		dropEarlierRuns(out)
	}
	dropEmptied(out)
	trimEndedRanges(out)
	return err
}

// isDate picks out the line that squeue -l and sinfo -l print above each header.
func isDate(line string, zone *time.Location) bool {
	line = strings.TrimSpace(line)
	return !text.Digits(line) && text.Time(line, zone).Known()
}

// blankInSteps is the job's own fields, which sacct leaves blank in the rows of its steps.
var blankInSteps = []field{fieldUser, fieldPartition, fieldQOS, fieldLimit, fieldPriority, fieldReason, fieldAccount}

// ofJobsOnly is those of them that no version of sacct fills in for a step.
var ofJobsOnly = []field{fieldUser, fieldPartition, fieldQOS, fieldLimit, fieldPriority}

func isFromSacct(names []string) bool {
	return hasHeading(names, "JOBNAME", "EXITCODE", "ELAPSED", "MAXRSS")
}

// describeJobColumns fills in the table's columns, and returns the field that each one holds.
func describeJobColumns(table *text.Table) []field {
	fields := make([]field, len(table.Names))
	fromSacct := isFromSacct(table.Names)
	for i, name := range table.Names {
		h, _ := headingOf(name)
		fields[i] = h.field
		table.Columns[i] = h.column
		if fromSacct && slices.Contains(blankInSteps, h.field) {
			table.Columns[i].Optional = true
		}
	}
	if at := slices.Index(table.Names, "JOBIDRAW"); at >= 0 && hasHeading(table.Names, "JOBID") {
		fields[at] = fieldRawID
	}
	return fields
}

func jobRows(table *text.Table, jobs *ledger) func([]string) error {
	fields := describeJobColumns(table)
	return func(cells []string) error {
		var rec record
		for i, cell := range cells {
			isTRES := fields[i] == fieldTRES || fields[i] == fieldRequestedTRES || fields[i] == fieldTotalUse
			if isTRES && table.Full(i, cell) {
				cell = cell[:strings.LastIndexByte(cell, ',')+1] + cutShort
			}
			rec[fields[i]] = cmp.Or(rec[fields[i]], cell) // of two columns with one heading, the first counts
		}
		if table.Separator() == "" && (isShifted(&rec, fields) || isRemark(&rec, fields)) {
			return jobs.out.Skip(text.Collapsed(strings.Join(cells, " ")))
		}
		rec[fieldHostsOrReason] = withoutRemark(rec[fieldHostsOrReason])
		if isHiddenID(rec[fieldID]) {
			rec[fieldID] = model.UnknownID
		}
		if isCutID(rec[fieldID]) && jobs.isCutStep(&rec, fields) {
			rec[fieldID] += ".step"
		}
		jobs.out.Cluster = cmp.Or(present(rec[fieldCluster]), jobs.out.Cluster)
		return jobs.add(&rec)
	}
}

func describeNodeColumns(table *text.Table) {
	for i, name := range table.Names {
		column, known := nodeHeadings[name]
		if !known {
			column = unknown
		}
		table.Columns[i] = column
	}
}

func nodeRows(table *text.Table, zone *time.Location, out *model.Listing) func([]string) error {
	describeNodeColumns(table)
	nodes := newNodeSet(zone, out)
	return func(cells []string) error {
		get := table.ByHeading(cells)
		rec := nodeRecord{
			names:      cmp.Or(get("NODELIST"), get("HOSTNAMES")),
			partitions: get("PARTITION"),
			state:      get("STATE"),
			reason:     get("REASON"),
			since:      get("TIMESTAMP"),
			cpuStates:  get("CPUS(A/I/O/T)"),
			cpus:       get("CPUS"),
			memory:     get("MEMORY"),
			memoryUsed: get("ALLOCMEM"),
			gres:       get("GRES"),
			gresUsed:   get("GRES_USED"),
			load:       get("CPU_LOAD"),
			features:   get("AVAIL_FEATURES"),
			reasonBy:   get("USER"),
		}
		if availability, limit := get("AVAIL"), get("TIMELIMIT"); availability+limit != "" {
			out.Queues = append(out.Queues, listedQueue(out.Cluster, rec.partitions, availability, limit))
		}
		named, err := model.HostList(present(rec.names)).Count()
		if counted, ok := text.Int(get("NODES")).Get(); ok && err == nil && counted != named {
			return out.Skip(strings.Join(cells, " ")) // a narrow column has cut the list short
		}
		return nodes.add(rec)
	}
}

// listedQueue does not take a draining partition for stopped: it still starts the jobs that it has.
func listedQueue(cluster, name, availability, limit string) model.ListedQueue {
	queue := model.ListedQueue{Cluster: cluster, Name: strings.TrimSuffix(name, "*"), Limit: duration(limit)}
	switch {
	case availability == "down":
		queue.StoppedAs = "down"
	case strings.HasPrefix(availability, "inact"):
		queue.StoppedAs = "inactive"
	}
	return queue
}
