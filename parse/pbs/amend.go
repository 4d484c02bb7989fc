package pbs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// RecordOf is the request in a job's detail. Its rewrites are a qalter, a qmove, or both.
func RecordOf(detail model.Detail) rules.Record { return heldRequest{detail} }

// heldRequest is a request as the server holds it.
type heldRequest struct{ detail model.Detail }

func (r heldRequest) Job() *model.Job { return r.detail.Job }

func (r heldRequest) isTorque() bool { return r.Job().Scheduler == model.Torque }

func (r heldRequest) attribute(name string) string {
	for _, field := range r.detail.Fields {
		if strings.EqualFold(field.Name, name) {
			return field.Value
		}
	}
	return ""
}

func (r heldRequest) resource(name string) string { return r.attribute("Resource_List." + name) }

func (r heldRequest) Asks() model.Amendment {
	job := r.Job()
	return model.Amendment{
		Time:    job.Limit.Or(0),
		Memory:  job.Memory.Or(0),
		CPUs:    job.CPUs.Or(1),
		GPUs:    model.Some(job.GPUs.Or(0)),
		Queue:   job.Queue,
		Account: job.Account,
	}
}

func (r heldRequest) Amend(to model.Amendment) (rules.Rewrite, error) {
	switch {
	case to.QOS != "":
		return rules.Rewrite{}, rules.NoQOS(r.Job().Scheduler)
	case strings.ContainsAny(to.Queue, "@,"):
		return rules.Rewrite{}, errors.New("name one queue, of the job's own server")
	}
	asks := r.Asks()
	rewrite := rules.Rewrite{Gives: to.Over(asks)}
	resources, err := r.sizes(to, &rewrite)
	if err != nil {
		return rules.Rewrite{}, err
	}
	if to.Time > 0 {
		rewrite.Gives.Time = model.RoundUp(to.Time, time.Second)
		least := text.Duration(r.resource("min_walltime"))
		for _, field := range timeResources(rewrite.Gives.Time, least) {
			resources = append(resources, field.Name+"="+field.Value)
		}
		if least.Or(0) > rewrite.Gives.Time {
			rewrite.Warnings = append(rewrite.Warnings, "Its min_walltime comes down with it.")
		}
	}
	var flags []string
	for _, resource := range resources {
		flags = append(flags, "-l", resource)
	}
	if to.Account != "" {
		flags = append(flags, r.accountFlag(), to.Account)
	}
	if len(flags) > 0 {
		rewrite.Commands = [][]string{append([]string{"qalter"}, flags...)}
	}
	if to.Queue != "" && to.Queue != asks.Queue {
		rewrite.Commands = append(rewrite.Commands, []string{"qmove", to.Queue})
	}
	// Each command is checked against the queue that the job is then in, so what grows needs the new one's room.
	if grows(asks, rewrite.Gives) {
		slices.Reverse(rewrite.Commands)
	}
	return rewrite, nil
}

// timeResources set a time limit. A job that has a min_walltime shrinks to fit, and its max_walltime is what counts.
func timeResources(limit time.Duration, least model.Opt[time.Duration]) []model.Field {
	clock := model.Clock(limit)
	switch {
	case !least.Known():
		return []model.Field{{Name: "walltime", Value: clock}}
	case least.Or(0) > limit:
		return []model.Field{{Name: "min_walltime", Value: clock}, {Name: "max_walltime", Value: clock}}
	}
	return []model.Field{{Name: "max_walltime", Value: clock}}
}

// Restates knows that a job which shrinks to fit may start with less than its max_walltime.
// One that has more had started already, and the server took the change to no effect.
func (r heldRequest) Restates(rewrite rules.Rewrite, aspect model.Aspect) bool {
	most := text.Duration(r.resource("max_walltime"))
	hasShrunk := r.Job().Started.Known() && r.Asks().Time < rewrite.Gives.Time
	return aspect == model.TimeAspect && hasShrunk && most == model.Some(rewrite.Gives.Time)
}

// OfRun goes by a subjob's row, since each takes a copy of its array's request as it starts.
func (r heldRequest) OfRun(row *model.Job) (rules.Record, bool) {
	if r.Job().ID == row.ID {
		return r, true
	}
	return heldRequest{model.Detail{Job: row}}, true
}

func grows(from, to model.Amendment) bool {
	above := func(old, fresh int64) bool { return old > 0 && fresh > old }
	return above(int64(from.Time), int64(to.Time)) || above(int64(from.Memory), int64(to.Memory)) ||
		to.CPUs > from.CPUs || to.GPUs.Or(0) > from.GPUs.Or(0)
}

// accountFlag sets what hpcq shows as the account: the project of a job that has only that.
func (r heldRequest) accountFlag() string {
	if r.attribute("Account_Name") == "" && r.Job().Account != "" {
		return "-P"
	}
	return "-A"
}

// sizes is the resources that set CPUs, memory and GPUs, each as "name=value".
func (r heldRequest) sizes(to model.Amendment, rewrite *rules.Rewrite) ([]string, error) {
	if !to.Resizes() {
		return nil, nil
	}
	if r.isTorque() {
		return r.torqueSizes(to, rewrite)
	}
	if r.resource("nodes") != "" {
		return nil, errors.New("it asks for nodes in the old way, which cannot be mixed with a select; submit it again")
	}
	spec := splitSpec(cmp.Or(r.resource("select"), "1:ncpus=1"))
	if err := spec.setCounts(to, "ncpus", "ngpus"); err != nil {
		return nil, err
	}
	if to.Memory > 0 {
		holders, err := spec.holdersOf("mem", spec)
		if err != nil {
			return nil, err
		}
		each := to.Memory.Share(holders.count())
		holders.set("mem", sizeText(each))
		rewrite.Gives.Memory = each * model.Bytes(holders.count())
	}
	if to.CPUs > 0 && (spec.has("mpiprocs") || spec.has("ompthreads")) {
		rewrite.Warnings = []string{"Its mpiprocs and ompthreads stay as they are."}
	}
	return []string{"select=" + spec.String()}, nil
}

// torqueSizes has memory for the whole job or for each CPU, and never in the list of nodes.
func (r heldRequest) torqueSizes(to model.Amendment, rewrite *rules.Rewrite) ([]string, error) {
	var resources []string
	if to.CPUs > 0 || to.GPUs.Known() {
		if r.resource("procs") != "" || r.resource("ncpus") != "" {
			return nil, errors.New("hpcq changes the CPUs and GPUs of a Torque job only in its list of nodes")
		}
		spec := splitSpec(cmp.Or(r.resource("nodes"), "1"))
		if err := spec.setCounts(to, "ppn", "gpus"); err != nil {
			return nil, err
		}
		resources = append(resources, "nodes="+spec.String())
	}
	cpus := rewrite.Gives.CPUs
	isPerCPU := r.resource("mem") == "" && r.resource("pmem") != ""
	switch {
	case to.Memory > 0 && isPerCPU:
		resources = append(resources, "pmem="+sizeText(to.Memory.Share(cpus)))
		rewrite.Gives.Memory = to.Memory.Share(cpus) * model.Bytes(cpus)
	case to.Memory > 0:
		resources = append(resources, "mem="+sizeText(to.Memory.Share(1)))
		rewrite.Gives.Memory = to.Memory.Share(1)
	case isPerCPU:
		rewrite.Gives.Memory = size(r.resource("pmem")).Or(0) * model.Bytes(cpus)
	}
	return resources, nil
}

func sizeText(amount model.Bytes) string { return strings.ToLower(amount.Exact()) + "b" }

// spec is a select, or Torque's nodes: kinds of chunk, each a list such as "2", "ncpus=4", "mem=8gb".
type spec []*[]string

func splitSpec(written string) spec {
	var kinds spec
	for chunk := range strings.SplitSeq(written, "+") {
		kinds = append(kinds, new(strings.Split(chunk, ":")))
	}
	return kinds
}

func (s spec) String() string {
	written := make([]string, len(s))
	for i, kind := range s {
		written[i] = strings.Join(*kind, ":")
	}
	return strings.Join(written, "+")
}

func (s spec) count() int {
	count, _ := chunks(s.String())
	return count
}

func placeOf(name string, entries []string) int {
	return slices.IndexFunc(entries, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}

// with is the kinds that ask for some of a resource.
func (s spec) with(name string) spec {
	return slices.DeleteFunc(slices.Clone(s), func(kind *[]string) bool {
		at := placeOf(name, *kind)
		return at < 0 || (*kind)[at] == name+"=0"
	})
}

func (s spec) has(name string) bool { return len(s.with(name)) > 0 }

// holdersOf is the one kind that has a resource or, if none has, the fallback.
func (s spec) holdersOf(name string, fallback spec) (spec, error) {
	holders := s.with(name)
	switch len(holders) {
	case 0:
		return fallback, nil
	case 1:
		return holders, nil
	}
	return nil, s.ambiguous(name)
}

func (s spec) ambiguous(name string) error {
	return fmt.Errorf("it has %s in several kinds of chunk (%s), so change the one that you mean with qalter", name, s)
}

func (s spec) set(name, value string) {
	for _, kind := range s {
		if at := placeOf(name, *kind); at >= 0 {
			(*kind)[at] = name + "=" + value
		} else {
			*kind = append(*kind, name+"="+value)
		}
	}
}

// setCounts sets CPUs and GPUs, under the given names. GPUs that are new go to the first kind of chunk.
func (s spec) setCounts(to model.Amendment, cpusName, gpusName string) error {
	if to.CPUs > 0 {
		if len(s) > 1 {
			return s.ambiguous(cpusName)
		}
		if err := s.share(cpusName, model.CPUs, to.CPUs); err != nil {
			return err
		}
	}
	gpus, given := to.GPUs.Get()
	if !given {
		return nil
	}
	holders, err := s.holdersOf(gpusName, s[:1])
	if err != nil {
		return err
	}
	return holders.share(gpusName, model.GPUs, gpus)
}

func (s spec) share(name string, resource model.Resource, total int) error {
	each, err := rules.EvenShare(total, resource, s.count(), "chunk")
	if err == nil {
		s.set(name, strconv.Itoa(each))
	}
	return err
}
