package gridengine

import (
	"cmp"
	"io"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// hostValues names the load value in each of qhost's columns.
var hostValues = map[string]string{
	"NCPU":   "num_proc",
	"NPROC":  "num_proc",
	"LOAD":   "load_avg",
	"NLOAD":  "np_load_avg",
	"MEMTOT": "mem_total",
	"MEMUSE": "mem_used",
}

// someLoad heads the load of rows that came with no header. It is for each CPU in Univa, and otherwise for the host.
const someLoad = "LOAD?"

// layoutUnderHost is that of the jobs which -j lists.
var layoutUnderHost = rowLayout{headed: true, roles: true, classes: true}

// ReadHosts reads the table of qhost, plain or with -q, -F or -j. It must start with its header.
// The times of jobs are taken to be in UTC.
func ReadHosts(r io.Reader, out *model.Listing) error { return readHosts(r, time.UTC, out) }

func readHosts(r io.Reader, zone *time.Location, out *model.Listing) error {
	nodes, jobs, lines := newNodeSet(), newJobSet(out), text.NewLines(r)
	lines.NextContent()
	header := strings.Fields(strings.ToUpper(lines.Text))
	indent := text.Indent(lines.Text)
	var h *host
	for lines.NextContent() {
		line := lines.Text
		if text.IsRuler(line) {
			continue
		}
		words := strings.Fields(line)
		instance := instanceLine.FindStringSubmatch(line)
		resource := resourceLine.FindStringSubmatch(line)
		switch {
		case h != nil && instance != nil:
			nodes.instance(instance[1]+"@"+h.Name, instance[2], instance[3], strings.TrimSpace(instance[4]))
		case h != nil && resource != nil:
			h.resource(resource[1], resource[2], resource[3])
		case h != nil && strings.Index(line, words[0]) > indent:
			if err := h.addJob(line, zone, jobs); err != nil {
				return err
			}
		case len(words) == len(header):
			h = nodes.host(words[0])
			for i, name := range header {
				if name == someLoad && strings.HasPrefix(words[1], "lx2") { // as lx26-amd64, from before Univa
					name = "LOAD"
				}
				h.value(hostValues[name], words[i])
				h.reported = h.reported || name == someLoad && words[i] != "-"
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
	jobs.finish()
	return cmp.Or(lines.Err(), nodes.finish(out))
}

// addJob reads a line that -j prints under a host, if that is a job's row.
func (h *host) addJob(line string, zone *time.Location, jobs *jobSet) error {
	found, ok := layoutUnderHost.split(line)
	if !ok {
		return nil
	}
	queue, _, isUncut := strings.Cut(found.queue, "@")
	switch {
	case found.queue == "" && len(h.Queues) > 0: // with -q it stands under its queue
		queue = h.Queues[len(h.Queues)-1]
	case !isUncut:
		queue = ""
	}
	found.queue = queue + "@" + h.Name
	job, ok := found.job("", zone)
	if !ok {
		return nil
	}
	return jobs.add(job, slotsOfJob)
}

// ReadHostsXML reads qhost -xml, with or without -q and -F.
func ReadHostsXML(r io.Reader, out *model.Listing) error {
	nodes := newNodeSet()
	root, err := text.ReadXML(r, func(e *text.Element) (bool, error) {
		if e.Name != "host" {
			return false, nil
		}
		h := nodes.host(e.Label)
		for _, child := range e.Children {
			if child.Name != "queue" {
				h.resource(child.Kind, child.Label, child.Text)
				continue
			}
			values := map[string]string{}
			for _, value := range child.Children {
				values[value.Label] = value.Text
			}
			nodes.instance(child.Label+"@"+e.Label, values["slots_used"], values["slots"], values["state_string"])
		}
		return true, nil
	})
	return cmp.Or(err, expectRoot(root, "qhost"), nodes.finish(out))
}
