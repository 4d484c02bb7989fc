package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

func (s *session) drainCommand() *cobra.Command {
	var flags actionFlags
	var reason string
	command := &cobra.Command{
		Use:               "drain NODES... --reason TEXT",
		Short:             "Keep new jobs off nodes, and let those that run there finish",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: s.run(func(ctx context.Context, hostLists []string) error {
			return s.drain(ctx, hostLists, reason, flags)
		}),
	}
	command.Flags().StringVar(&reason, "reason", "", "say why, in one line of `TEXT`")
	flags.addConsentFlags(command)
	return command
}

func (s *session) drain(ctx context.Context, hostLists []string, reason string, flags actionFlags) error {
	if err := s.checkHostLists(hostLists); err != nil {
		return err
	}
	if err := scheduler.CheckReason(reason); err != nil {
		return usage(fmt.Errorf("--reason: %w", err))
	}
	roster, err := s.roster(ctx)
	if err != nil {
		return err
	}
	nodes, notFound := roster.Find(joinHostLists(hostLists))
	proposal, err := scheduler.ProposeDrain(ctx, nodes, reason)
	if err != nil {
		return errors.Join(notFound, err)
	}
	return s.changeNodes(ctx, proposal, notFound, flags)
}

func joinHostLists(hostLists []string) model.HostList {
	return model.HostList(strings.Join(hostLists, ","))
}

func (s *session) checkHostLists(hostLists []string) error {
	count, err := joinHostLists(hostLists).Count()
	switch {
	case err != nil:
		return usage(err)
	case count == 0:
		return usage(errors.New("name the nodes, such as cn17 or 'gpu[01-04]'"))
	case s.scope.Queue != "":
		return usage(errors.New("a node is drained or resumed for all its queues, so leave -p out"))
	}
	return nil
}

func (s *session) roster(ctx context.Context) (*scheduler.Roster, error) {
	if err := s.open(s.terminalPrompter()); err != nil {
		return nil, err
	}
	return s.fleet.Roster(ctx)
}

// resumeFlags can say what kind of thing the arguments are.
type resumeFlags struct {
	actionFlags
	nodes, jobs bool
}

func (s *session) resumeCommand() *cobra.Command {
	var flags resumeFlags
	command := &cobra.Command{
		Use:               "resume NODES... | ID... | --filter FILTER",
		Short:             "Undo the drain of nodes, or let suspended jobs go on",
		ValidArgsFunction: s.completeIDs,
		RunE:              s.run(func(ctx context.Context, args []string) error { return s.resume(ctx, args, flags) }),
	}
	flags.addFlags(command)
	command.Flags().BoolVar(&flags.nodes, "nodes", false, "take every argument for nodes")
	command.Flags().BoolVar(&flags.jobs, "jobs", false, "take every argument for the id of a job")
	command.MarkFlagsMutuallyExclusive("nodes", "jobs")
	command.MarkFlagsMutuallyExclusive("nodes", "filter")
	return command
}

func (s *session) resume(ctx context.Context, args []string, flags resumeFlags) error {
	flags.ids = args
	switch {
	case flags.jobs || flags.byFilter():
		return s.act(ctx, model.Resume, flags.actionFlags)
	case len(args) == 0:
		return usage(errors.New("name the nodes, or give the ids of jobs or --filter"))
	}
	roster, err := s.roster(ctx)
	if err != nil {
		return errors.Join(err, errors.New("a job is resumed without a look at the nodes if you pass --jobs"))
	}
	if !flags.nodes {
		hostLists, ids, err := roster.NodesAndIDs(args)
		switch {
		case err != nil:
			return err
		case len(hostLists) == 0:
			return s.act(ctx, model.Resume, flags.actionFlags)
		case len(ids) > 0:
			const format = "%s reads as a job and %s does not; resume jobs and nodes in separate commands"
			return usage(fmt.Errorf(format, ids[0], hostLists[0]))
		}
	}
	return s.resumeNodes(ctx, roster, args, flags.actionFlags)
}

func (s *session) resumeNodes(
	ctx context.Context, roster *scheduler.Roster, hostLists []string, flags actionFlags,
) error {
	if err := s.checkHostLists(hostLists); err != nil {
		return err
	}
	nodes, notFound := roster.Find(joinHostLists(hostLists))
	proposal, err := scheduler.ProposeResume(ctx, nodes)
	if err != nil {
		return errors.Join(notFound, err)
	}
	return s.changeNodes(ctx, proposal, notFound, flags)
}

// changeNodes is carryOut for nodes. It fails if any node was left out.
func (s *session) changeNodes(ctx context.Context, p scheduler.NodeProposal, notFound error, flags actionFlags) error {
	var incomplete error
	if notFound != nil {
		s.complain(notFound)
		incomplete = errReported
	}
	incomplete = cmp.Or(s.tellOfNodes(p.Excluded), incomplete)
	if p.Deed == "" {
		return incomplete
	}
	return cmp.Or(s.confirmAndSend(ctx, p, flags), incomplete)
}

func (s *session) confirmAndSend(ctx context.Context, p scheduler.NodeProposal, flags actionFlags) error {
	if len(p.Running) > 0 {
		s.showJobs(p.Running)
	}
	for _, note := range printable(p.Notes) {
		s.say(note)
	}
	if flags.dryRun {
		return s.printDryRun(p.Plan, p.Commands)
	}
	if !flags.yes {
		s.showCommands(p.Commands)
		if _, err := s.confirm(ctx, p.Deed, p.Plan, nil); err != nil {
			return err
		}
	}
	var outcomes []scheduler.NodeOutcome
	for _, report := range s.send(ctx, p.Plan) {
		outcomes = append(outcomes, report.Nodes...)
	}
	return s.tellOfNodes(outcomes)
}

// tellOfNodes prints what was done, and fails if anything was not.
func (s *session) tellOfNodes(outcomes []scheduler.NodeOutcome) error {
	done, undone := scheduler.DescribeNodes(outcomes)
	err := s.print(printable(done))
	for _, line := range undone {
		s.warn(line)
		err = cmp.Or[error](err, errReported)
	}
	isUnknown := func(outcome scheduler.NodeOutcome) bool { return outcome.Result == model.Unconfirmed }
	if slices.ContainsFunc(outcomes, isUnknown) {
		s.warn(adviceToCheck + s.fleet.Suggest("nodes"))
	}
	return err
}
