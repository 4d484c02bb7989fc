package gridengine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

func (r *jobRecord) Job() *model.Job { return r.job }

func (r *jobRecord) Paths() rules.Paths { return r.paths }

func (r *jobRecord) Asks() model.Amendment {
	asks := model.Amendment{
		Time:    cmp.Or(r.limit("h_rt"), r.limit("s_rt")),
		CPUs:    r.slots,
		GPUs:    model.Some(0),
		Queue:   r.job.Queue,
		Account: r.account,
	}
	if r.customs.HasProjects {
		asks.Account = r.job.Account
	}
	if largest := r.largestMemory(); largest.Name != "" {
		asks.Memory = memory(largest.Value).Or(0) * model.Bytes(r.times(largest.Name))
	}
	if at := r.gpusAt(); at >= 0 {
		amount, _, _ := strings.Cut(r.hard[at].Value, "(")
		asks.GPUs = model.Some(count(amount).Or(0) * r.times(r.hard[at].Name))
	}
	return asks
}

func (r *jobRecord) at(name string) int {
	return slices.IndexFunc(r.hard, func(request model.Field) bool { return request.Name == name })
}

func (r *jobRecord) gpusAt() int {
	return slices.IndexFunc(r.hard, func(request model.Field) bool { return isGPU(request.Name) })
}

// limit is zero for one that is not asked for, or is infinite.
func (r *jobRecord) limit(name string) time.Duration {
	if at := r.at(name); at >= 0 {
		return duration(r.hard[at].Value).Or(0)
	}
	return 0
}

func (r *jobRecord) largestMemory() model.Field {
	var largest model.Field
	for _, request := range r.hard {
		if isMemory(request.Name) && memory(request.Value).Or(0) > memory(largest.Value).Or(0) {
			largest = request
		}
	}
	return largest
}

// times is how often a request counts: for each slot, unless the site has it count once.
func (r *jobRecord) times(name string) int {
	if slices.Contains(r.customs.CountedOnce, name) {
		return 1
	}
	return r.slots
}

func (r *jobRecord) set(name, value string) {
	if at := r.at(name); at >= 0 {
		r.hard[at].Value = value
	} else {
		r.hard = append(r.hard, model.Field{Name: name, Value: value})
	}
}

// Amend gives qalter the whole list of hard requests, since -l replaces it.
func (r *jobRecord) Amend(to model.Amendment) (rules.Rewrite, error) {
	if to.QOS != "" {
		return rules.Rewrite{}, rules.NoQOS(model.GridEngine)
	}
	after := *r
	after.hard = slices.Clone(r.hard)
	after.setTime(model.RoundUp(to.Time, time.Second))
	if err := cmp.Or(after.setSlots(to.CPUs), after.setGPUs(to.GPUs)); err != nil {
		return rules.Rewrite{}, err
	}
	after.setMemory(to.Memory)

	rewrite := rules.Rewrite{Gives: model.Amendment{Queue: to.Queue, Account: to.Account}.Over(after.Asks())}
	command := []string{"qalter"}
	if !slices.Equal(after.hard, r.hard) {
		list, err := requestList(after.hard)
		if err != nil {
			return rules.Rewrite{}, err
		}
		command = append(command, "-l", list)
	}
	if to.CPUs > 0 && r.environment != "" {
		command = append(command, "-pe", r.environment, strconv.Itoa(to.CPUs))
		rewrite.Pieces = to.CPUs
		rewrite.Narrows = r.slotsVary
	}
	switch {
	case rewrite.Narrows:
		rewrite.Warnings = []string{"It will ask for exactly " + model.Plural(to.CPUs, "slot") + ", not a range."}
	case r.slotsVary && to.Resizes():
		const format = "It asks for a range of slots. These totals are for %d, and can grow with more."
		rewrite.Warnings = []string{fmt.Sprintf(format, r.slots)}
	}
	if to.Queue != "" {
		command = append(command, "-q", to.Queue)
	}
	if to.Account != "" {
		command = append(command, r.accountFlag(), to.Account)
	}
	if len(command) > 1 {
		rewrite.Commands = [][]string{command}
	}
	return rewrite, nil
}

// accountFlag sets the project, which limits and shares go by, or at a site with none the accounting string.
func (r *jobRecord) accountFlag() string {
	if r.customs.HasProjects {
		return "-P"
	}
	return "-A"
}

func requestList(requests []model.Field) (string, error) {
	entries := make([]string, len(requests))
	for i, request := range requests {
		if request.Value == "" || strings.ContainsAny(request.Value, ", \t\n\"'") {
			const format = "qalter must be given all its requests again, and would misread %s=%q; submit it again"
			return "", fmt.Errorf(format, request.Name, request.Value)
		}
		entries[i] = request.Name + "=" + request.Value
	}
	return strings.Join(entries, ","), nil
}

// setTime keeps the notice that a soft limit gives before the hard one, if there is time for it.
func (r *jobRecord) setTime(limit time.Duration) {
	hard, soft := r.limit("h_rt"), r.limit("s_rt")
	switch {
	case limit == 0:
	case soft == 0:
		r.set("h_rt", model.Clock(limit))
	case hard == 0:
		r.set("s_rt", model.Clock(limit))
	default:
		notice := max(0, hard-soft)
		if notice >= limit {
			notice = 0
		}
		r.set("h_rt", model.Clock(limit))
		r.set("s_rt", model.Clock(limit-notice))
	}
}

func (r *jobRecord) setSlots(slots int) error {
	if slots > 1 && r.environment == "" {
		return errors.New("it has no parallel environment, and so one CPU; choose one with qalter -pe NAME SLOTS")
	}
	r.slots = cmp.Or(slots, r.slots)
	return nil
}

func (r *jobRecord) setGPUs(wanted model.Opt[int]) error {
	total, given := wanted.Get()
	at := r.gpusAt()
	name := r.customs.GPUs
	if at >= 0 {
		name = r.hard[at].Name
	}
	switch {
	case !given || total == 0 && at < 0:
		return nil
	case name == "":
		return errors.New("this site has no resource that hpcq knows for GPUs; qconf -sc lists what there is")
	case at >= 0 && strings.Contains(r.hard[at].Value, "("):
		return errors.New("it asks for particular GPUs; submit it again")
	}
	each, err := rules.EvenShare(total, model.GPUs, r.times(name), "slot")
	if err == nil {
		r.set(name, strconv.Itoa(each))
	}
	return err
}

// setMemory changes the largest of the job's requests for memory, and any that would be above it.
func (r *jobRecord) setMemory(total model.Bytes) {
	if total == 0 {
		return
	}
	largest := r.largestMemory()
	for _, request := range r.hard {
		amount := memory(request.Value).Or(0)
		share := total.Share(r.times(request.Name))
		follows := amount > share || amount == memory(largest.Value).Or(0)
		if isMemory(request.Name) && follows {
			r.set(request.Name, share.Exact())
		}
	}
	if largest.Name == "" {
		name := cmp.Or(r.customs.Memory, "h_vmem")
		r.set(name, total.Share(r.times(name)).Exact())
	}
}
