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
	slaveLine    = lazy.Compile(`^\s+\S+@\S+\s+(\S+\s+)?SLAVE\b`) // of -g t, under its master's row
	requestLine  = lazy.Compile(`^\s+([A-Z][\w ()]*):\s*(.*)$`)
)

// queueReader holds a job back until the lines that -r prints under it have been read.
type queueReader struct {
	zone     *time.Location
	table    *text.Table
	byWords  *rowLayout // for rows that may have lost their alignment; it takes the place of the table
	partial  bool       // some queue instances are not shown
	isPicked bool       // the command chose among them
	jobs     *jobSet
	nodes    *nodeSet
	loadName string // that of the column of qstat -f, if its header is there
	instance string
	host     *host

	job     *model.Job
	slots   slotScope
	section string
	isNamed bool // by a line of -r
}

// ReadQueue reads the table of qstat, plain or with -f, -F, -r, -ext or -g. It must start with its header.
func ReadQueue(r io.Reader, zone *time.Location, out *model.Listing) error {
	return readQueue(r, &queueReader{zone: zone}, out)
}

func readQueue(r io.Reader, q *queueReader, out *model.Listing) error {
	q.jobs = newJobSet(out)
	q.nodes = newNodeSet()
	q.nodes.lacksQueues = q.isPicked
	q.table = newJobTable(fullHeader)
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
	if !q.partial {
		explainWaits(out.Jobs, q.nodes.nodes())
	}
	return q.nodes.finish(out)
}

func (q *queueReader) read(lines *text.Lines, out *model.Listing) error {
	line := lines.Text
	first := strings.ToLower(strings.Fields(line)[0])
	isHeader := first == "job-id" || first == "queuename" || text.IsRuler(line)
	switch {
	case isHeader && lines.Unterminated:
		return text.ErrCutOff // qstat prints no header for an empty queue
	case first == "job-id" && q.byWords != nil:
		q.byWords = new(layoutOf(line))
	case first == "job-id":
		q.table = newJobTable(line)
	case first == "queuename" && strings.Contains(line, "load_avg"):
		q.loadName = "load_avg"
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
	case q.job != nil && q.isNamed && text.HasPrefixFold(strings.TrimSpace(line), "Full jobname:"):
		q.host = nil
		return q.flush() // what follows is of a job whose row was left out
	case q.job != nil:
		q.describe(line)
	case q.host != nil:
		if parts := resourceLine.FindStringSubmatch(line); parts != nil {
			q.host.resource(parts[1], parts[2], parts[3])
		} else {
			q.host.explain(strings.TrimSpace(line))
		}
	}
	return nil
}

func (q *queueReader) readJob(lines *text.Lines, out *model.Listing) error {
	if err := q.flush(); err != nil {
		return err
	}
	found, ok := q.split(lines.Text)
	if !ok {
		return lines.Reject(out)
	}
	// No instance holds a job that waits: the banner above it was left out.
	if strings.Contains(found.state, "qw") {
		q.instance = ""
		q.host = nil
	}
	job, ok := found.job(q.instance, q.zone)
	hasNoSlots := q.byWords != nil && q.byWords.roles
	cutBeforeSlots := lines.Unterminated && !job.CPUs.Known() && !hasNoSlots
	if !ok || cutBeforeSlots {
		return lines.Reject(out)
	}
	q.job = job
	q.section = ""
	q.isNamed = false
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
	rest := strings.Fields(parts[4]) // load, architecture, states
	if len(rest) > 2 {
		letters = rest[2]
	}
	q.instance = name
	q.host = q.nodes.instance(name, used, slots, letters)
	if len(rest) > 1 {
		q.host.value(q.loadName, rest[0])
	}
}

func (q *queueReader) split(line string) (jobRow, bool) {
	if q.byWords != nil {
		found, ok := q.byWords.split(line)
		if found.role != "" {
			q.byWords.roles = true
		}
		return found, ok
	}
	cells := q.table.Cells(line)
	if cells == nil {
		return jobRow{}, false
	}
	get := q.table.ByHeading(cells)
	return jobRow{
		number: get("JOB-ID"), priority: get("PRIOR"), name: get("NAME"), user: get("USER"), state: get("STATE"),
		at: get("SUBMIT/START"), queue: get("QUEUE"), slots: get("SLOTS"), tasks: get("JA-TASK-ID"),
	}, true
}

// job takes the queue instance under which the row stands, if there is one.
func (r jobRow) job(instance string, zone *time.Location) (*model.Job, bool) {
	job := &model.Job{Name: r.name, User: r.user, CPUs: text.Int(r.slots)}
	if !setID(job, r.number, r.tasks) {
		return job, false
	}
	job.Priority, _ = text.Float(r.priority)
	setState(job, r.state)
	if at := text.Time(r.at, zone); job.State.Active() {
		job.Started = at
	} else {
		job.Submitted = at
	}
	place(job, cmp.Or(r.queue, instance))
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
		q.isNamed = true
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
