package pbs

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var (
	figure = text.Column{Valid: text.Matching(`--|\d[\w:*]*`)}

	tableColumns = map[string]struct {
		attribute string
		column    text.Column
	}{
		"JOB ID": {"", text.Column{Required: true, Valid: text.Matching(`\d+(\[\d*\]?)?(\..*|\*)?`)}},
		"NAME":   {"Job_Name", text.Column{Free: true}}, "JOBNAME": {"Job_Name", text.Column{Free: true}},
		"USER": {"Job_Owner", text.Column{}}, "USERNAME": {"Job_Owner", text.Column{}}, "QUEUE": {"queue", text.Column{}},
		"S": {"job_state", text.Column{Required: true, Valid: text.Matching(`[a-z]`)}},
		// The first is CPU time, and is cut short when it is long.
		"TIME USE": {"", figure}, "SESSID": {"", figure}, "NDS": {"Resource_List.nodect", figure}, "TSK": {"Resource_List.ncpus", figure},
		"MEMORY": {"Resource_List.mem", figure}, "TIME": {"Resource_List.walltime", figure},
		"ELAPSED": {"resources_used.walltime", text.Column{Free: true, Valid: text.Matching(`--|[\w:>]+( [\d:]+){0,3}`)}},
		"HOSTS":   {"exec_host", text.Column{Optional: true, Valid: text.Matching(`--|\S+/\S+`)}},
	}
)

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
	jobs := newJobSet(options, out)
	var held *record // until the lines under it have been read
	flush := func() error {
		if held == nil {
			return nil
		}
		return jobs.add(held)
	}
	indent := len(header) - len(strings.TrimLeft(header, " "))
	other := func(line string) bool {
		words := strings.TrimSpace(line)
		switch under := strings.Index(line, words) > indent+1; {
		case strings.HasPrefix(words, "Req'd") || words == "Est" || strings.HasSuffix(words, ":") && !strings.Contains(words, " "):
		case !under || held == nil:
			return false
		case strings.Contains(words, " "):
			held.fields = append(held.fields, model.Field{Name: "comment", Value: words})
		}
		return true
	}
	err := table.Rows(lines, out, other, func(cells []string) error {
		err := flush()
		held = tableRecord(table.Names, cells)
		return err
	})
	if held == nil && out.Unreadable == 0 {
		return cmp.Or(err, text.ErrCutOff) // qstat prints no header for an empty queue
	}
	return cmp.Or(err, flush(), jobs.flush())
}

func tableRecord(names, cells []string) *record {
	rec := &record{id: cells[0]}
	for i, cell := range cells {
		attribute := tableColumns[names[i]].attribute
		if strings.HasSuffix(attribute, "walltime") && strings.Count(cell, ":") == 1 {
			cell += ":00" // hours and minutes
		}
		if attribute != "" && cell != "--" && (!strings.HasSuffix(attribute, "walltime") || strings.Count(cell, ":") == 2) {
			rec.fields = append(rec.fields, model.Field{Name: attribute, Value: cell})
		}
	}
	return rec
}
