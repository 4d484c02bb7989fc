package ui

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"hpcq/internal/pick"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
)

func (s *session) usersCommand() *cobra.Command {
	var f format
	var by order
	var byAccount bool
	const help = "List the users who have jobs, with their share of the cluster"
	command := &cobra.Command{
		Use:   "users [FILTER...]",
		Short: help,
		Long: help + ".\n\n" + rowFilterHelp(listing.UserKind) +
			"\nWith --by-account they are " + listing.AccountKind.QualifierList(),
		RunE: s.run(func(ctx context.Context, args []string) error {
			sums := s.usersOverview(byAccount)
			if by.key != "" && !slices.Contains(export.Names(sums.orders), by.key) {
				return usage(fmt.Errorf("--sort %s is for %s", by.key, pick.If(byAccount, "users", "--by-account")))
			}
			return sums.write(ctx, s, args, f, by)
		}),
	}
	f.addFlags(command)
	by.addFlags(command, append(export.Names(export.UserOrders), "account", "users"))
	command.Flags().BoolVar(&byAccount, "by-account", false, "add the jobs up by account")
	return command
}

func (s *session) usersOverview(byAccount bool) overview[*listing.UserLoad] {
	addUp := pick.If(byAccount, listing.AccountLoads, listing.UserLoads)
	return overview[*listing.UserLoad]{
		name:          pick.If(byAccount, "accounts", "users"),
		kind:          pick.If(byAccount, &listing.AccountKind, &listing.UserKind),
		fields:        pick.If(byAccount, export.Accounts, export.Users),
		orders:        pick.If(byAccount, export.AccountOrders, export.UserOrders),
		columns:       pick.If(byAccount, listing.TableContext.AccountColumns, listing.TableContext.UserColumns),
		needsAccounts: true,
		addUp: func(ctx context.Context, load clusterLoad) ([]*listing.UserLoad, error) {
			s.tellHidden(load.cluster.HiddenShares(ctx, s.scope))
			return addUp(load.jobs, load.nodes, load.cluster.FairShares(ctx), load.cluster.Now()), nil
		},
	}
}
