package pbs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// admission is what the server checks when a job enters a queue. It never checks that again, so a job that is
// in the queue runs though the queue has since been closed, or its limits lowered. Only a change to it is checked.
func (s *site) admission(queue *level, original rules.Ask) rules.Terms {
	terms := rules.Terms{Queue: queue.id, Ask: s.withDefaults(queue, original)}
	most := settings{}
	maps.Copy(most, s.server.most)
	maps.Copy(most, queue.most) // it wins even where it is the larger
	for _, name := range most.names() {
		setter := s.server
		if queue.most[name] != "" {
			setter = queue
		}
		s.addSizeLimit(sizeLimit{setter: setter, name: name, value: most[name]}, queue, &terms)
	}
	for _, name := range queue.least.names() {
		s.addSizeLimit(sizeLimit{setter: queue, name: name, value: queue.least[name], minimum: true}, queue, &terms)
	}
	if isIn(queue, original) {
		return terms
	}
	if !queue.is("enabled") {
		closed := queue.refusal(rules.QueueClosed, queue.owner+" takes no new jobs")
		closed.AtSubmission = true
		terms.Refusals = append(terms.Refusals, closed)
	}
	s.addAccess(queue, &terms)
	s.addEntityLimits(queue, onQueued, &terms)
	s.addEntityLimits(s.server, onQueued, &terms)
	return terms
}

// sizeLimit is one resources_max or resources_min.
type sizeLimit struct {
	setter      *level
	name, value string
	minimum     bool
}

func (s *site) addSizeLimit(limit sizeLimit, queue *level, terms *rules.Terms) {
	if limit.name == "nodes" || limit.name == "select" || limit.name == "place" {
		return
	}
	hasPassed := isIn(queue, terms.Ask)
	resource, value, isAmount := measure(limit.name, limit.value)
	if !isAmount {
		if !hasPassed {
			addWordLimit(limit, terms)
		}
		return
	}
	n, mentioned := asked(terms.Ask, resource)
	recordedAs := limit.name
	if resource == model.WallTime && terms.Ask.MinTime > 0 {
		// Both ends of the range of a job that shrinks to fit must be within the limits.
		recordedAs = "min_walltime"
		if !limit.minimum && terms.Ask.Time > 0 {
			recordedAs = "max_walltime"
			n = int64(terms.Ask.Time / time.Second)
		}
	}
	bound := rules.Bound{Asked: n, Limit: model.Limit{
		Owner: limit.setter.owner, Resource: resource, Per: model.PerJob, Minimum: limit.minimum, Value: value,
	}}
	_, recorded, _ := measure(limit.name, terms.Ask.Own[ownResource+recordedAs])
	isUnchanged := recorded == n || recorded == 0 && resource != model.WallTime
	switch {
	case !mentioned:
		return
	case hasPassed && isUnchanged && !s.torque:
		return
	case hasPassed && isUnchanged:
		bound.Doubt = &rules.Unseen{What: "the policy of Torque's scheduler"}
	}
	terms.Bounds = append(terms.Bounds, bound)
}

// addWordLimit compares words in the order of the alphabet. Sites route by giving a queue one word for both limits.
func addWordLimit(limit sizeLimit, terms *rules.Terms) {
	word, mentioned := terms.Ask.Own[ownResource+limit.name]
	if isTrue, isBoolean := truth(word); isBoolean {
		word = map[bool]string{true: "True", false: "False"}[isTrue]
	}
	breaks := limit.minimum && word < limit.value || !limit.minimum && word > limit.value
	if !mentioned || !breaks {
		return
	}
	const format = "%s is for %s=%s, and this job asks for %s"
	words := fmt.Sprintf(format, limit.setter.owner, limit.name, limit.value, word)
	terms.Refusals = append(terms.Refusals, limit.setter.refusal(rules.RequestGate, words))
}

func isBroken(bound rules.Bound) bool {
	if bound.Minimum {
		return bound.Asked < bound.Value && bound.Doubt == nil
	}
	return bound.Asked > bound.Value && bound.Doubt == nil
}

// objection is the first reason for which a queue would turn the job away. It is empty if there is none.
func objection(door rules.Terms) string {
	var refused, broken string
	if len(door.Refusals) > 0 {
		refused = door.Refusals[0].Words
	}
	if at := slices.IndexFunc(door.Bounds, isBroken); at >= 0 {
		broken = door.Bounds[at].String()
	}
	return cmp.Or(broken, refused)
}

// isOnlyClosed reports whether a queue would let the job in if it were open.
func isOnlyClosed(door rules.Terms) bool {
	isRule := func(refusal rules.Refusal) bool { return refusal.Gate != rules.QueueClosed }
	return !slices.ContainsFunc(door.Refusals, isRule) && !slices.ContainsFunc(door.Bounds, isBroken)
}
