package listing

import (
	"strings"
	"testing"

	"hpcq/parse/model"
)

func TestAFilterOfNodes(t *testing.T) {
	nodes := []*model.Node{
		{Name: "gpu01.lab", State: model.NodeMixed, GPUs: model.Some(2), GPUType: "A100",
			Features: []string{"cpu=milan"}},
		{Name: "gpu010", State: model.NodeIdle, GPUs: model.Some(1), Queues: []string{"short", "long"}},
		{Name: "cn1", State: model.NodeDown, Reason: "Bad fan [RT 4]", ReasonBy: "root", Cluster: "login/slurm"},
		{Name: "cn2", State: model.NodeIdle, Power: model.PoweredDown},
	}
	for text, want := range map[string]string{
		"":                         "gpu01.lab gpu010 cn1 cn2",
		"GPU01":                    "gpu01.lab gpu010",
		"gpu 10":                   "gpu010",
		"host:gpu01":               "gpu01.lab",
		"gpu[01-04,07],cn2":        "gpu01.lab cn2",
		"!cn[1-9] !gpu:a100":       "gpu010",
		"gpu:*":                    "gpu01.lab gpu010",
		"feature:milan":            "gpu01.lab",
		"partition:long":           "gpu010",
		"state:idle":               "gpu010",
		"state:down state:mixed":   "gpu01.lab cn1",
		"state:powered-down":       "cn2",
		"cn !state:full":           "cn1 cn2",
		`reason:"fan [rt" by:root`: "cn1",
		"cluster:slurm":            "cn1",

		"!cn3":            "error: !cn3 leaves out no node",
		"state:broken":    "error: there is no state broken",
		"user:bob":        "error: nodes have no user:",
		"queue:":          "error: queue: needs a value",
		"queue:!long":     "error: ! goes first; write !queue:long",
		"!":               "error: write one !",
		`reason:"bad fan`: "error: close the quotes",
		"cn[1-":           "error: cn[1- is no list",
		"cn[1-999999999]": "error: cn[1-999999999] is no list",
		"c*[1-2]":         "error: c*[1-2] has both",
	} {
		filter, err := NodeKind.ParseFilter(text)
		var picked []*model.Node
		if err == nil {
			picked, err = filter.Apply(nodes)
		}
		var names []string
		for _, node := range picked {
			names = append(names, node.Name)
		}
		got := strings.Join(names, " ")
		if refused := err != nil && strings.HasPrefix(got+"error: "+err.Error(), want); !refused && got != want {
			t.Errorf("%s picks %q, %v; want %q", text, got, err, want)
		}
	}
}
