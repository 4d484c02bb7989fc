package listing

import (
	"fmt"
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
	NameQualifier    Qualifier = "name"
	QOSQualifier     Qualifier = "qos"
	OutcomeQualifier Qualifier = "outcome"
	CommentQualifier Qualifier = "comment"
)

// partition is Slurm's word for a queue, and a filter takes either.
const partition = "partition"

var qualifiers = []Qualifier{
	IDQualifier, NameQualifier, StateQualifier, OutcomeQualifier, UserQualifier, QueueQualifier,
	QOSQualifier, AccountQualifier, HostQualifier, ClusterQualifier, ReasonQualifier, CommentQualifier,
}

// takesText reports whether the values are patterns of free text, which may be quoted.
func (q Qualifier) takesText() bool { return q == NameQualifier || q == CommentQualifier }

// cutQualifier splits a word at its colon. A job's name may hold a colon, so what is no qualifier is a plain word.
func cutQualifier(typed string) (qualifier Qualifier, list string, found bool) {
	before, list, hasColon := strings.Cut(typed, ":")
	qualifier = Qualifier(strings.ToLower(before))
	if qualifier == partition {
		qualifier = QueueQualifier
	}
	return qualifier, list, hasColon && slices.Contains(qualifiers, qualifier)
}

// values reads what follows the qualifier's colon.
func (q Qualifier) values(list string) ([]string, error) {
	values, err := q.split(list)
	if err != nil {
		return nil, err
	}
	if len(values) == 0 {
		return nil, fmt.Errorf("%s: needs a value after the colon", q)
	}
	read := fields[q].read
	for i, value := range values {
		mayBeText := q.takesText() || strings.Contains(list, quote+Not)
		if negated, isNegated := strings.CutPrefix(value, Not); isNegated && !mayBeText {
			return nil, fmt.Errorf("! goes before the qualifier; write %s", Not+q.with(negated))
		}
		if read == nil {
			continue
		}
		values[i], err = read(value)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (q Qualifier) split(list string) ([]string, error) {
	switch {
	case q.takesText():
		return splitNames(list), nil
	case q == AccountQualifier:
		return splitAccounts(list)
	}
	return commaSeparated(list), nil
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
func (q Qualifier) with(value string) string {
	switch {
	case q.takesText():
		value = spellName(value)
	case q == AccountQualifier:
		value = spellAccount(value)
	}
	return string(q) + ":" + value
}

// field is what a qualifier looks at in a job.
type field struct {
	matches func(job *model.Job, value string) bool
	// listed gives the job's own values, with commas between them. It is nil where they are too many to suggest.
	listed func(job *model.Job) string
	// choices is set where there are only these few values. read then gives the one that was typed, or refuses it.
	choices []string
	read    func(typed string) (string, error)
	// unknown, if set, reports whether the job's value cannot be told. No negation picks such a job.
	unknown func(job *model.Job) bool
}

// fields has each qualifier but id:, which can also pick a part of a job.
var fields = map[Qualifier]field{
	StateQualifier: {
		matches: func(job *model.Job, state string) bool { return job.State.String() == state },
		choices: model.Names(model.States()),
		read:    readState,
		unknown: isInUnknownState,
	},
	OutcomeQualifier: {
		matches: hasOutcome,
		choices: outcomeNames(),
		read:    readOutcome,
		unknown: func(job *model.Job) bool { return !job.State.Ended() },
	},
	NameQualifier: {
		matches: func(job *model.Job, pattern string) bool { return NameMatches(job.Name, pattern) },
		unknown: func(job *model.Job) bool { return job.Name == "" },
	},
	CommentQualifier: {matches: commentMatches},
	QOSQualifier: {
		matches: func(job *model.Job, qos string) bool { return listHas(job.QOS, qos) },
		listed:  func(job *model.Job) string { return job.QOS },
	},
	UserQualifier: {
		matches: func(job *model.Job, user string) bool { return job.User == user },
		listed:  func(job *model.Job) string { return job.User },
		unknown: func(job *model.Job) bool { return job.User == "" },
	},
	QueueQualifier: {
		matches: func(job *model.Job, queue string) bool { return listHas(job.Queue, queue) },
		listed:  func(job *model.Job) string { return job.Queue },
		unknown: func(job *model.Job) bool { return job.Queue == "" },
	},
	AccountQualifier: {
		matches: func(job *model.Job, account string) bool { return job.Account == account },
		listed:  func(job *model.Job) string { return job.Account },
		unknown: func(job *model.Job) bool { return job.AccountUntold && job.Account == "" },
	},
	HostQualifier: {
		matches: (*model.Job).IsOn,
		unknown: func(job *model.Job) bool { return job.Hosts == "" && (job.State.Active() || isInUnknownState(job)) },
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
		unknown: isInUnknownState,
	},
}

func isInUnknownState(job *model.Job) bool { return job.State == model.Unknown }

// listHas allows for a job that may run in any of several queues, or with any of several QOS.
func listHas(list, item string) bool {
	for each := range strings.SplitSeq(list, ",") {
		if each == item {
			return true
		}
	}
	return false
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
