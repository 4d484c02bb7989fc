// Package judge says whether a request will start, and what stands in its way. It does no I/O.
package judge

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
)

// Facts is what a Judge goes by. With only Now, it goes by the scheduler's word on each job.
type Facts struct {
	Now  time.Time
	Book rules.Book
	// Entries has the waiting jobs that are to be judged, and as many of the running ones as are known.
	Entries []rules.Entry
	// Rivals has everyone's waiting jobs, if they were looked up for a job that IsPassedOver.
	Rivals []rules.Entry
	// Jobs has those that others may wait for, to end or to leave a node.
	Jobs []*model.Job
	// Ties says which of those a dependency names.
	Ties backend.Ties
	// Opinions has the scheduler's own, by base id.
	Opinions map[string]rules.Opinion
	// Unseen says why the Book or the Entries are missing.
	Unseen []rules.Unseen
	// InBulk is for judging a whole queue. Busy then has no Holders or Bypass, Reserved has all of its Hosts,
	// and requests past maxEffort are Skipped.
	InBulk bool
	// HidesReservations says that the Book may lack those of others.
	HidesReservations bool
}

// Judge remembers its answers, so a queue costs what its distinct requests do. It serves one goroutine.
type Judge struct {
	facts   Facts
	jobs    backend.Parts
	waiting func() backend.Parts // made when first needed
	asks    map[*model.Job]*rules.Ask
	running []rules.Entry
	within  map[string][]rules.Entry  // the running, by reservation
	leaving map[string][]*model.Job   // by host
	byName  map[namesake][]*model.Job // made when first needed

	ofAsk map[*rules.Ask]Ruling
	ofJob map[*model.Job]*Ruling // nil while it is being worked out
	// openChoices counts the jobs being worked out that need any one of their dependencies.
	openChoices int
	bulk        *bulk // nil unless the facts are InBulk
}

// Ruling is an outlook, with its grounds.
type Ruling struct {
	Outlook model.Outlook
	// Obstacles has those that decide the outlook first. With none, there is room for the job now.
	Obstacles []Obstacle
	// Queue is the one that the obstacles are in, of several the most hopeful, and Ask is the request there.
	Queue string
	Ask   rules.Ask

	hosts         []*rules.Host       // of the queue
	reservations  []rules.Reservation // of others, in the queue
	hasChoice     bool                // the request could run on other terms too
	hasUsageLimit bool                // some limit counts its running jobs, whether or not it is reached
}

// New returns a Judge of the facts.
func New(facts Facts) *Judge {
	j := &Judge{
		facts: facts,
		jobs:  backend.IndexParts(facts.Jobs),
		asks:  make(map[*model.Job]*rules.Ask, len(facts.Entries)),
		ofAsk: map[*rules.Ask]Ruling{},
		ofJob: map[*model.Job]*Ruling{},
	}
	if facts.InBulk {
		j.bulk = newBulk()
	}
	var waiting []*model.Job
	for _, entry := range facts.Entries {
		switch {
		case entry.Job.State.Active():
			j.running = append(j.running, entry)
		case entry.Ask != nil:
			j.asks[entry.Job] = entry.Ask
			waiting = append(waiting, entry.Job)
		}
	}
	j.within = byReservation(j.running)
	j.leaving = leavingByHost(facts.Jobs)
	j.waiting = sync.OnceValue(func() backend.Parts { return backend.IndexParts(waiting) })
	return j
}

// Among is a Judge of the same requests by the same rules, once the jobs have moved on.
func (j *Judge) Among(jobs []*model.Job) *Judge {
	next := *j
	next.facts.Jobs = jobs
	next.jobs = backend.IndexParts(jobs)
	next.byName = nil
	next.ofJob = map[*model.Job]*Ruling{}
	return &next
}

// WithOpinions is a Judge that has the scheduler's own opinions too.
func (j *Judge) WithOpinions(opinions map[string]rules.Opinion) *Judge {
	next := j.Among(j.facts.Jobs)
	next.facts.Opinions = opinions
	return next
}

// AskOf is what a waiting job asks for. It is nil if that is not known.
func (j *Judge) AskOf(job *model.Job) *rules.Ask {
	if ask := j.asks[job]; ask != nil {
		return ask
	}
	if parts := j.waiting().Overlapping(job); len(parts) > 0 {
		return j.asks[parts[0]]
	}
	return nil
}

// Job judges a job in the queue. One that is not waiting gets the zero Ruling.
func (j *Judge) Job(job *model.Job) Ruling {
	if !job.State.Waiting() {
		return Ruling{}
	}
	known, begun := j.ofJob[job]
	switch {
	case known != nil:
		return *known
	case begun && j.openChoices > 0: // another of those dependencies may break the circle
		return Ruling{}.with(Unseen{rules.Unseen{What: "whether the circle in its dependencies will be broken"}})
	case begun:
		return Ruling{}.with(Circle{})
	}
	j.ofJob[job] = nil
	ruling := j.weigh(job, j.request(job))
	j.ofJob[job] = &ruling
	return ruling
}

// request judges what a job asks for, apart from its holds, errors and dependencies.
func (j *Judge) request(job *model.Job) Ruling {
	if job.Shape == model.Single && j.asks[job] != nil {
		return j.ownRequest(job)
	}
	parts := j.waiting().Of(job.Base)
	if len(parts) == 0 || parts[0].Shape != model.Component {
		return j.ownRequest(job)
	}
	// The components of a heterogeneous job start together or not at all.
	var rulings []Ruling
	for _, component := range parts {
		rulings = append(rulings, j.ownRequest(component))
	}
	return slices.MaxFunc(rulings, compareHope)
}

func (j *Judge) ownRequest(job *model.Job) Ruling {
	ask := j.AskOf(job)
	if ask == nil {
		return j.withOpinion(job, j.blind(unseenRequest))
	}
	return j.withOpinion(job, j.rulingOn(ask))
}

// rulingOn is Request, worked out once for all the jobs that share the Ask.
func (j *Judge) rulingOn(ask *rules.Ask) Ruling {
	ruling, known := j.ofAsk[ask]
	if !known && j.bulk.isSpent() {
		return Ruling{}.with(Skipped{})
	}
	if !known {
		ruling = j.Request(*ask)
		j.ofAsk[ask] = ruling
	}
	return ruling
}

// Request judges a request in the best of its queues.
func (j *Judge) Request(ask rules.Ask) Ruling {
	rulings := j.InEachQueue(ask)
	if len(rulings) == 0 {
		return j.blind("the rules of its queue")
	}
	best := slices.MinFunc(rulings, compareHope)
	best.hasChoice = len(rulings) > 1
	return best
}

// InEachQueue judges a request in each queue that it could run in. It is empty without a Book.
func (j *Judge) InEachQueue(ask rules.Ask) []Ruling {
	if j.facts.Book == nil {
		return nil
	}
	var rulings []Ruling
	for _, terms := range j.facts.Book.Terms(ask) {
		rulings = append(rulings, j.inQueue(terms))
	}
	return rulings
}

// Elsewhere names the queues, beside its own, in which a request would start as it is.
func (j *Judge) Elsewhere(ask rules.Ask) []string {
	if j.facts.Book == nil {
		return nil
	}
	var names []string
	own := ask.Queues
	for _, name := range j.facts.Book.Queues() {
		ask.Queues = []string{name}
		if !slices.Contains(own, name) && j.Request(ask).Outlook == model.Starts {
			names = append(names, name)
		}
	}
	return names
}

const unseenRequest = "what the job asks for"

// blind is the ruling on a request that cannot be compared with the rules. lacking is why, if there is a Book.
func (j *Judge) blind(lacking string) Ruling {
	if j.facts.Book == nil {
		lacking = wholeSite
	}
	unseen := j.facts.Unseen
	if len(unseen) == 0 {
		unseen = []rules.Unseen{{What: lacking}}
	}
	return Ruling{}.with(unseenObstacles(unseen)...)
}

// with adds obstacles, and works the outlook out again.
func (r Ruling) with(obstacles ...Obstacle) Ruling {
	r.Obstacles = slices.Concat(r.Obstacles, obstacles)
	slices.SortStableFunc(r.Obstacles, func(a, b Obstacle) int { return compareGloom(b, a) })
	for i, obstacle := range r.Obstacles {
		if len(r.Obstacles) > 1 {
			r.Obstacles[i] = amongOthers(obstacle)
		}
	}
	r.Outlook = model.Starts
	if len(r.Obstacles) > 0 {
		r.Outlook = r.Obstacles[0].Outlook()
	}
	return r
}

// amongOthers is an obstacle of a job that has more in its way, and so could not start now however short it were.
func amongOthers(obstacle Obstacle) Obstacle {
	switch o := obstacle.(type) {
	case Reserved:
		o.Within = 0
		return o
	case Busy:
		o.Bypass = nil
		return o
	}
	return obstacle
}

// without drops obstacles, and works the outlook out again.
func (r Ruling) without(drop func(Obstacle) bool) Ruling {
	r.Obstacles = slices.DeleteFunc(slices.Clone(r.Obstacles), drop)
	return r.with()
}

var gloom = map[model.Outlook]int{model.Starts: 0, model.UnknownOutlook: 1, model.Stuck: 2}

// compareHope puts the better outlook first, then one that an admin can mend, then the one with less in its way.
// Of queues that all allow too little time, that is the one which allows the most.
func compareHope(a, b Ruling) int {
	switch {
	case a.Outlook != b.Outlook:
		return gloom[a.Outlook] - gloom[b.Outlook]
	case a.OnlyOutage() && !b.OnlyOutage():
		return -1
	case b.OnlyOutage() && !a.OnlyOutage():
		return 1
	}
	return cmp.Or(
		len(a.Deciding())-len(b.Deciding()),
		cmp.Compare(b.LongestAllowed(), a.LongestAllowed()),
		len(a.Obstacles)-len(b.Obstacles),
	)
}

// LongestAllowed is the tightest of the limits on time that decide the outlook. It is zero if none does.
func (r Ruling) LongestAllowed() time.Duration {
	var limits []int64
	for _, obstacle := range r.Deciding() {
		if over, ok := obstacle.(OverLimit); ok && over.Resource == model.WallTime && !over.Minimum {
			limits = append(limits, over.Value)
		}
	}
	if len(limits) == 0 {
		return 0
	}
	return time.Duration(slices.Min(limits)) * time.Second
}

// Deciding is the obstacles that have the ruling's outlook.
func (r Ruling) Deciding() []Obstacle {
	return r.without(func(o Obstacle) bool { return o.Outlook() != r.Outlook }).Obstacles
}

// OnlyOutage reports whether the request is stuck only because a queue is closed or nodes are out of service.
func (r Ruling) OnlyOutage() bool {
	isRule := func(o Obstacle) bool { return !IsOutage(o) }
	return r.Outlook == model.Stuck && !slices.ContainsFunc(r.Deciding(), isRule)
}

// IsOutage reports whether an obstacle is a closed queue, or nodes that are out of service.
func IsOutage(o Obstacle) bool {
	refused, isRefusal := o.(Refused)
	_, areOut := o.(NodesOut)
	return areOut || isRefusal && refused.Gate == rules.QueueClosed
}

// Find returns the first obstacle of a type.
func Find[T Obstacle](r Ruling) (found T, ok bool) {
	for _, obstacle := range r.Obstacles {
		if typed, is := obstacle.(T); is {
			return typed, true
		}
	}
	return found, false
}

const wholeSite = "the site's rules and nodes"

// IsWholeSite reports whether the obstacle is that none of the site's rules can be seen.
func IsWholeSite(obstacle Obstacle) bool {
	unseen, _ := obstacle.(Unseen)
	return unseen.What == wholeSite
}
