package gridengine

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// wish is an Ask in the cell's own terms, in one parallel environment or none.
type wish struct {
	ask            rules.Ask
	user, project  string
	projectChecked bool // qsub has let the user into it
	layout
	requests []need // by name, with the defaults of the consumables that it does not ask for
	unknown  []string
}

// layout is how a job's slots are put on hosts.
type layout struct {
	environment string
	slots       int
	perHost     int // zero for as many as there is room for
}

// leastOnHost is the fewest slots that the job would have on a host that it uses.
func (l layout) leastOnHost() int { return max(1, l.perHost) }

func (l layout) onOneHost() bool { return l.leastOnHost() == l.slots }

// need is one request.
type need struct {
	*attribute
	value     string
	isDefault bool

	// Of one that takes room:
	resource model.Resource
	amount   int64
	counted  charge
}

func (n need) String() string { return n.name + "=" + n.value }

// onHost is the least that the job would take of it on a host that it uses.
func (n need) onHost(l layout) int64 {
	switch {
	case n.counted == perSlot:
		return n.amount * int64(l.leastOnHost())
	case n.counted == perJob && !l.onOneHost():
		return 0
	}
	return n.amount
}

// wishOf leaves the layout and the requests to be filled in.
func (s *Site) wishOf(ask rules.Ask) wish {
	job := wish{ask: ask, user: ask.User, project: ask.Account}
	accepted := ask.Own[ownProject]
	job.projectChecked = accepted == ask.Account
	if accepted != "" && len(s.projectNames) == 0 {
		job.project = "" // an edit of its account sets only the string for accounting
	}
	if defaults := s.ownSettings.list("default_project"); accepted+ask.Account == "" && len(defaults) > 0 {
		job.project = defaults[0]
	}
	return job
}

// laidOut is the wish with its slots settled, and so its requests.
func (s *Site) laidOut(job wish, l layout) *wish {
	job.layout = l
	if !s.hasSettings() {
		return &job
	}
	values, memoryName := s.requestsOf(job.ask, l.slots)
	byName := map[string]need{}
	for _, a := range s.consumables {
		if amount, _ := a.number(a.byDefault); amount > 0 {
			byName[a.name] = need{attribute: a, value: a.byDefault, isDefault: true}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		a := s.attributes[name]
		switch {
		case a != nil:
			byName[a.name] = need{attribute: a, value: values[name]}
		case name == anyGPU:
			byName[name] = need{attribute: &attribute{name: name, charge: perHost}, value: values[name]}
		default:
			job.unknown = append(job.unknown, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		job.add(byName[name], name == memoryName)
	}
	return &job
}

// anyGPU stands for GPUs at a site that has no resource for them.
const anyGPU = "gpu"

// requestsOf gives what -l would be given for an Ask, and the name of that request which is its memory.
func (s *Site) requestsOf(ask rules.Ask, slots int) (values map[string]string, memoryName string) {
	values = map[string]string{}
	for key, value := range ask.Own {
		if name, isRequest := strings.CutPrefix(key, ownRequest); isRequest {
			values[name] = value
		}
	}
	switch {
	case ask.Unlimited:
		values["h_rt"] = "INFINITY"
	case ask.Time > 0:
		values["h_rt"] = strconv.Itoa(int(ask.Time.Seconds()))
	}
	memoryName = cmp.Or(ask.Own[ownMemory], s.consumableThat(isMemory), "mem_total")
	if each := s.valueOf(ask, model.Memory, memoryName, slots); each > 0 {
		values[memoryName] = sizeText(each)
	}
	gpuName := cmp.Or(ask.Own[ownGPUs], s.consumableThat(isGPU), anyGPU)
	if each := s.valueOf(ask, model.GPUs, gpuName, slots); each > 0 {
		values[gpuName] = strconv.FormatInt(each, 10)
	}
	// An edit brings down with it the lesser limits that would be above the new one.
	for name, value := range values {
		switch {
		case name == "s_rt" && slices.Contains(ask.Restated, model.WallTime) && duration(value).Or(0) > ask.Time:
			values[name] = values["h_rt"]
		case isMemory(name) && slices.Contains(ask.Restated, model.Memory):
			values[name] = sizeText(int64(min(memory(value).Or(0), memory(values[memoryName]).Or(0))))
		}
	}
	return values, memoryName
}

// valueOf is what -l is given for an Ask's memory or GPUs: what the job gave it, or else a share of the total.
func (s *Site) valueOf(ask rules.Ask, resource model.Resource, name string, slots int) int64 {
	wasGiven := ask.Own[ownMemory] == name || ask.Own[ownGPUs] == name
	if wasGiven && !slices.Contains(ask.Restated, resource) {
		return ask.PerNode[resource] + ask.Pieces[0].Needs[resource]
	}
	among := int64(slots)
	if a := s.attributes[name]; a == nil || a.charge == perJob || a.charge == perHost || name == "mem_total" {
		among = int64(ask.FewestNodes())
	}
	return model.RoundUp(ask.Total(resource), among) / among
}

func (s *Site) consumableThat(is func(name string) bool) string {
	for _, a := range s.consumables {
		if is(a.name) {
			return a.name
		}
	}
	return ""
}

// sizeText reads "1500M", or is a number of bytes where that would not be exact.
func sizeText(bytes int64) string {
	if size := model.Bytes(bytes); size > 0 && size%model.KiB == 0 {
		return size.Exact()
	}
	return strconv.FormatInt(bytes, 10)
}

// totals names, for what a host measures of its memory, the most that this can be.
var totals = map[string]string{
	"mem_free": "mem_total", "mem_total": "mem_total", "virtual_free": "virtual_total", "swap_free": "swap_total",
}

func (w *wish) add(n need, isItsMemory bool) {
	amount, isNumber := n.number(n.value)
	n.counted = n.charge
	if n.charge == notConsumed && totals[n.name] != "" {
		n.counted = perHost
	}
	takesRoom := n.counted != notConsumed && !n.isExclusive()
	const most = 1 << 52 // so that no product with slots is an overflow that matters
	if takesRoom && (!isNumber || amount > most || amount != math.Floor(amount)) {
		w.ask.Unread = append(slices.Clone(w.ask.Unread), "-l "+n.String())
	}
	if takesRoom {
		n.amount = int64(min(amount, most, float64(rules.Endless/int64(2*w.slots))))
		n.resource = n.attribute.resource()
	}
	if takesRoom && isItsMemory {
		n.resource = model.Memory
	}
	// Two resources that both look like GPUs are still counted apart.
	if takesRoom && slices.ContainsFunc(w.requests, func(other need) bool { return other.resource == n.resource }) {
		n.resource = model.Resource(n.name + " unit")
	}
	w.requests = append(w.requests, n)
}

func (w *wish) asksFor(name string) (need, bool) {
	at := slices.IndexFunc(w.requests, func(n need) bool { return n.name == name && !n.isDefault })
	if at < 0 {
		return need{}, false
	}
	return w.requests[at], true
}

// slotNeed is the job's slots, as a consumable like any other.
var slotNeed = need{
	attribute: &attribute{name: slotsName, charge: perSlot}, value: "1", isDefault: true,
	resource: model.CPUs, amount: 1, counted: perSlot,
}

// asTaken is the request as the judge is to place it.
func (w *wish) asTaken() rules.Ask {
	ask := w.ask.Clone()
	ask.Account = w.project
	ask.PerNode = rules.Amounts{}
	ask.Spread = nil
	each := w.leastOnHost()
	piece := rules.Piece{Count: w.slots / each, Needs: rules.Amounts{model.CPUs: int64(each)}}
	once := rules.Amounts{}
	for _, n := range w.requests {
		switch {
		case n.isExclusive():
			ask.Exclusive = ask.Exclusive || isTrue(n)
		case n.amount == 0:
		case n.counted == perHost:
			ask.PerNode[n.resource] = n.amount
		case n.counted == perJob && piece.Count > 1:
			once[n.resource] = n.amount
		default:
			piece.Needs[n.resource] = n.onHost(w.layout)
		}
	}
	// Memory that the cell does not count keeps no job out, but is still what the job asks for.
	if asked := w.ask.Total(model.Memory); asked > 0 && !w.counts(model.Memory) {
		piece.Needs[model.Memory] = asked / int64(piece.Count)
	}
	ask.Pieces = []rules.Piece{piece}
	if len(once) > 0 {
		maps.Copy(once, piece.Needs)
		ask.Pieces = []rules.Piece{{Count: 1, Needs: once}, {Count: piece.Count - 1, Needs: piece.Needs}}
	}
	ask.PiecesPerNode = 0
	if w.perHost > 0 {
		ask.PiecesPerNode = 1
	}
	return ask
}

func (w *wish) counts(resource model.Resource) bool {
	return slices.ContainsFunc(w.requests, func(n need) bool { return n.resource == resource })
}

func isTrue(n need) bool {
	value, _ := n.number(n.value)
	return value > 0
}
