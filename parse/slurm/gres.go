package slurm

import (
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

const (
	billingUnits model.Resource = "billing unit"
	shards       model.Resource = "shard"
)

// gresResources is what a generic resource counts as: first its type, if it has one, and then its kind.
func gresResources(name, kind string) []model.Resource {
	noun := model.Resource(name)
	if name == "gpu" {
		noun = model.GPUs
	}
	if present(kind) == "" {
		return []model.Resource{noun}
	}
	return []model.Resource{model.Resource(kind) + " " + noun, noun}
}

func licenceResource(name string) model.Resource { return model.Resource(name + " licence") }

func addTo(amounts rules.Amounts, resources []model.Resource, n int64) {
	for _, resource := range resources {
		amounts[resource] += n
	}
}

// readGres reads what a node has or a job asks for, in any version's spelling:
// "gpu:a100:4(S:0-1),shard:8", "gres:gpu:2", "gres/gpu:1g.10gb=1" or "gpu". A "cpu=4" among them is left out.
func readGres(s string) rules.Amounts {
	amounts := rules.Amounts{}
	for _, entry := range commaList(withoutParentheses(present(s))) {
		entry = strings.TrimPrefix(strings.TrimPrefix(entry, "gres/"), "gres:")
		entry = strings.ReplaceAll(entry, ":no_consume", "")
		parts := strings.FieldsFunc(entry, func(r rune) bool { return r == ':' || r == '=' })
		if len(parts) == 0 || parts[0] == "cpu" {
			continue
		}
		n := int64(1)
		if last := len(parts) - 1; last > 0 && isGresCount(parts[last]) {
			n = int64(text.Scaled(parts[last], 1024, 1).Or(0))
			parts = parts[:last]
		}
		addTo(amounts, gresResources(parts[0], strings.Join(parts[1:], ":")), n)
	}
	return amounts
}

// isGresCount tells "4" and "16G" from a type such as "1g.10gb" or "2080ti".
func isGresCount(s string) bool {
	digits := strings.TrimRight(s, "KMGTPkmgtp")
	return text.Digits(digits) && len(s)-len(digits) <= 1
}

// trackedResource takes the name of a TRES, such as "cpu", "gres/gpu:a100" or "license/matlab".
func trackedResource(name string) model.Resource {
	switch family, member, _ := strings.Cut(name, "/"); family {
	case "cpu":
		return model.CPUs
	case "mem":
		return model.Memory
	case "node":
		return model.Nodes
	case "gres":
		gres, kind, _ := strings.Cut(member, ":")
		return gresResources(gres, kind)[0]
	case "license":
		return licenceResource(member)
	}
	return model.Resource(name + " unit")
}

// readTracked reads a TRES list, "cpu=8,mem=4G,gres/gpu=2,gres/gpu:a100=2".
func readTracked(s string) rules.Amounts {
	amounts := rules.Amounts{}
	for _, entry := range commaList(s) {
		name, value, _ := strings.Cut(entry, "=")
		resource := trackedResource(name)
		amounts[resource] = int64(text.Scaled(value, 1024, model.Bytes(unitOf(resource))).Or(0))
	}
	return amounts
}

// readLicenceList reads "matlab:2,ansys@db". It is false for a choice between licences.
func readLicenceList(s string) (rules.Amounts, bool) {
	amounts := rules.Amounts{}
	if strings.Contains(s, "|") {
		return amounts, false
	}
	for _, entry := range commaList(strings.ReplaceAll(s, ";", ",")) {
		name, n, _ := strings.Cut(strings.NewReplacer("*", ":", "=", ":").Replace(entry), ":")
		amounts[licenceResource(name)] += int64(text.Int(n).Or(1))
	}
	return amounts, true
}

func licenceName(resource model.Resource) (string, bool) {
	return strings.CutSuffix(string(resource), " licence")
}
