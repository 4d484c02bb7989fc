package ui

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

func (s *session) demandCommand() *cobra.Command {
	var asJSON bool
	var typesFile, problemFile string
	command := &cobra.Command{Use: "demand", Short: "Say which nodes to add so that the waiting jobs would start", Args: cobra.NoArgs}
	command.RunE = s.run(func(ctx context.Context, _ []string) error {
		problem, err := s.readProblem(cmp.Or(problemFile, typesFile))
		if err != nil {
			return err
		}
		var plan model.DemandPlan
		if problemFile != "" {
			plan, err = scheduler.SolveDemand(problem)
		} else {
			plan, err = s.liveDemand(ctx, problem)
		}
		if err != nil {
			return err
		}
		return s.writePlan(plan, asJSON)
	})
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	command.Flags().StringVar(&typesFile, "node-types", "", "a JSON `FILE` of the nodes that could be added; by default, the cluster's own shapes")
	command.Flags().StringVar(&problemFile, "problem", "", "solve the problem in a JSON `FILE`, with no cluster; - is stdin")
	command.MarkFlagsMutuallyExclusive("node-types", "problem")
	return command
}

func (s *session) liveDemand(ctx context.Context, problem model.DemandProblem) (model.DemandPlan, error) {
	clusters, failures := s.clusters(ctx)
	if len(failures) > 0 {
		return model.DemandPlan{}, s.failed(failures)
	}
	s.scope.All = !s.me
	return scheduler.Demand(ctx, clusters, problem, s.scope)
}

const maxProblemSize = 64 << 20

// readProblem reads a problem, or just a list of node types. A key that it does not know is refused, not passed over.
func (s *session) readProblem(name string) (problem model.DemandProblem, err error) {
	file := s.stdin
	if name == "" {
		return problem, nil
	}
	if name != "-" {
		if file, err = os.Open(name); err != nil {
			return problem, err
		}
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxProblemSize+1))
	if err != nil || len(text) > maxProblemSize {
		return problem, cmp.Or(err, fmt.Errorf("%s is over 64 MiB, which is more than hpcq reads; merge equal requests with count", name))
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		err = decoder.Decode(&problem.NodeTypes)
	} else {
		// A problem may come wrapped, beside an answer to compare with.
		var wrapped struct {
			model.DemandProblem
			Problem   *model.DemandProblem `json:"problem"`
			Reference json.RawMessage      `json:"reference"`
		}
		err = decoder.Decode(&wrapped)
		problem = *cmp.Or(wrapped.Problem, &wrapped.DemandProblem)
	}
	if err == nil && decoder.More() {
		err = errors.New("it holds more than one problem")
	} else if err == nil && len(problem.NodeTypes) == 0 {
		err = errors.New("it has no node_types")
	}
	if err != nil {
		return problem, fmt.Errorf(`%s: %w; write {"node_types": [{"name": "big", "cpus": 64, "max": 4}], "requests": [{"cpus": 8, "count": 3}]}`, name, err)
	}
	return problem, nil
}

func (s *session) writePlan(plan model.DemandPlan, asJSON bool) error {
	answer := struct {
		Add      map[string]int `json:"add"`
		Cost     float64        `json:"cost"`
		Unplaced int            `json:"unplaced"`
	}{Add: map[string]int{}, Cost: plan.Cost}
	for _, group := range plan.Groups {
		answer.Add[group.Type] += group.Nodes
	}
	var unplaced []string
	for _, request := range plan.Unplaced {
		answer.Unplaced += request.Count
		size := model.CPUs.Amount(int64(request.CPUs)) + ", " + model.GPUs.Amount(int64(request.GPUs))
		if request.Memory > 0 {
			size += ", " + request.Memory.String()
		}
		unplaced = append(unplaced, model.Printable(strings.TrimSuffix(fmt.Sprintf("  %d × %s: %s", request.Count, size, model.Abridge(request.Jobs, 5)), ": ")))
	}
	if asJSON {
		return json.NewEncoder(s.stdout).Encode(answer)
	}
	lines := []string{"Add no nodes."}
	if len(answer.Add) > 0 {
		lines = []string{fmt.Sprintf("Add, at a cost of %g:", answer.Cost)}
	}
	for _, name := range slices.Sorted(maps.Keys(answer.Add)) {
		lines = append(lines, fmt.Sprintf("  %d × %s", answer.Add[name], model.Printable(name)))
	}
	if len(unplaced) > 0 {
		lines = slices.Concat(lines, []string{"These fit on no node that may be added:"}, unplaced)
	}
	return s.print(lines)
}
