package gridengine

import (
	"errors"
	"io"
	"math"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// charge is what a consumable is counted for.
type charge uint8

const (
	notConsumed charge = iota
	perSlot
	perJob // once, on its master's host
	perHost
)

var charges = map[string]charge{"YES": perSlot, "JOB": perJob, "HOST": perHost}

// attribute is a row of the complex: something that a job may ask for with -l.
type attribute struct {
	name, shortcut, kind, relation string
	requestable, forced            bool
	charge                         charge
	byDefault                      string // what a job that does not ask for a consumable takes
}

// readComplex reads qconf -sc.
func readComplex(r io.Reader) ([]*attribute, error) {
	const columns = 7 // some forks have more
	var all []*attribute
	lines := text.NewLines(r)
	for lines.NextContent() {
		cells := strings.Fields(lines.Text)
		if len(cells) < columns || strings.HasPrefix(cells[0], "#") {
			continue
		}
		all = append(all, &attribute{
			name:        cells[0],
			shortcut:    cells[1],
			kind:        cells[2],
			relation:    cells[3],
			requestable: cells[4] != "NO",
			forced:      cells[4] == "FORCED",
			charge:      charges[cells[5]],
			byDefault:   cells[6],
		})
	}
	return all, lines.Err()
}

// ReadComplexes reads qconf -sc.
func (s *Site) ReadComplexes(r io.Reader) error {
	all, err := readComplex(r)
	if err != nil {
		return err
	}
	if len(all) == 0 {
		return errors.New("it printed no list of resources")
	}
	s.attributes = map[string]*attribute{}
	for _, a := range all {
		s.attributes[a.shortcut] = a
		s.attributes[a.name] = a
		if a.charge != notConsumed && a.name != slotsName {
			s.consumables = append(s.consumables, a)
		}
		if a.forced {
			s.forced = append(s.forced, a)
		}
	}
	return nil
}

const slotsName = "slots"

func (a *attribute) isExclusive() bool { return a.relation == "EXCL" }

func (a *attribute) isText() bool { return strings.HasSuffix(a.kind, "STRING") || a.kind == "HOST" }

// number reads a value as a count, in bytes or in seconds.
func (a *attribute) number(value string) (float64, bool) {
	value, _, _ = strings.Cut(value, "(") // a resource map names its devices
	switch strings.ToLower(value) {
	case "infinity":
		return math.Inf(1), true
	case "true":
		return 1, true
	case "false":
		return 0, true
	}
	if n, ok := text.Float(value); ok {
		return n, true
	}
	if a.kind == "TIME" {
		span, ok := duration(value).Get()
		return span.Seconds(), ok
	}
	size, ok := memory(value).Get()
	return float64(size), ok
}

// allows compares what a job asks for with a value that jobs do not use up.
func (a *attribute) allows(asked, offered string) answer {
	if a.isText() {
		return a.allowsText(asked, offered)
	}
	want, isNumber := a.number(asked)
	have, offersNumber := a.number(offered)
	if !isNumber || !offersNumber {
		return maybe
	}
	switch a.relation {
	case "<=":
		return surely(want <= have+roundingOf(offered))
	case "<":
		return surely(want < have)
	case ">=":
		return surely(want >= have)
	case ">":
		return surely(want > have)
	case "==":
		return surely(want == have)
	case "!=":
		return surely(want != have)
	}
	return maybe
}

func (a *attribute) allowsText(asked, offered string) answer {
	var same bool
	switch a.kind {
	case "HOST":
		same = matchesHost(asked, offered)
	case "CSTRING":
		same = matches(strings.ToLower(asked), strings.ToLower(offered))
	default:
		same = matches(asked, offered)
	}
	switch a.relation {
	case "==":
		return surely(same)
	case "!=":
		return surely(!same)
	}
	return maybe
}

// roundingOf is how much more a size such as "22.814G" may be than it says.
func roundingOf(value string) float64 {
	_, fraction, _ := strings.Cut(value, ".")
	const printed = len("814G")
	if len(fraction) != printed || text.Digits(fraction) {
		return 0
	}
	return float64(memory("0.0005" + fraction[printed-1:]).Or(0))
}

// resource names what a consumable is counted in, for one that is not the job's memory.
func (a *attribute) resource() model.Resource {
	if a.name == slotsName {
		return model.CPUs
	}
	return resourceNamed(a.name, a.kind == "MEMORY")
}

func resourceNamed(name string, inBytes bool) model.Resource {
	switch {
	case isGPU(name):
		return model.GPUs
	case inBytes:
		return model.BytesOf(name)
	}
	return model.Resource(name + " unit")
}

// answer is ordered so that min is "and", and max is "or".
type answer uint8

const (
	no answer = iota
	maybe
	yes
)

func surely(holds bool) answer {
	if holds {
		return yes
	}
	return no
}

func (a answer) not() answer { return yes - a }
