// Package listing folds, filters, sorts and tabulates jobs, nodes, queues and users,
// for the screen and the commands alike.
package listing

import (
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// qualifier is the part of a filter's word before its colon.
type qualifier string

const (
	stateQualifier   qualifier = "state"
	userQualifier    qualifier = "user"
	accountQualifier qualifier = "account"
	hostQualifier    qualifier = "host"
	queueQualifier   qualifier = "queue"
	clusterQualifier qualifier = "cluster"
	reasonQualifier  qualifier = "reason"
)

type matcher func(job *model.Job, value string) bool

var matchers = map[qualifier]matcher{
	stateQualifier:   func(job *model.Job, state string) bool { return strings.EqualFold(job.State.String(), state) },
	userQualifier:    func(job *model.Job, user string) bool { return job.User == user },
	accountQualifier: func(job *model.Job, account string) bool { return job.Account == account },
	hostQualifier:    func(job *model.Job, host string) bool { return job.Hosts.Has(host) },
	queueQualifier:   isInQueue,
	clusterQualifier: isOnCluster,
	reasonQualifier:  hasReasonCode,
}

// isInQueue allows for a job that may run in any of several.
func isInQueue(job *model.Job, queue string) bool {
	if !strings.Contains(job.Queue, ",") {
		return job.Queue == queue
	}
	return slices.Contains(strings.Split(job.Queue, ","), queue)
}

func isOnCluster(job *model.Job, name string) bool {
	host, scheduler, _ := strings.Cut(job.Cluster, "/")
	return job.Cluster == name || host == name || scheduler == name
}

func hasReasonCode(job *model.Job, wanted string) bool {
	code, _, _ := strings.Cut(job.Reason, ",")
	return strings.EqualFold(code, wanted)
}

type condition struct {
	qualifier qualifier
	matches   matcher
	values    []string // any one is enough
}

func (c *condition) holdsFor(job *model.Job) bool {
	for _, value := range c.values {
		if c.matches(job, value) {
			return true
		}
	}
	return false
}

// Filter picks jobs. The zero Filter picks all.
type Filter struct {
	conditions []condition
	words      []string // in lower case; all must be found
	// Fuzzy lets a word also match a name that holds its letters in order. It is for the screen alone,
	// where the user sees what matched before anything is done to it.
	Fuzzy bool
}

// ParseFilter reads words and qualifiers such as "state:errored,held".
// It returns what it understood along with any error.
func ParseFilter(text string) (Filter, error) {
	var f Filter
	var lastErr error
	for word := range strings.FieldsSeq(text) {
		if err := f.add(word); err != nil {
			lastErr = err
		}
	}
	return f, lastErr
}

func (f *Filter) add(word string) error {
	before, list, hasColon := strings.Cut(word, ":")
	name := qualifier(strings.ToLower(before))
	matches, known := matchers[name]
	if !hasColon || !known {
		f.words = append(f.words, strings.ToLower(word))
		return nil
	}
	values := strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
	if len(values) == 0 {
		return fmt.Errorf("%s: needs a value after the colon", name)
	}
	if name == stateQualifier && !areStates(values) {
		return fmt.Errorf("%q is not a state; use one of %s", list, strings.Join(model.Names(model.States()), ", "))
	}
	if earlier := f.conditionOn(name); earlier != nil {
		earlier.values = append(earlier.values, values...)
	} else {
		f.conditions = append(f.conditions, condition{qualifier: name, matches: matches, values: values})
	}
	return nil
}

func areStates(names []string) bool {
	for _, name := range names {
		if _, known := model.ParseState(name); !known {
			return false
		}
	}
	return true
}

func (f *Filter) conditionOn(name qualifier) *condition {
	for i := range f.conditions {
		if f.conditions[i].qualifier == name {
			return &f.conditions[i]
		}
	}
	return nil
}

// Empty reports whether the filter picks every job.
func (f *Filter) Empty() bool { return len(f.conditions) == 0 && len(f.words) == 0 }

// Users lists the users that the filter asks for by name.
func (f *Filter) Users() []string {
	if users := f.conditionOn(userQualifier); users != nil {
		return users.values
	}
	return nil
}

// Match reports whether the filter picks the job.
func (f *Filter) Match(job *model.Job) bool {
	for i := range f.conditions {
		if !f.conditions[i].holdsFor(job) {
			return false
		}
	}
	for _, word := range f.words {
		if f.Fuzzy && canBeFuzzy(word) {
			if !holdsInOrder(job.Name, word) && !strings.Contains(job.ID, word) {
				return false
			}
		} else if !strings.Contains(job.ID, word) && !strings.Contains(strings.ToLower(job.Name), word) {
			return false
		}
	}
	return true
}

// Apply returns the jobs that the filter picks, reusing the slice.
func (f *Filter) Apply(jobs []*model.Job) []*model.Job {
	return slices.DeleteFunc(jobs, func(job *model.Job) bool { return !f.Match(job) })
}
