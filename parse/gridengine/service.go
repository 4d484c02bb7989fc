package gridengine

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// Services says how each host stands. ownQueues has, for the hosts of which that is known,
// the queues that their drain disabled; any other that is disabled there was so already.
func Services(nodes []model.Node, ownQueues map[string][]string) []model.Service {
	shut := shutEverywhere(nodes)
	services := make([]model.Service, len(nodes))
	for i, node := range nodes {
		service := model.Service{Node: node.Name, Drained: IsDrained(node)}
		own, isKnown := ownQueues[node.Name]
		for _, instance := range node.Instances {
			byDrain := isKnown && slices.Contains(own, instance.Queue) || !isKnown && !shut[instance.Queue]
			service.Parts = append(service.Parts, model.ServicePart{
				Name:    instance.Queue + "@" + node.Name,
				Closed:  isDisabled(instance),
				Apart:   isDisabled(instance) && (!service.Drained || !byDrain),
				Trouble: troubleBesidesDrain(instance),
			})
		}
		service.Fault = faultOf(service.Parts)
		services[i] = service
	}
	return services
}

func isDisabled(instance model.Instance) bool { return strings.Contains(instance.RawState, "d") }

func isEnabled(instance model.Instance) bool { return !isDisabled(instance) }

// IsDrained reports whether all of a host's queue instances are disabled.
func IsDrained(node model.Node) bool {
	return len(node.Instances) > 0 && !slices.ContainsFunc(node.Instances, isEnabled)
}

// EnablesAny reports whether one of the queues is enabled on the host.
func EnablesAny(node model.Node, queues []string) bool {
	return slices.ContainsFunc(node.Instances, func(instance model.Instance) bool {
		return isEnabled(instance) && slices.Contains(queues, instance.Queue)
	})
}

// shutEverywhere picks the queues that are disabled on all their hosts, even on one that is not drained.
func shutEverywhere(nodes []model.Node) map[string]bool {
	shut, open := map[string]bool{}, map[string]bool{}
	for _, node := range nodes {
		for _, instance := range node.Instances {
			if isEnabled(instance) {
				open[instance.Queue] = true
			} else if !IsDrained(node) {
				shut[instance.Queue] = true
			}
		}
	}
	for queue := range open {
		delete(shut, queue)
	}
	return shut
}

// troubleBesidesDrain passes over a high load, which passes by itself.
func troubleBesidesDrain(instance model.Instance) string {
	letters := strings.ReplaceAll(instance.RawState, "d", "")
	for _, trouble := range instanceTroubles {
		switch {
		case trouble.letters == overloaded || !strings.ContainsAny(letters, trouble.letters):
		case strings.Contains(trouble.letters, "D"):
			return "disabled by its calendar"
		default:
			return trouble.words
		}
	}
	return ""
}

// faultOf is empty if any instance would take jobs once the drain is over.
func faultOf(parts []model.ServicePart) string {
	var troubles []string
	for _, part := range parts {
		switch {
		case part.Trouble != "":
			troubles = append(troubles, part.Trouble)
		case !part.Apart:
			return ""
		}
	}
	return cmp.Or(strings.Join(distinct(troubles), ", "), "without a queue that takes jobs")
}

// ReadJobsOfHosts reads qhost -xml -j, which unlike qstat names a parallel job on each of its hosts.
// The keys have no cluster.
func ReadJobsOfHosts(r io.Reader) (map[string][]model.Key, error) {
	jobs := map[string][]model.Key{}
	root, err := text.ReadXML(r, func(e *text.Element) (bool, error) {
		if e.Name != "host" {
			return false, nil
		}
		for _, job := range e.Find("job") {
			key := model.Key{Base: job.Label}
			for _, value := range job.Children {
				if value.Label == "taskid" {
					key.Task = value.Text
				}
			}
			jobs[e.Label] = append(jobs[e.Label], key)
		}
		return true, nil
	})
	return jobs, cmp.Or(err, expectRoot(root, "qhost"))
}
