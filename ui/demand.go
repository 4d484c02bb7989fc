package ui

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/export"
)

type demandFlags struct {
	json          bool
	nodeTypesFile string
	problemFile   string
}

func (s *session) demandCommand() *cobra.Command {
	var flags demandFlags
	command := &cobra.Command{
		Use:   "demand",
		Short: "Say which nodes to add so that the waiting jobs would start",
		Args:  cobra.NoArgs,
		RunE:  s.run(func(ctx context.Context, _ []string) error { return s.demand(ctx, flags) }),
	}
	set := command.Flags()
	set.BoolVar(&flags.json, "json", false, "write JSON")
	set.StringVar(&flags.nodeTypesFile, "node-types", "",
		"a JSON `FILE` of the nodes that could be added; by default, the cluster's own shapes")
	set.StringVar(&flags.problemFile, "problem", "", "solve the problem in a JSON `FILE`, with no cluster; - is stdin")
	command.MarkFlagsMutuallyExclusive("node-types", "problem")
	return command
}

func (s *session) demand(ctx context.Context, flags demandFlags) error {
	var plan model.DemandPlan
	var err error
	if flags.problemFile != "" {
		plan, err = s.savedDemand(flags.problemFile)
	} else {
		plan, err = s.liveDemand(ctx, flags.nodeTypesFile)
	}
	if err != nil {
		return err
	}
	if flags.json {
		totals := totalsOf(plan)
		totals.Hidden = export.HiddenJSON(s.hidden.all())
		return json.NewEncoder(s.stdout).Encode(totals)
	}
	return s.print(printable(demandLines(plan)))
}

func (s *session) savedDemand(problemFile string) (model.DemandPlan, error) {
	problem, err := s.readDemandProblem(problemFile)
	if err != nil {
		return model.DemandPlan{}, err
	}
	return scheduler.SolveDemand(problem)
}

func (s *session) liveDemand(ctx context.Context, nodeTypesFile string) (model.DemandPlan, error) {
	var problem model.DemandProblem
	if nodeTypesFile != "" {
		var err error
		problem, err = s.readDemandProblem(nodeTypesFile)
		if err != nil {
			return model.DemandPlan{}, err
		}
	}
	clusters, failures := s.clusters(ctx)
	if len(failures) > 0 {
		return model.DemandPlan{}, s.failed(failures)
	}
	s.scope.All = !s.me
	plan, err := scheduler.Demand(ctx, clusters, problem, s.scope)
	if err != nil {
		return plan, err
	}
	for _, cluster := range clusters {
		s.noteHidden(ctx, cluster, model.OthersJobs)
	}
	if len(plan.Groups)+len(plan.Unplaced) == 0 {
		s.checkScope(ctx)
	}
	return plan, nil
}

// demandTotals is the JSON of hpcq demand. Its keys are a promise.
type demandTotals struct {
	Add      map[string]int  `json:"add"`
	Cost     float64         `json:"cost"`
	Unplaced int             `json:"unplaced"`
	Hidden   json.RawMessage `json:"hidden,omitempty"`
}

func totalsOf(plan model.DemandPlan) demandTotals {
	totals := demandTotals{Add: map[string]int{}, Cost: plan.Cost}
	for _, group := range plan.Groups {
		totals.Add[group.Type] += group.Nodes
	}
	for _, unplaced := range plan.Unplaced {
		totals.Unplaced += unplaced.Count
	}
	return totals
}

func demandLines(plan model.DemandPlan) []string {
	totals := totalsOf(plan)
	lines := []string{"Add no nodes."}
	if len(totals.Add) > 0 {
		lines = []string{fmt.Sprintf("Add, at a cost of %g:", totals.Cost)}
	}
	for _, nodeType := range slices.Sorted(maps.Keys(totals.Add)) {
		lines = append(lines, fmt.Sprintf("  %d × %s", totals.Add[nodeType], nodeType))
	}
	if len(plan.Unplaced) > 0 {
		lines = append(lines, "These fit on no node that may be added:")
	}
	for _, unplaced := range plan.Unplaced {
		cpus := model.CPUs.Amount(int64(unplaced.CPUs))
		gpus := model.GPUs.Amount(int64(unplaced.GPUs))
		line := fmt.Sprintf("  %d × %s, %s", unplaced.Count, cpus, gpus)
		if unplaced.Memory > 0 {
			line += ", " + unplaced.Memory.String()
		}
		if len(unplaced.Jobs) > 0 {
			line += ": " + model.Abridge(unplaced.Jobs, 5)
		}
		lines = append(lines, line)
	}
	return lines
}
