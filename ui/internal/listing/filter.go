// Package listing folds, filters, sorts and tabulates jobs, nodes, queues and users, for the screen and the commands alike.
package listing

import (
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/model"
)

var qualifiers = map[string]func(job *model.Job, value string) bool{
	"state":   func(job *model.Job, value string) bool { return strings.EqualFold(job.State.String(), value) },
	"user":    func(job *model.Job, value string) bool { return job.User == value },
	"account": func(job *model.Job, value string) bool { return job.Account == value },
	"host":    func(job *model.Job, value string) bool { return job.Hosts.Has(value) },
	"queue": func(job *model.Job, value string) bool {
		return job.Queue == value || strings.Contains(job.Queue, ",") && slices.Contains(strings.Split(job.Queue, ","), value)
	},
	"cluster": func(job *model.Job, value string) bool {
		host, scheduler, _ := strings.Cut(job.Cluster, "/")
		return job.Cluster == value || host == value || scheduler == value
	},
	"reason": func(job *model.Job, value string) bool {
		code, _, _ := strings.Cut(job.Reason, ",")
		return strings.EqualFold(code, value)
	},
}

type condition struct {
	name    string
	matches func(*model.Job, string) bool
	values  []string // any one is enough
}

// Filter picks jobs. The zero Filter picks all.
type Filter struct {
	conditions []condition
	words      []string // in lower case; all must be found
	// Fuzzy lets a word also match a name that holds its letters in order. It is for the screen alone,
	// where the user sees what matched before anything is done to it.
	Fuzzy bool
}

// ParseFilter reads words and qualifiers such as "state:errored,held". It returns what it understood along with any error.
func ParseFilter(text string) (Filter, error) {
	var f Filter
	var err error
	for word := range strings.FieldsSeq(text) {
		name, list, qualified := strings.Cut(word, ":")
		name = strings.ToLower(name)
		values := strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
		switch at := slices.IndexFunc(f.conditions, func(c condition) bool { return c.name == name }); {
		case !qualified || qualifiers[name] == nil:
			f.words = append(f.words, strings.ToLower(word))
		case len(values) == 0:
			err = fmt.Errorf("%s: needs a value after the colon", name)
		case name == "state" && slices.ContainsFunc(values, func(value string) bool { _, ok := model.ParseState(value); return !ok }):
			err = fmt.Errorf("%q is not a state; use one of %s", list, strings.Join(model.Names(model.States()), ", "))
		case at >= 0:
			f.conditions[at].values = append(f.conditions[at].values, values...)
		default:
			f.conditions = append(f.conditions, condition{name, qualifiers[name], values})
		}
	}
	return f, err
}

// Empty reports whether the filter picks every job.
func (f *Filter) Empty() bool { return len(f.conditions)+len(f.words) == 0 }

// Users lists the users that the filter asks for by name.
func (f *Filter) Users() []string {
	for _, c := range f.conditions {
		if c.name == "user" {
			return c.values
		}
	}
	return nil
}

// Match reports whether the filter picks the job.
func (f *Filter) Match(job *model.Job) bool {
	for i := range f.conditions {
		c := &f.conditions[i]
		if !slices.ContainsFunc(c.values, func(value string) bool { return c.matches(job, value) }) {
			return false
		}
	}
	for _, word := range f.words {
		if f.Fuzzy && isFuzzy(word) {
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

// isFuzzy keeps ids exact, since 123 would find 1020304, and leaves other alphabets to proper case folding.
func isFuzzy(word string) bool {
	for i := range len(word) {
		if word[i] > '~' {
			return false
		}
	}
	return word[0] < '0' || word[0] > '9'
}

func holdsInOrder(name, word string) bool {
	found := 0
	for i := 0; i < len(name) && found < len(word); i++ {
		if c := name[i]; c == word[found] || c >= 'A' && c <= 'Z' && c+'a'-'A' == word[found] {
			found++
		}
	}
	return found == len(word)
}
