package gridengine

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var jobColumns = map[string]text.Column{
	"JOB-ID": {Required: true, Valid: text.Digits}, "PRIOR": {Valid: text.Matching(`-?[\d.]+`)}, "NAME": {Free: true}, "USER": {},
	"STATE":        {Required: true, Valid: text.Matching(`[a-z]{1,6}`)},
	"SUBMIT/START": {Free: true, Required: true, Valid: text.Matching(`[\d/-]{8,10}[ T]\d\d:\d\d:\d\d[\d.]*`)},
	"QUEUE":        {Optional: true, Valid: text.Matching(`.*[a-z].*`)}, "MASTER": {Optional: true, Valid: text.Matching(`MASTER|SLAVE`)},
	"JCLASS": {Optional: true, Valid: text.Matching(`[a-z].*`)}, "PROJECT": {}, "DEPARTMENT": {},
	"SLOTS": {Optional: true, Valid: text.Digits}, "JA-TASK-ID": {Optional: true, Valid: text.Matching(`\d[\d,:-]*`)},
}

// The jobs of qstat -f have no header. This is where their columns fall.
const fullHeader = " job-ID prior   name       user         state submit/start at     slots ja-task-ID"

func newJobTable(header string) *text.Table {
	table := text.NewTable(strings.Replace(strings.ToLower(header), "start at", "start   ", 1), "")
	for i, name := range table.Names {
		column, known := jobColumns[name]
		if table.Columns[i] = column; !known {
			table.Columns[i].Optional = true
		}
	}
	return table
}

var (
	jobLine      = regexp.MustCompile(`^\s*\d+(\s|$)`)
	instanceLine = regexp.MustCompile(`^\s*(\S+)\s+[BICPTN]+\s+(?:\d+/)?(\d+)/(\d+)\s*(.*)$`)
	resourceLine = regexp.MustCompile(`^\s+(?:Host Resource\(s\):\s+)?[gh][lLcfFv]:(\w+)=(\S*)`)
	requestLine  = regexp.MustCompile(`^\s+([A-Z][\w ()]*):\s*(.*)$`)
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
	slots   share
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
	return q.nodes.finish(out)
}

func (q *queueReader) read(lines *text.Lines, out *model.Listing) error {
	line := lines.Text
	first := strings.ToLower(strings.Fields(line)[0])
	switch {
	case lines.Unterminated && (first == "job-id" || first == "queuename" || text.IsRuler(line)):
		return text.ErrCutOff // qstat prints no header for an empty queue
	case first == "job-id":
		q.table = newJobTable(line)
	case first == "queuename" || text.IsRuler(line):
	case first[0] == '#' || first == "-":
		q.instance, q.host = "", nil // the banner above the waiting jobs
	case jobLine.MatchString(line):
		cells := q.table.Cells(line)
		if err := q.flush(); err != nil || cells != nil && q.start(cells) && (!lines.Unterminated || q.job.CPUs.Known()) {
			return err
		}
		return lines.Reject(out)
	case strings.Contains(first, "@") && instanceLine.MatchString(line):
		parts := instanceLine.FindStringSubmatch(line)
		rest := append(strings.Fields(parts[4]), "", "", "") // load, architecture, states
		q.instance, q.host = parts[1], q.nodes.instance(parts[1], text.Int(parts[2]).Or(0), text.Int(parts[3]).Or(0), rest[2])
		return q.flush()
	case line[0] != ' ' && line[0] != '\t':
		return lines.Reject(out)
	case q.job != nil:
		q.describe(line)
	case q.host != nil:
		if parts := resourceLine.FindStringSubmatch(line); parts != nil {
			q.host.value(parts[1], parts[2])
		}
	}
	return nil
}

func (q *queueReader) start(cells []string) bool {
	get := q.table.ByHeading(cells)
	job := &model.Job{Name: get("NAME"), User: get("USER"), CPUs: text.Int(get("SLOTS"))}
	if !setID(job, get("JOB-ID"), get("JA-TASK-ID")) {
		return false
	}
	job.Priority, _ = text.Float(get("PRIOR"))
	setState(job, get("STATE"))
	if at := text.Time(get("SUBMIT/START"), q.zone); job.State.Active() {
		job.Started = at
	} else {
		job.Submitted = at
	}
	place(job, cmp.Or(get("QUEUE"), q.instance))
	q.job, q.slots, q.section = job, share(q.instance != ""), ""
	return true
}

// describe reads one of the lines that -r adds. A list goes on over lines without a label.
func (q *queueReader) describe(line string) {
	value := strings.TrimSpace(line)
	if parts := requestLine.FindStringSubmatch(line); parts != nil {
		q.section, value = strings.ToLower(parts[1]), strings.TrimSpace(parts[2])
	}
	switch job := q.job; q.section {
	case "full jobname":
		job.Name, job.GPUs, q.section = value, model.Some(0), ""
	case "hard resources":
		asked, _, _ := strings.Cut(value, " (")
		requestAll(job, asked)
	case "hard requested queues":
		job.Queue = cmp.Or(job.Queue, strings.ReplaceAll(value, " ", ""))
	case "granted pe":
		if granted := text.Int(value[strings.LastIndexByte(value, ' ')+1:]); granted.Known() {
			job.CPUs, q.slots = granted, slotsOfJob
		}
	case "predecessor jobs":
		job.Depends = depends(strings.Fields(strings.ReplaceAll(value, ",", " ")))
		setState(job, job.RawState)
	}
}

func (q *queueReader) flush() error {
	job := q.job
	if q.job = nil; job == nil {
		return nil
	}
	return q.jobs.add(job, q.slots)
}

var hostValues = map[string]string{"NCPU": "num_proc", "NPROC": "num_proc", "LOAD": "load_avg", "NLOAD": "np_load_avg", "MEMTOT": "mem_total", "MEMUSE": "mem_used"}

// ReadHosts reads the table of qhost, plain or with -q, -F or -j. It must start with its header.
func ReadHosts(r io.Reader, out *model.Listing) error {
	nodes, lines := newNodeSet(), text.NewLines(r)
	lines.NextContent()
	header := strings.Fields(strings.ToUpper(lines.Text))
	indent := len(lines.Text) - len(strings.TrimLeft(lines.Text, " "))
	var h *host
	for lines.NextContent() {
		line := lines.Text
		words := strings.Fields(line)
		switch instance, resource := instanceLine.FindStringSubmatch(line), resourceLine.FindStringSubmatch(line); {
		case text.IsRuler(line):
		case h != nil && instance != nil:
			nodes.instance(instance[1]+"@"+h.Name, text.Int(instance[2]).Or(0), text.Int(instance[3]).Or(0), strings.TrimSpace(instance[4]))
		case h != nil && resource != nil:
			h.value(resource[1], resource[2])
		case h != nil && strings.Index(line, words[0]) > indent:
		case len(words) == len(header):
			h = nodes.host(words[0])
			for i, name := range header {
				h.value(hostValues[name], words[i])
			}
		default:
			if err := lines.Reject(out); err != nil {
				return err
			}
		}
	}
	if h == nil {
		return cmp.Or(lines.Err(), text.ErrCutOff)
	}
	return cmp.Or(lines.Err(), nodes.finish(out))
}
