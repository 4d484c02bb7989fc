package gridengine

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var jobColumns = map[string]text.Column{
	"JOB-ID":       {Required: true, Valid: text.Digits},
	"PRIOR":        {Valid: text.Matching(`-?[\d.]+`)},
	"NAME":         {Free: true},
	"USER":         {},
	"STATE":        {Required: true, Valid: text.Matching(`[a-z]{1,6}`)},
	"SUBMIT/START": {Free: true, Required: true, Valid: text.Matching(`[\d/-]{8,10}[ T]\d\d:\d\d:\d\d[\d.]*`)},
	"QUEUE":        {Optional: true, Valid: text.Matching(`.*[a-z].*`)},
	"MASTER":       {Optional: true, Valid: text.Matching(`MASTER|SLAVE`)},
	"JCLASS":       {Optional: true, Valid: text.Matching(`[a-z].*`)},
	"PROJECT":      {},
	"DEPARTMENT":   {},
	"SLOTS":        {Optional: true, Valid: text.Digits},
	"JA-TASK-ID":   {Optional: true, Valid: text.Matching(`\d[\d,:-]*`)},
}

// The jobs of qstat -f have no header. This is where their columns fall.
const fullHeader = " job-ID prior   name       user         state submit/start at     slots ja-task-ID"

func newJobTable(header string) *text.Table {
	table := text.NewTable(strings.Replace(strings.ToLower(header), "start at", "start   ", 1), "")
	for i, name := range table.Names {
		column, known := jobColumns[name]
		if !known {
			column.Optional = true
		}
		table.Columns[i] = column
	}
	return table
}

var (
	jobLine      = lazy.Compile(`^\s*\d+(\s|$)`)
	instanceLine = lazy.Compile(`^\s*(\S+)\s+[BICPTN]+\s+(?:\d+/)?(\d+)/(\d+)\s*(.*)$`)
	resourceLine = lazy.Compile(`^\s+(?:Host Resource\(s\):\s+)?([gh][lLcfFv]):(\w+)=(\S*)`)
	slaveLine    = lazy.Compile(`^\s+\S+@\S+\s+SLAVE\b`) // of -g t, under its master's row
	requestLine  = lazy.Compile(`^\s+([A-Z][\w ()]*):\s*(.*)$`)
)

// queueReader holds a job back until the lines that -r prints under it have been read.
type queueReader struct {
	zone     *time.Location
	table    *text.Table
	jobs     *jobSet
	nodes    *nodeSet
	instance string
	host     *host

	job     *model.Job
	slots   slotScope
	section string
}

// ReadQueue reads the table of qstat, plain or with -f, -F, -r, -ext or -g. It must start with its header.
func ReadQueue(r io.Reader, zone *time.Location, out *model.Listing) error {
	q := &queueReader{zone: zone, table: newJobTable(fullHeader), jobs: newJobSet(out), nodes: newNodeSet()}
	q.table.Columns[slices.Index(q.table.Names, "SLOTS")].Optional = false
	lines := text.NewLines(r)
	for lines.NextContent() {
		if err := q.read(lines, out); err != nil {
			return err
		}
	}
	if err := cmp.Or(lines.Err(), q.flush()); err != nil {
		return err
	}
	q.jobs.finish()
	q.nodes.explainWaits(out)
	return q.nodes.finish(out)
}

func (q *queueReader) read(lines *text.Lines, out *model.Listing) error {
	line := lines.Text
	first := strings.ToLower(strings.Fields(line)[0])
	isHeader := first == "job-id" || first == "queuename" || text.IsRuler(line)
	switch {
	case isHeader && lines.Unterminated:
		return text.ErrCutOff // qstat prints no header for an empty queue
	case first == "job-id":
		q.table = newJobTable(line)
	case isHeader:
		return nil
	case first[0] == '#' || first == "-": // the banner above the waiting jobs
		q.instance = ""
		q.host = nil
	case jobLine.MatchString(line):
		return q.readJob(lines, out)
	case q.job != nil && slaveLine.MatchString(line):
		_, host, _ := strings.Cut(strings.Fields(line)[0], "@")
		setHosts(q.job, append(q.job.Hosts.Names(), host))
	case strings.Contains(first, "@") && instanceLine.MatchString(line):
		q.startInstance(instanceLine.FindStringSubmatch(line))
		return q.flush()
	case line[0] != ' ' && line[0] != '\t':
		return lines.Reject(out)
	case q.job != nil:
		q.describe(line)
	case q.host != nil:
		if parts := resourceLine.FindStringSubmatch(line); parts != nil {
			q.host.resource(parts[1], parts[2], parts[3])
		}
	}
	return nil
}

func (q *queueReader) readJob(lines *text.Lines, out *model.Listing) error {
	if err := q.flush(); err != nil {
		return err
	}
	cells := q.table.Cells(lines.Text)
	if cells == nil {
		return lines.Reject(out)
	}
	job, ok := q.rowJob(cells)
	cutBeforeSlots := lines.Unterminated && !job.CPUs.Known()
	if !ok || cutBeforeSlots {
		return lines.Reject(out)
	}
	q.job = job
	q.section = ""
	q.slots = slotsOfJob
	if q.instance != "" {
		q.slots = slotsOfInstance
	}
	return nil
}

// startInstance takes the parts of an instanceLine.
func (q *queueReader) startInstance(parts []string) {
	name, used, slots := parts[1], parts[2], parts[3]
	var letters string
	if rest := strings.Fields(parts[4]); len(rest) > 2 { // load, architecture, states
		letters = rest[2]
	}
	q.instance = name
	q.host = q.nodes.instance(name, used, slots, letters)
}

func (q *queueReader) rowJob(cells []string) (*model.Job, bool) {
	get := q.table.ByHeading(cells)
	job := &model.Job{Name: get("NAME"), User: get("USER"), CPUs: text.Int(get("SLOTS"))}
	if !setID(job, get("JOB-ID"), get("JA-TASK-ID")) {
		return job, false
	}
	job.Priority, _ = text.Float(get("PRIOR"))
	setState(job, get("STATE"))
	if at := text.Time(get("SUBMIT/START"), q.zone); job.State.Active() {
		job.Started = at
	} else {
		job.Submitted = at
	}
	place(job, cmp.Or(get("QUEUE"), q.instance))
	return job, true
}

// describe reads one of the lines that -r adds. A list goes on over lines without a label.
func (q *queueReader) describe(line string) {
	value := strings.TrimSpace(line)
	if parts := requestLine.FindStringSubmatch(line); parts != nil {
		q.section = strings.ToLower(parts[1])
		value = strings.TrimSpace(parts[2])
	}
	switch job := q.job; q.section {
	case "full jobname":
		job.Name = value
		job.GPUs = model.Some(0) // -r was given, so what is not listed was not asked for
		q.section = ""
	case "hard resources":
		asked, _, _ := strings.Cut(value, " (")
		requestAll(job, asked)
	case "hard requested queues":
		job.Queue = cmp.Or(job.Queue, strings.ReplaceAll(value, " ", ""))
	case "granted pe":
		if granted := text.Int(value[strings.LastIndexByte(value, ' ')+1:]); granted.Known() {
			job.CPUs = granted
			q.slots = slotsOfJob
		}
	case "predecessor jobs":
		job.Depends = andAfter(job.Depends, afterWhole, strings.Fields(strings.ReplaceAll(value, ",", " ")))
		setState(job, job.RawState)
	case "predecessor array jobs":
		ids := strings.Fields(strings.ReplaceAll(value, ",", " "))
		job.Depends = andAfter(job.Depends, model.AfterAnyCorresponding, ids)
		setState(job, job.RawState)
	}
}

func (q *queueReader) flush() error {
	if q.job == nil {
		return nil
	}
	job := q.job
	q.job = nil
	return q.jobs.add(job, q.slots)
}
