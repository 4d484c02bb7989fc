package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Phrases words the obstacles, those that decide first.
func (r Ruling) Phrases(now time.Time) []string {
	var phrases []string
	for _, obstacle := range r.Obstacles {
		phrases = append(phrases, obstacle.Phrase(now))
	}
	return slices.Compact(phrases)
}

// Phrase implements Obstacle.
func (o Word) Phrase(time.Time) string {
	why := cmp.Or(o.Job.Why, o.Job.Reason, o.Job.State.String())
	switch {
	case o.Means != model.UnknownOutlook:
		return why
	case o.Job.Cause == model.UnknownReason:
		return "hpcq does not know the scheduler's reason, " + cmp.Or(o.Job.Reason, why)
	}
	return "the rules that hpcq can see do not account for the scheduler's reason: " + why
}

// Phrase implements Obstacle.
func (o Rejected) Phrase(time.Time) string {
	const finding = "the scheduler finds no queue that could run it"
	if len(o.Words) == 0 {
		return finding
	}
	return finding + ": " + strings.Join(o.Words[:min(3, len(o.Words))], "; ")
}

// Phrase implements Obstacle.
func (o Behind) Phrase(time.Time) string {
	if o.Job == nil {
		return model.Depends(o.Dependency.Spec + "(failed)").Phrase()
	}
	waits := "waits for job " + o.Job.ID + ", which "
	switch {
	case o.Job.State == model.Pending && o.Means == model.Stuck:
		return waits + "is stuck"
	case o.Job.State == model.Pending && o.Means == model.UnknownOutlook:
		return waits + "may or may not start"
	case o.Job.State == model.Cancelled && !o.Job.Started.Known():
		return waits + "was cancelled before it ran"
	case o.Job.State.Ended():
		return waits + "did not complete"
	}
	return waits + "is " + o.Job.State.String()
}

// Phrase implements Obstacle.
func (Circle) Phrase(time.Time) string { return "its dependencies run in a circle" }

// Phrase implements Obstacle.
func (o Refused) Phrase(time.Time) string { return o.Words }

// Phrase implements Obstacle.
func (o OverLimit) Phrase(time.Time) string {
	asked := o.Resource.Amount(o.Asked)
	switch o.Asked {
	case 0:
		asked = "none"
	case rules.Endless:
		asked = "no limit"
	}
	rule := o.String()
	if o.Stock {
		rule = "the cluster has " + o.Resource.Amount(o.Value)
	}
	return rule + ", and this job asks for " + asked + doubted(o.Doubt)
}

func doubted(doubt *rules.Unseen) string {
	if doubt == nil {
		return ""
	}
	return "; whether that binds depends on " + doubt.What + ", which hpcq cannot see"
}

// Phrase implements Obstacle.
func (o AtLimit) Phrase(now time.Time) string {
	used := o.Used.Or(0)
	if o.Renewal != rules.AsJobsEnd {
		const format = "%s has a budget of %s, of which %d are used, and this job needs %d"
		spent := fmt.Sprintf(format, o.Owner, o.Resource.Amount(o.Value), used, o.Asked)
		return spent + o.Outlasting() + doubted(o.Doubt)
	}
	if o.Stock {
		return o.stockPhrase() + until(o.Until, now) + o.SetAsidePhrase(now)
	}
	rule := strings.TrimSuffix(o.String(), " "+string(model.InTotal))
	share := Quantity(o.Resource, used) + " of them"
	if used >= o.Value {
		share = pick.If(o.Value == 1 || o.Resource.InBytes(), "it", "them")
	}
	accounts := o.Holders.accounts()
	switch {
	case len(o.Holders) == 0:
		return rule + ", with " + Quantity(o.Resource, used) + " in use"
	case len(o.Counts.Accounts) > 1:
		using := pick.If(len(accounts) == 1, " is using ", " are using ")
		jobs := ", in " + o.Holders.named() + until(o.Until, now)
		return rule + ", and " + model.Abridge(accounts, 3) + using + share + jobs
	}
	using := pick.If(len(o.Holders) == 1, " is using ", " are using ")
	return rule + ", and " + o.Holders.named() + using + share + until(o.Until, now)
}

// Outlasting reads "; its use halves every 7d". It is empty unless that is known of a budget.
func (o AtLimit) Outlasting() string { return pick.If(o.Pace == "", "", "; "+o.Pace) }

// stockPhrase reads "both matlab licences are held by job 2".
func (o AtLimit) stockPhrase() string {
	used := o.Used.Or(0)
	var which string
	switch {
	case used == 0:
		return "it needs " + o.Resource.Amount(o.Asked) + ", and there " + pick.If(o.Value == 1, "is ", "are ") +
			Quantity(o.Resource, o.Value)
	case used < o.Value:
		const format = "it needs %s, and %s of the %s"
		which = fmt.Sprintf(format, o.Resource.Amount(o.Asked), Quantity(o.Resource, used),
			Quantity(o.Resource, o.Value))
		which += pick.If(used == 1, " is", " are")
	case o.Value == 1:
		which = "the one " + string(o.Resource) + " is"
	case o.Value == 2:
		which = "both " + string(o.Resource) + "s are"
	default:
		which = "all " + o.Resource.Amount(o.Value) + " are"
	}
	if len(o.Holders) == 0 {
		return which + " in use"
	}
	return which + " held by " + o.Holders.named()
}

// SetAsidePhrase reads ", with 1 reserved for carol (course) until 17:00". It is empty if none is.
func (o AtLimit) SetAsidePhrase(now time.Time) string {
	if len(o.SetAside) == 0 {
		return ""
	}
	parts := make([]string, len(o.SetAside))
	for i, part := range o.SetAside {
		parts[i] = part.String()
		if part.Start > model.TimeOf(now) {
			parts[i] += " from " + model.Moment(part.Start, now)
		}
		if !part.Hidden {
			parts[i] += pick.If(part.End.Known(), " until "+model.Moment(part.End, now), " with no end")
		}
	}
	return ", with " + model.Abridge(parts, 3)
}

func until(end model.Time, now time.Time) string {
	if end <= model.TimeOf(now) {
		return ""
	}
	return ", until " + model.Moment(end, now) + " at the latest"
}

// named reads "job 2", or "jobs 2, 5, 7 and 4 more".
func (h Holders) named() string {
	ids := make([]string, len(h))
	for i, holder := range h {
		ids[i] = holder.Job.ID
	}
	return pick.If(len(h) == 1, "job ", "jobs ") + model.Abridge(ids, 3)
}

func (h Holders) accounts() []string {
	accounts := make([]string, len(h))
	for i, holder := range h {
		accounts[i] = holder.Job.Account
	}
	slices.Sort(accounts)
	return slices.Compact(accounts)
}

// Plural reads "CPUs", "memory" or "time".
func Plural(resource model.Resource) string {
	if resource.InBytes() || resource == model.WallTime {
		return strings.TrimSuffix(string(resource), " byte")
	}
	return strings.TrimPrefix(resource.Amount(2), "2 ")
}

// Quantity is an amount of a resource without the resource's name: "2", "64G" or "12h".
func Quantity(resource model.Resource, n int64) string {
	switch {
	case resource.InBytes():
		return model.Bytes(n).String()
	case resource == model.WallTime:
		return resource.Amount(n)
	}
	return strconv.FormatInt(n, 10)
}

// Phrase implements Obstacle.
func (o Later) Phrase(now time.Time) string {
	if o.Reservation != nil {
		return "its reservation " + o.Reservation.BareName() + " begins at " + model.Moment(o.Until, now)
	}
	return "it is set to start no sooner than " + model.Moment(o.Until, now)
}

// Phrase implements Obstacle.
func (o Unseen) Phrase(time.Time) string { return "hpcq cannot see " + o.What }

// Phrase implements Obstacle.
func (o Unread) Phrase(time.Time) string {
	return "hpcq does not judge this part of its request: " + strings.Join(o.Parts, ", ")
}

// Phrase implements Obstacle.
func (Skipped) Phrase(time.Time) string {
	return "the queue has more different requests than hpcq judges at once"
}
