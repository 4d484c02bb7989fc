package gridengine

import (
	"cmp"
	"io"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/rules"
)

// execHost is a host with what qhost -F says of it.
type execHost struct {
	name   string
	values map[string]hostValue
	slots  int // in use, in all its queues
	// miscounted says that the jobs which are known to run on it do not account for its use.
	miscounted bool
}

// hostValue is the tightest of a resource's values on a host. Of a consumable it is what is left.
type hostValue struct {
	text   string
	source byte // 'c' for a consumable, 'f' for a fixed value, and else one that the host measures; 0 for none
}

func (v hostValue) isConfigured() bool { return v.source == 'c' || v.source == 'f' }

// isFixed reports whether the value stays as it is, whatever runs on the host.
func (v hostValue) isFixed(name string) bool {
	describesHardware := name == "arch" || name == "num_proc" ||
		strings.HasSuffix(name, "_total") || strings.HasPrefix(name, "m_")
	return v.source == 'f' || v.source != 0 && v.source != 'c' && describesHardware
}

// instance is a queue on one host.
type instance struct {
	queue       string
	host        *execHost
	slots, used int
	state       string
	drainedFor  string // the reason, if a drain is known to have disabled it

	settings settings
	settled  bool // it is known which of the queue's settings are for this host
	values   map[string]string
}

func (in *instance) name() string { return in.queue + "@" + in.host.name }

func (in *instance) is(letters string) bool { return strings.ContainsAny(in.state, letters) }

func (in *instance) outage() string {
	if in.drainedFor != "" && outageOf(strings.ReplaceAll(in.state, "d", "")) == "" {
		return "drained: " + in.drainedFor
	}
	return outageOf(in.state)
}

// outageOf says why an instance in this state takes no job until an admin acts. It is empty for one that does.
func outageOf(state string) string {
	for _, trouble := range instanceTroubles {
		if strings.ContainsAny(state, strings.Trim(trouble.letters, passing)) {
			return trouble.words
		}
	}
	return ""
}

// passing is the states that an instance's load, its calendar or another queue puts it in for a time.
const passing = "aADCS"

func (in *instance) service() rules.Service {
	if in.outage() != "" {
		return rules.OutOfService
	}
	return rules.InService
}

// ReadHosts reads qhost -xml -q -F.
func (s *Site) ReadHosts(r io.Reader) error {
	root, err := text.ReadXML(r, func(e *text.Element) (bool, error) {
		if e.Name == "host" {
			s.addHost(e)
		}
		return e.Name == "host", nil
	})
	return cmp.Or(err, expectRoot(root, "qhost"))
}

func (s *Site) addHost(e *text.Element) {
	h := &execHost{name: e.Label, values: map[string]hostValue{}}
	s.hosts[h.name] = h
	for _, value := range e.Find("resourcevalue") {
		// A host also shows the cell's values, which are judged by themselves.
		isOwn := len(value.Kind) == 2 && (value.Kind[0] == 'h' || h.name == globalHost)
		if isOwn {
			h.values[value.Label] = hostValue{text: value.Text, source: value.Kind[1]}
		}
	}
	for _, queue := range e.Find("queue") {
		values := map[string]string{}
		for _, value := range queue.Children {
			values[value.Label] = value.Text
		}
		in := &instance{
			queue: queue.Label,
			host:  h,
			slots: text.Int(values["slots"]).Or(0),
			used:  text.Int(values["slots_used"]).Or(0),
			state: values["state_string"],
		}
		h.slots += in.used
		s.instances = append(s.instances, in)
	}
}
