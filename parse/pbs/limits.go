package pbs

import (
	"cmp"
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// entity is whose jobs a limit counts together, by PBS's letter for that.
type entity string

const (
	userEntity    entity = "u"
	groupEntity   entity = "g"
	projectEntity entity = "p"
	allEntity     entity = "o"
)

var perEntity = map[entity]model.Per{
	userEntity:    model.PerUser,
	groupEntity:   "per group",
	projectEntity: "per project",
	allEntity:     model.InTotal,
}

// stage is which jobs a limit counts, and so when it is checked.
type stage uint8

const (
	onRunning stage = iota
	onQueued
)

// entityLimit is a limit on the jobs of a user, a group, a project or everyone. Soft limits stop no job.
type entityLimit struct {
	stage    stage
	entity   entity
	name     string // empty for each one that has no limit of its own
	resource model.Resource
	value    int64
	// onlyWaiting marks a threshold on queued jobs, which a job leaves when it starts.
	onlyWaiting bool
}

// limitFamilies has the attributes that set them. Those with an entity are of the old kind, and hold one bare value.
var limitFamilies = map[string]struct {
	stage  stage
	entity entity
}{
	"max_run":                   {onRunning, ""},
	"max_run_res":               {onRunning, ""},
	"max_running":               {onRunning, allEntity},
	"max_user_run":              {onRunning, userEntity},
	"max_user_res":              {onRunning, userEntity},
	"max_group_run":             {onRunning, groupEntity},
	"max_group_res":             {onRunning, groupEntity},
	"max_queued":                {onQueued, ""},
	"max_queued_res":            {onQueued, ""},
	"queued_jobs_threshold":     {onQueued, ""},
	"queued_jobs_threshold_res": {onQueued, ""},
	"max_queuable":              {onQueued, allEntity},
	"max_user_queuable":         {onQueued, userEntity},
}

// entityLimits reads attributes such as "max_run_res.ncpus = [u:PBS_GENERIC=4],[g:lab=40]", which may repeat.
func entityLimits(r *record) []entityLimit {
	var limits []entityLimit
	for _, field := range r.fields {
		kind, resource, _ := strings.Cut(field.Name, ".")
		family, isLimit := limitFamilies[kind]
		if !isLimit {
			continue
		}
		for entry := range strings.SplitSeq(field.Value, ",") {
			limit := entityLimit{stage: family.stage, entity: family.entity}
			limit.onlyWaiting = strings.HasPrefix(kind, "queued_jobs_threshold")
			if limit.read(resource, strings.Trim(entry, `[]" `)) {
				limits = append(limits, limit)
			}
		}
	}
	return limits
}

func (l *entityLimit) read(resource, entry string) (ok bool) {
	value := entry
	if l.entity == "" {
		var who string
		who, value, _ = strings.Cut(entry, "=")
		letter, name, _ := strings.Cut(who, ":")
		l.entity = entity(letter)
		if name != "PBS_GENERIC" && name != "PBS_ALL" {
			l.name = strings.Trim(name, `"'`)
		}
	}
	if resource != "" {
		l.resource, l.value, ok = measure(resource, value)
		return ok
	}
	l.resource = model.RunningJobs
	if l.stage == onQueued {
		l.resource = model.QueuedJobs
	}
	count, ok := text.Int(value).Get()
	l.value = int64(count)
	return ok
}

// binds reports whether a limit is the one for a user, group or project. One's own overrules the generic one.
func (l *level) binds(limit entityLimit, name string) bool {
	own := limit
	own.name = name
	isOwn := func(other entityLimit) bool {
		other.value = own.value
		return other == own
	}
	return limit.name == name || limit.name == "" && !slices.ContainsFunc(l.limits, isOwn)
}

const defaultProject = "_pbs_project_default"

// entityOf is the name under which a job is counted. It is false if that is not known.
func (s *site) entityOf(kind entity, ask rules.Ask) (name string, known bool) {
	switch kind {
	case userEntity:
		return ask.User, true
	case projectEntity:
		return cmp.Or(ask.Own[ownProject], defaultProject), true
	case groupEntity:
		name = ask.Own[ownGroup]
		if groups := s.groupsOf(ask.User); name == "" && len(groups) > 0 {
			name = groups[0]
		}
		return name, name != ""
	}
	return "", true
}

// addEntityLimits adds those of one level that bind the job.
func (s *site) addEntityLimits(setter *level, checked stage, terms *rules.Terms) {
	for _, limit := range setter.limits {
		n, mentioned := asked(terms.Ask, limit.resource)
		name, known := s.entityOf(limit.entity, terms.Ask)
		if limit.stage != checked || !mentioned || known && !setter.binds(limit, name) {
			continue
		}
		bound := s.boundOf(setter, limit, terms.Ask)
		bound.Asked = n
		if !known {
			doubt := s.unseen(GroupsPart, "the job's group", "run id -gn "+terms.Ask.User)
			bound.Doubt = &doubt
		}
		terms.Bounds = append(terms.Bounds, bound)
	}
}

// boundOf counts, of a group's or a project's jobs, only the user's own: a listing does not show who else is in it.
func (s *site) boundOf(setter *level, limit entityLimit, ask rules.Ask) rules.Bound {
	bound := rules.Bound{Limit: model.Limit{
		Owner: setter.owner, Resource: limit.resource, Per: perEntity[limit.entity], Value: limit.value,
	}}
	if setter != s.server {
		bound.Queue = setter.id
		bound.Counts.Queues = []string{setter.id}
	}
	if limit.name != "" {
		noun := strings.TrimPrefix(string(bound.Per), "per ")
		bound.Per = model.Per("for " + noun + " " + limit.name)
	}
	switch {
	case limit.entity == projectEntity:
		bound.Counts.Users = []string{ask.User}
		bound.Counts.Accounts = []string{ask.Account}
	case limit.entity != allEntity:
		bound.Counts.Users = []string{ask.User}
	case limit.stage == onRunning:
		bound.Used = setter.inUse(limit.resource)
	}
	return bound
}

// inUse is the server's own count, which takes in the jobs that it hides from the user.
func (l *level) inUse(resource model.Resource) model.Opt[int64] {
	if resource == model.RunningJobs {
		_, rest, _ := strings.Cut(l.get("state_count"), "Running:")
		count, _, _ := strings.Cut(rest, " ")
		if running, ok := text.Int(count).Get(); ok {
			return model.Some(int64(running))
		}
	}
	if used, ok := l.under("resources_assigned").amounts()[resource]; ok {
		return model.Some(used)
	}
	return model.Opt[int64]{}
}

// addRunLimits adds what the scheduler holds a job to, on the queue and on the server alike.
// The jobs in a reservation are free of all but the reservation's own.
func (s *site) addRunLimits(queue *level, terms *rules.Terms) {
	levels := []*level{queue, s.server}
	if queue.isReservation() {
		levels = levels[:1]
	}
	for _, setter := range levels {
		s.addEntityLimits(setter, onRunning, terms)
		s.addStock(setter, terms)
	}
	for _, name := range jobWide(terms.Ask).names() {
		if s.mayBeCountedElsewhere(name, queue, terms.Ask) {
			terms.Ask.Unread = append(terms.Ask.Unread, name+"="+terms.Ask.Own[ownResource+name])
		}
	}
}

// addStock adds resources_available. The scheduler does not count chunks against it.
func (s *site) addStock(setter *level, terms *rules.Terms) {
	for _, name := range setter.available.names() {
		resource, value, isAmount := measure(name, setter.available[name])
		if !isAmount {
			addOffer(setter, name, terms)
			continue
		}
		n, mentioned := asked(terms.Ask, resource)
		if !mentioned || resource == model.Nodes || resource == model.WallTime {
			continue
		}
		bound := s.boundOf(setter, entityLimit{entity: allEntity, resource: resource, value: value}, terms.Ask)
		bound.Asked = n
		bound.Stock = setter == s.server && !isBuiltIn(resource)
		terms.Bounds = append(terms.Bounds, bound)
	}
}

// addOffer is for a word that the server or a queue offers. Whether the scheduler checks it is in a file of its own.
func addOffer(setter *level, name string, terms *rules.Terms) {
	wanted, mentioned := terms.Ask.Own[ownResource+name]
	isWanted := func(offered string) bool { return strings.EqualFold(offered, wanted) }
	if mentioned && !slices.ContainsFunc(strings.Split(setter.available[name], ","), isWanted) {
		terms.Ask.Unread = append(terms.Ask.Unread, name+"="+wanted)
	}
}

// These are enforced on a job that runs, or only describe it.
var neverScheduled = []string{
	"cput", "pcput", "pmem", "pvmem", "vmem", "file", "nice", "mpiprocs", "ompthreads", "nchunk", "nodes", "neednodes",
	"procs", "select", "soft_walltime", "min_walltime", "max_walltime", "site", "software",
}

// mayBeCountedElsewhere reports whether a job asks for some of a resource of which no stock is shown.
// A script of the scheduler's may count it, as one usually does a licence.
func (s *site) mayBeCountedElsewhere(name string, queue *level, ask rules.Ask) bool {
	resource, _, isAmount := measure(name, ask.Own[ownResource+name])
	if !isAmount || isBuiltIn(resource) || slices.Contains(neverScheduled, name) {
		return false
	}
	hasStock := queue.available[name] != "" || s.server.available[name] != ""
	return ask.Shared[resource] > 0 && !hasStock
}
