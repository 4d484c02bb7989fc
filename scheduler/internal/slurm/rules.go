package slurm

import (
	"context"
	"errors"
	"io"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// Book implements backend.RuleReader. It asks the controller six questions and the database two, one after another.
func (b *Backend) Book(ctx context.Context, user string) (rules.Book, error) {
	const silentDaemon = "slurmdbd does not answer"
	site := new(slurm.Site)
	daemonIsDown := false
	for _, source := range sources {
		if !site.Needs(source) {
			continue
		}
		if source == slurm.QOSListSource && daemonIsDown {
			site.Failed(source, silentDaemon)
			continue
		}
		err := b.readSource(ctx, site, source, user)
		_, linkIsDown := errors.AsType[*shell.LinkError](err)
		// Where the controller does not answer, each further command would only wait as long again.
		isSilent := errors.Is(err, context.DeadlineExceeded) || backend.Said(err, "Unable to contact slurm controller")
		endsAll := source == slurm.PartitionSource || source == slurm.ConfigSource && isSilent
		switch {
		case err == nil:
		case endsAll || linkIsDown || ctx.Err() != nil:
			return nil, err
		case missesDaemon(err) || source == slurm.QOSFlagSource && isSilent:
			daemonIsDown = true
			site.Failed(source, silentDaemon)
		default:
			site.Failed(source, err.Error())
		}
	}
	return site, nil
}

var sources = []slurm.Source{
	slurm.ConfigSource, slurm.PartitionSource, slurm.NodeSource, slurm.ReservationSource, slurm.LicenceSource,
	slurm.UsageSource, slurm.QOSFlagSource, slurm.QOSListSource, slurm.GroupSource,
}

func (b *Backend) readSource(ctx context.Context, site *slurm.Site, source slurm.Source, user string) error {
	if source == slurm.GroupSource && user != "" {
		groups, err := b.Text(ctx, "id", "-Gn", "--", user)
		if err == nil {
			site.SetGroups(user, strings.Fields(groups))
		}
		return err
	}
	if source == slurm.QOSFlagSource { // the answer is short, so only a daemon that hangs takes long over it
		var stop context.CancelFunc
		ctx, stop = shell.WithTimeout(ctx, backend.DaemonPatience)
		defer stop()
	}
	args := b.sourceArgs(site, source, user)
	stderr, err := b.Read(ctx, args, func(r io.Reader) error { return site.Read(source, r) })
	// These commands exit 0 after some failures, and an empty answer would then pass for "there are none".
	if err == nil && strings.Contains(stderr, "error") {
		return &backend.CommandError{Program: args[0], Result: shell.Result{Stderr: stderr}}
	}
	return err
}

func (b *Backend) sourceArgs(site *slurm.Site, source slurm.Source, user string) []string {
	var whose []string
	if user != "" {
		whose = []string{"users=" + user}
	}
	switch source {
	case slurm.ConfigSource:
		return b.args("scontrol", "show", "config")
	case slurm.PartitionSource:
		return b.args("scontrol", "--all", "--oneliner", "show", "partition")
	case slurm.NodeSource:
		return b.args("scontrol", "--all", "--details", "--oneliner", "show", "node")
	case slurm.ReservationSource:
		return b.args("scontrol", "--oneliner", "show", "reservation")
	case slurm.LicenceSource:
		return b.args("scontrol", "--oneliner", "show", "licenses")
	case slurm.UsageSource:
		return append(b.args("scontrol", "show", "assoc_mgr", "flags=users,assoc,qos"), whose...)
	case slurm.QOSFlagSource:
		return []string{"sacctmgr", "--parsable2", "show", "qos", "format=" + slurm.QOSFormat}
	case slurm.QOSListSource:
		const format = "format=Account,User,Partition,QOS,DefaultQOS"
		args := []string{"sacctmgr", "--parsable2", "show", "assoc", format, "cluster=" + site.Cluster()}
		return append(args, whose...)
	}
	return append([]string{"getent", "group", "--"}, site.Groups()...)
}

// Entries implements backend.RuleReader.
func (b *Backend) Entries(ctx context.Context, query backend.Query) ([]rules.Entry, error) {
	states := "--states=PD,R,S,ST"
	if query.Started {
		states = "--states=R,S,ST"
	}
	return b.entries(ctx, states, query, &model.Listing{})
}

// Census implements backend.CensusTaker.
func (b *Backend) Census(ctx context.Context, out *model.Listing) ([]rules.Entry, error) {
	return b.entries(ctx, "--states=all", backend.Query{}, out)
}

func (b *Backend) entries(
	ctx context.Context, states string, query backend.Query, out *model.Listing,
) ([]rules.Entry, error) {
	sep := newSeparator()
	var entries []rules.Entry
	args := b.args("squeue", "--all", states, "--noconvert", "--sort=i", "--Format="+sep.EntriesFormat())
	err := b.squeue(ctx, args, query, out, func(r io.Reader) (err error) {
		entries, err = slurm.ReadEntries(r, sep, out)
		return err
	})
	return entries, err
}
