package pbs

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// What a cell may hold.
var (
	idCell      = text.Column{Required: true, Valid: text.Matching(`\d+(\[\d*\]?)?(\..*|\*)?`)}
	stateCell   = text.Column{Required: true, Valid: text.Matching(`[a-z]`)}
	elapsedCell = text.Column{Free: true, Valid: text.Matching(`--|[\w:>]+( [\d:]+){0,3}`)}
	hostsCell   = text.Column{Optional: true, Valid: text.Matching(`--|\S+/\S+`)}
	figure      = text.Column{Valid: text.Matching(`--|\d[\w:*]*`)}
	word        = text.Column{}
	phrase      = text.Column{Free: true}
)

var tableColumns = map[string]struct {
	attribute string // as qstat -f names it; empty for a column that is not kept as one
	column    text.Column
}{
	"JOB ID":   {"", idCell},
	"NAME":     {"Job_Name", phrase},
	"JOBNAME":  {"Job_Name", phrase},
	"USER":     {"Job_Owner", word},
	"USERNAME": {"Job_Owner", word},
	"QUEUE":    {"queue", word},
	"S":        {"job_state", stateCell},
	"TIME USE": {"", figure}, // CPU time, which is cut short when it is long
	"SESSID":   {"", figure},
	"NDS":      {"Resource_List.nodect", figure},
	"TSK":      {"Resource_List.ncpus", figure},
	"MEMORY":   {"Resource_List.mem", figure},
	"TIME":     {"Resource_List.walltime", figure},
	"ELAPSED":  {"resources_used.walltime", elapsedCell},
	"HOSTS":    {"exec_host", hostsCell},
}

// tableReader holds a job back until the lines under it have been read.
type tableReader struct {
	table  *text.Table
	indent int // of the header
	jobs   *jobSet
	held   *record
	hosts  []string // the lines of them under its row
}

// ReadTable reads the table of qstat, plain or with -a, -n, -s, -t, -w or -x. It must start with its header.
func ReadTable(r io.Reader, options Options, out *model.Listing) error {
	lines := text.NewLines(r)
	lines.NextContent()
	header := lines.Text
	table := text.NewTable(header, lines.TakeRuler())
	if last := len(table.Names) - 1; last > 0 && table.Names[last] == "TIME" {
		table.Names[last] = "ELAPSED"
		table.Extend("HOSTS")
	}
	if !slices.Contains(table.Names, "S") || table.Names[0] != "JOB ID" {
		return text.ErrCutOff
	}
	for i, name := range table.Names {
		table.Columns[i] = tableColumns[name].column
	}
	t := tableReader{table: table, indent: text.Indent(header), jobs: newJobSet(options, out)}
	err := table.Rows(lines, out, t.readOther, t.readRow)
	if t.held == nil && out.Unreadable == 0 {
		return cmp.Or(err, text.ErrCutOff) // qstat prints no header for an empty queue
	}
	return cmp.Or(err, t.addHeld(), t.jobs.flush())
}

func (t *tableReader) readRow(cells []string) error {
	err := t.addHeld()
	t.held = tableRecord(t.table.Names, cells)
	return err
}

func (t *tableReader) addHeld() error {
	if t.held == nil {
		return nil
	}
	if len(t.hosts) > 0 {
		t.held.fields = append(t.held.fields, model.Field{Name: "exec_host", Value: strings.Join(t.hosts, "+")})
		t.hosts = t.hosts[:0]
	}
	return t.jobs.add(t.held)
}

// readOther takes the lines that are no rows: those above a header, and a job's hosts or comment under its row.
func (t *tableReader) readOther(line string) bool {
	content := strings.TrimSpace(line)
	oneWord := !strings.Contains(content, " ")
	namesServer := oneWord && strings.HasSuffix(content, ":")
	topOfHeader := strings.HasPrefix(content, "Req'd") || content == "Est"
	if namesServer || topOfHeader {
		return true
	}
	underRow := t.held != nil && strings.Index(line, content) > t.indent+1
	if underRow && !oneWord {
		t.held.fields = append(t.held.fields, model.Field{Name: "comment", Value: content})
	}
	if underRow && oneWord && hostList.MatchString(content) {
		t.hosts = append(t.hosts, content)
	}
	return underRow
}

func tableRecord(names, cells []string) *record {
	rec := &record{id: cells[0]}
	for i, cell := range cells {
		attribute := tableColumns[names[i]].attribute
		isUnderAMinute := attribute == "Resource_List.walltime" && cell == "00:00"
		known := attribute != "" && cell != "" && cell != "--" && !isUnderAMinute
		if known && strings.HasSuffix(attribute, "walltime") {
			cell, known = withSeconds(cell)
		}
		if known {
			rec.fields = append(rec.fields, model.Field{Name: attribute, Value: cell})
		}
	}
	return rec
}

// withSeconds completes a time that is in hours and minutes. It is false for a cell that is no time.
func withSeconds(cell string) (string, bool) {
	colons := strings.Count(cell, ":")
	if colons == 1 {
		return cell + ":00", true
	}
	return cell, colons == 2
}
