package listing

import (
	"fmt"
	"regexp"
	"strings"

	"hpcq/parse/model"
)

// idPattern is one value of id:. It may be spelt in the way of any scheduler, whichever the job is from.
type idPattern struct {
	typed     string
	base      string
	tasks     model.TaskSet // nil for all of the job
	component string
	isArray   bool // as "12[]" says
	server    string
}

// idSyntax reads 12, 12_3, 12_[3-9], 12.3-9, 12[3-9], 12[] and 12+0, each with or without a server.
var idSyntax = regexp.MustCompile(`^(?P<base>\d+)` +
	`(?:_?\[(?P<bracketed>[^\]]*)\]|[_.](?P<bare>\d[\d,:%-]*)|\+(?P<component>\d+))?` +
	`(?:\.(?P<server>[\w.-]*[A-Za-z][\w.@:-]*))?$`)

func parseID(typed string) (idPattern, bool) {
	match := idSyntax.FindStringSubmatch(typed)
	if match == nil {
		return idPattern{}, false
	}
	group := func(name string) string { return match[idSyntax.SubexpIndex(name)] }
	pattern := idPattern{
		typed:     typed,
		base:      group("base"),
		component: group("component"),
		isArray:   strings.Contains(typed, "["),
		server:    group("server"),
	}
	tasks := group("bracketed") + group("bare")
	if tasks == "" {
		return pattern, true
	}
	set, valid := model.ParseTasks(tasks)
	pattern.tasks = set
	return pattern, valid
}

// idItem is what lies between the commas that are not within brackets.
var idItem = regexp.MustCompile(`(?:\[[^\]]*\]|[^,])+`)

// openTaskList is an id such as 12.3, after which a comma may go on with more of its tasks.
var openTaskList = regexp.MustCompile(`^\d+\.\d[\d:-]*$`)

// parseIDs reads what follows id:.
func parseIDs(list string) ([]idPattern, error) {
	var patterns []idPattern
	items := idItem.FindAllString(list, -1)
	for len(items) > 0 {
		tasks, doubtful := tasksAfter(items[0], items[1:])
		id := strings.Join(items[:1+len(tasks)], ",")
		if len(doubtful) > 0 {
			return nil, tasksOrJobs(id, strings.Join(doubtful, ","))
		}
		pattern, valid := parseID(id)
		if !valid {
			return nil, fmt.Errorf("%q is not an id; write one as in id:12, id:12_3 or id:12[3-9]", id)
		}
		patterns = append(patterns, pattern)
		items = items[1+len(tasks):]
	}
	return patterns, nil
}

// tasksAfter finds the items that go on with an id's tasks: all up to the last span, which can be no job.
// The numbers after that could be either.
func tasksAfter(id string, items []string) (tasks, doubtful []string) {
	if !openTaskList.MatchString(id) {
		return nil, nil
	}
	for _, item := range items {
		if _, couldBeTasks := model.ParseTasks(item); !couldBeTasks {
			break
		}
		doubtful = append(doubtful, item)
		if isSpan := model.BaseOf(item) != item; isSpan {
			tasks = append(tasks, doubtful...)
			doubtful = nil
		}
	}
	return tasks, doubtful
}

func tasksOrJobs(id, numbers string) error {
	base, tasks, _ := strings.Cut(id, ".")
	return fmt.Errorf("after id:%[1]s, %[2]s could mean tasks or jobs; write id:%[3]s[%[4]s,%[2]s] for tasks, "+
		"or id:%[1]s id:%[2]s for jobs", id, numbers, base, tasks)
}

// idSet is the values of id:, by their base ids.
type idSet map[string][]idPattern

func (s idSet) pick(job *model.Job) *model.Job { return pickNamed(s[job.Base], job) }

// pickNamed is the job, or those of its tasks that the patterns of its base name, or nil.
func pickNamed(patterns []idPattern, job *model.Job) *model.Job {
	var named model.TaskSet
	for i := range patterns {
		pattern := &patterns[i]
		if !pattern.suits(job) {
			continue
		}
		if pattern.tasks == nil {
			return job
		}
		named = append(named, pattern.tasks...)
	}
	return withinTasks(job, named)
}

// suits compares all but the tasks.
func (p *idPattern) suits(job *model.Job) bool {
	switch {
	case p.server != "" && !isOfServer(job, p.server):
		return false
	case p.component != "":
		return job.Shape == model.Component && job.Task == p.component
	case p.isArray:
		return job.InArray() || job.Shape == model.Whole
	}
	return true
}

// isOfServer lets either name lack the domain.
func isOfServer(job *model.Job, server string) bool {
	own, _ := parseID(job.ID)
	ours, theirs := strings.ToLower(own.server)+".", strings.ToLower(server)+"."
	return strings.HasPrefix(ours, theirs) || strings.HasPrefix(theirs, ours)
}

// withinTasks is the job cut down to the tasks, whose spans may overlap. It is nil if it is not known to have any.
func withinTasks(job *model.Job, tasks model.TaskSet) *model.Job {
	if len(tasks) == 0 {
		return nil
	}
	own := job.TaskSet()
	if !own.Overlaps(tasks) {
		return nil
	}
	if job.Shape == model.Task {
		return job
	}
	common := own.Intersect(eachOnce(tasks))
	if common.Count() == own.Count() {
		return job
	}
	return job.WithTasks(common)
}

// eachOnce makes spans that do not overlap.
func eachOnce(spans model.TaskSet) model.TaskSet {
	if len(spans) <= 1 {
		return spans
	}
	half := len(spans) / 2
	return eachOnce(spans[:half]).Union(eachOnce(spans[half:]))
}
