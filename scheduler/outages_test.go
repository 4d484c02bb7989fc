package scheduler

import (
	"strings"
	"testing"

	"hpcq/parse/model"
)

func TestOnlyADrainWithNoFaultIsResumable(t *testing.T) {
	cluster, _ := answeringCluster(model.Slurm, "root")
	outages := Outages{cluster: cluster, byNode: map[string]model.Service{
		"drained": {Drained: true}, "both": {Drained: true, Fault: "not responding"}, "kept": {Fault: "in maintenance"},
	}}
	for node, want := range map[string]string{
		"drained": "",
		"unknown": "",
		"both":    "hpcq cannot resume a node that is not responding; that ends once slurmd answers there",
		"kept":    "hpcq cannot resume a node that is in maintenance",
	} {
		same(t, node, outages.Resumable([]string{node}), node == "drained")
		same(t, node, strings.Join(outages.Cures([]string{node}), "\n"), want)
	}
}
