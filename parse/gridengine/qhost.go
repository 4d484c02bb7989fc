package gridengine

import (
	"cmp"
	"io"
	"strings"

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

// ReadHosts reads the table of qhost, plain or with -q, -F or -j. It must start with its header.
func ReadHosts(r io.Reader, out *model.Listing) error {
	nodes, lines := newNodeSet(), text.NewLines(r)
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
			// A job, which -j lists under its host.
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
