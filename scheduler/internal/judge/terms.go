package judge

import (
	"cmp"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// inQueue compares a request with one queue's terms.
func (j *Judge) inQueue(terms rules.Terms) Ruling {
	terms.Hosts = j.withUseWithin(terms)
	ruling := Ruling{Queue: terms.Queue, Ask: terms.Ask, hosts: terms.Hosts, reservations: terms.Reservations}
	var obstacles, closures []Obstacle // to open the queue is no help while something else is in the way
	for _, refusal := range terms.Refusals {
		if refusal.Gate == rules.QueueClosed {
			closures = append(closures, Refused{refusal})
		} else {
			obstacles = append(obstacles, Refused{refusal})
		}
	}
	for _, bound := range terms.Bounds {
		ruling.hasUsageLimit = ruling.hasUsageLimit || !bound.OnRequest()
		if obstacle := j.limit(terms.Ask, bound); obstacle != nil {
			obstacles = append(obstacles, obstacle)
		}
	}
	if terms.Opens != nil {
		obstacles = append(obstacles, Later{Until: terms.Opens.Start, Reservation: terms.Opens})
	}
	if terms.Ask.Begin > model.TimeOf(j.facts.Now) {
		obstacles = append(obstacles, Later{Until: terms.Ask.Begin})
	}
	if !terms.HostsUnseen {
		obstacles = append(obstacles, doubtingHosts(j.sharedRoom(terms), terms.MoreHosts)...)
	}
	obstacles = slices.Concat(obstacles, closures, unseenObstacles(terms.Unseen))
	if len(terms.Ask.Unread) > 0 {
		obstacles = append(obstacles, Unread{Parts: terms.Ask.Unread})
	}
	return ruling.with(obstacles...)
}

// doubtingHosts takes back a finding that the hosts will never do, where the queue has more than are known.
func doubtingHosts(obstacles []Obstacle, more *rules.Unseen) []Obstacle {
	isFinal := func(o Obstacle) bool { return o.Outlook() == model.Stuck }
	if more != nil && slices.ContainsFunc(obstacles, isFinal) {
		return []Obstacle{Unseen{*more}}
	}
	return obstacles
}

func unseenObstacles(unseen []rules.Unseen) []Obstacle {
	var obstacles []Obstacle
	for _, u := range unseen {
		obstacles = append(obstacles, Unseen{u})
	}
	return obstacles
}

// limit is nil for one that leaves room for the job. A maximum for each node is judged with the nodes.
func (j *Judge) limit(ask rules.Ask, bound rules.Bound) Obstacle {
	switch {
	case bound.Minimum && bound.Asked < bound.Value:
		return OverLimit{bound}
	case bound.Minimum || bound.Per == model.PerNode:
		return nil
	case bound.MayOverdraw && bound.Used.Or(0) < bound.Value:
		return nil
	case bound.Asked > bound.Value && !bound.MayOverdraw:
		return OverLimit{bound}
	case bound.OnRequest():
		return nil
	}
	isHarmless := func(part rules.SetAside) bool { return !j.overlaps(ask, part.Reservation) }
	bound.SetAside = slices.DeleteFunc(slices.Clone(bound.SetAside), isHarmless)
	reserved, forGood := j.setAside(ask, bound)
	if used, counted := bound.Used.Get(); counted && used+reserved+bound.Asked <= bound.Value {
		return nil
	}
	var holders Holders
	switch {
	case bound.Held != nil:
		holders = holdersBy(j.running, func(entry rules.Entry) int64 { return bound.Held[entry.Job.ID] })
	case bound.Renewal == rules.AsJobsEnd:
		holders = j.holdersIn(bound.Resource, bound.Counts)
	}
	// The scheduler's own count goes first, since a site may hide other users' jobs.
	used := bound.Used.Or(holders.total())
	excess := used + reserved + bound.Asked - bound.Value
	if excess <= 0 || bound.Asked == 0 && bound.Renewal == rules.AsJobsEnd {
		return nil
	}
	bound.Used = model.Some(used)
	return AtLimit{
		Bound: bound, Holders: holders, Until: holders.release(excess),
		LeftTooFew: forGood > 0 && forGood+bound.Asked > bound.Value,
	}
}

// setAside is how much of a stock is reserved, and how much of that is known never to come free for the job.
func (j *Judge) setAside(ask rules.Ask, bound rules.Bound) (all, forGood int64) {
	for _, part := range bound.SetAside {
		all += part.Amount
		if !part.Hidden && j.forGood(ask, part.Reservation) {
			forGood += part.Amount
		}
	}
	return all, forGood
}

// Holder is a running job, with how much it has of something that another job waits for.
type Holder struct {
	Job    *model.Job
	Amount int64
}

// Holders is in the order in which they reach their time limits.
type Holders []Holder

func holdersOf(running []rules.Entry, resource model.Resource, counts func(*model.Job) bool) Holders {
	return holdersBy(running, func(entry rules.Entry) int64 {
		amount := entry.Holds[resource]
		if resource == model.RunningJobs {
			amount = 1
		}
		if amount == 0 || !counts(entry.Job) {
			return 0
		}
		return amount
	})
}

func holdersBy(running []rules.Entry, amountOf func(rules.Entry) int64) Holders {
	var holders Holders
	for _, entry := range running {
		if amount := amountOf(entry); amount > 0 {
			holders = append(holders, Holder{Job: entry.Job, Amount: amount})
		}
	}
	slices.SortStableFunc(holders, func(a, b Holder) int { return cmp.Compare(latestEnd(a.Job), latestEnd(b.Job)) })
	return holders
}

const never = model.Time(1 << 60)

func latestEnd(job *model.Job) model.Time {
	limit, limited := job.Limit.Get()
	if !limited || !job.Started.Known() {
		return never
	}
	return job.Started + model.Time(limit.Seconds())
}

func (h Holders) total() int64 {
	var total int64
	for _, holder := range h {
		total += holder.Amount
	}
	return total
}

// release is when so much will have been given back, at the latest. It is zero if that is not known.
func (h Holders) release(amount int64) model.Time {
	for _, holder := range h {
		amount -= holder.Amount
		if end := latestEnd(holder.Job); amount <= 0 && end != never {
			return end
		}
	}
	return 0
}
