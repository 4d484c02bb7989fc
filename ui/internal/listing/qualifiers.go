package listing

import (
	"slices"
	"strings"

	"hpcq/parse/model"
)

// Qualifier is the part of a filter's word before its colon.
type Qualifier string

// The qualifiers.
const (
	IDQualifier      Qualifier = "id"
	StateQualifier   Qualifier = "state"
	UserQualifier    Qualifier = "user"
	QueueQualifier   Qualifier = "queue"
	AccountQualifier Qualifier = "account"
	HostQualifier    Qualifier = "host"
	ClusterQualifier Qualifier = "cluster"
	ReasonQualifier  Qualifier = "reason"
)

var qualifiers = []Qualifier{
	IDQualifier, StateQualifier, UserQualifier, QueueQualifier,
	AccountQualifier, HostQualifier, ClusterQualifier, ReasonQualifier,
}

// QualifierList reads "id: state: user:" and so on, for a help text.
func QualifierList() string {
	words := make([]string, len(qualifiers))
	for i, qualifier := range qualifiers {
		words[i] = qualifier.with("")
	}
	return strings.Join(words, " ")
}

// with is the word of a filter that asks for the value.
func (q Qualifier) with(value string) string { return string(q) + ":" + value }

// field is what a qualifier looks at in a job.
type field struct {
	matches func(job *model.Job, value string) bool
	// listed gives the job's own values, with commas between them. It is nil where they are too many to suggest.
	listed func(job *model.Job) string
}

// fields has each qualifier but id:, which can also pick a part of a job.
var fields = map[Qualifier]field{
	StateQualifier: {
		matches: func(job *model.Job, state string) bool { return strings.EqualFold(job.State.String(), state) },
	},
	UserQualifier: {
		matches: func(job *model.Job, user string) bool { return job.User == user },
		listed:  func(job *model.Job) string { return job.User },
	},
	QueueQualifier: {
		matches: isInQueue,
		listed:  func(job *model.Job) string { return job.Queue },
	},
	AccountQualifier: {
		matches: func(job *model.Job, account string) bool { return job.Account == account },
		listed:  func(job *model.Job) string { return job.Account },
	},
	HostQualifier: {
		matches: func(job *model.Job, host string) bool { return job.Hosts.Has(host) },
	},
	ClusterQualifier: {
		matches: func(job *model.Job, name string) bool {
			host, scheduler, _ := strings.Cut(job.Cluster, "/")
			return job.Cluster == name || host == name || scheduler == name
		},
	},
	ReasonQualifier: {
		matches: func(job *model.Job, code string) bool { return strings.EqualFold(reasonCode(job), code) },
		listed:  reasonCode,
	},
}

// isInQueue allows for a job that may run in any of several.
func isInQueue(job *model.Job, queue string) bool {
	if !strings.Contains(job.Queue, ",") {
		return job.Queue == queue
	}
	return slices.Contains(strings.Split(job.Queue, ","), queue)
}

func reasonCode(job *model.Job) string {
	code, _, _ := strings.Cut(job.Reason, ",")
	return code
}

// ClusterValues is each value of cluster: that picks one of the clusters with these names.
func ClusterValues(clusters []string) []string {
	values := slices.Clone(clusters)
	for _, name := range clusters {
		if host, scheduler, hasHost := strings.Cut(name, "/"); hasHost {
			values = append(values, host, scheduler)
		}
	}
	return values
}

// condition is a qualifier with its values.
type condition struct {
	qualifier Qualifier
	matches   func(job *model.Job, value string) bool
	values    []string // any one is enough
}

func newCondition(qualifier Qualifier, values ...string) condition {
	return condition{qualifier: qualifier, matches: fields[qualifier].matches, values: values}
}

func (c *condition) holdsFor(job *model.Job) bool {
	for _, value := range c.values {
		if c.matches(job, value) {
			return true
		}
	}
	return false
}
