package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"
	"sync"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/cache"
	"hpcq/scheduler/internal/demo"
	"hpcq/scheduler/internal/saved"
	"hpcq/scheduler/internal/shell"
	"hpcq/scheduler/internal/shell/sshlink"
)

// sshLink is a way to another machine.
type sshLink interface {
	shell.Link
	// HandedOff says why the system's ssh makes the connection, and is empty where it does not.
	HandedOff() string
}

// host finds its clusters once. Until it has, each call tries again.
type host struct {
	name   string
	live   bool
	target Target // if it is live
	shell  shell.Shell
	remote *shell.Remote // what shell wraps, if it makes connections
	link   sshLink       // nil for this machine
	find   func(context.Context) ([]*Cluster, error)
	// cacheKey is false if the host has no cache. It may take as long as ssh takes to read its config.
	cacheKey func() (cache.Key, bool)

	finding  sync.Mutex
	mu       sync.Mutex
	clusters []*Cluster
}

func (h *host) known() []*Cluster {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.clusters
}

// open returns the clusters of the host that the options ask for.
func (f *Fleet) open(ctx context.Context, h *host) ([]*Cluster, error) {
	h.finding.Lock()
	defer h.finding.Unlock()
	if known := h.known(); known != nil {
		return known, nil
	}
	found, err := h.find(ctx)
	if err != nil {
		return nil, err
	}
	want := f.options.Cluster
	kept := []*Cluster{}
	var names []string
	for _, c := range found {
		names = append(names, c.Name)
		c.invocation = f.invocationFor(h, c, found)
		c.warningsOff = f.options.WarningsOff
		if c.ReadOnly == nil && f.options.ReadOnly {
			c.ReadOnly = errors.New("hpcq is running read-only")
		}
		if want == "" || want == h.name || want == c.Name || strings.HasSuffix(c.Name, "/"+want) {
			kept = append(kept, c)
		}
	}
	if len(kept) == 0 && len(f.hosts) == 1 {
		return nil, fmt.Errorf("there is no cluster %q; choose from %s", want, strings.Join(names, ", "))
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.clusters = kept
	return kept, nil
}

func (f *Fleet) liveHost(target Target) *host {
	h := &host{name: cmp.Or(target.Name, target.Host, shell.LocalName()), live: true, link: f.linkFor(target)}
	h.shell = shellFor(target, h.link)
	h.remote, _ = h.shell.(*shell.Remote)
	if f.options.DebugLog != nil {
		h.shell = shell.Logged{Shell: h.shell, Host: h.name, Log: log.New(f.options.DebugLog, "", 0)}
	}
	h.target = target
	h.cacheKey = sync.OnceValues(func() (cache.Key, bool) { return f.cacheKeyOf(target) })
	h.find = func(ctx context.Context) ([]*Cluster, error) { return f.detect(ctx, h, target) }
	return h
}

func (f *Fleet) linkFor(target Target) sshLink {
	options := f.options
	switch {
	case target.Host == "":
		return nil
	case options.SSHCommand != "":
		return sshlink.NewSystem(options.SSHCommand, options.SSHConfig, target.Host, options.Prompter)
	}
	return sshlink.New(target.Host, options.SSHConfig, options.Prompter)
}

// LeaveTerminal has every login put its questions through the Prompter. Call it before any host is reached.
// It reports false if some SSHCommand may yet ask on the terminal, so that the hosts are best reached before a screen.
func (f *Fleet) LeaveTerminal(ctx context.Context) bool {
	var systems []*sshlink.System
	for _, h := range f.hosts {
		if system, isSystem := h.link.(*sshlink.System); isSystem {
			systems = append(systems, system)
		}
	}
	if slices.ContainsFunc(systems, func(system *sshlink.System) bool { return system.NeedsTerminal(ctx) }) {
		return false
	}
	for _, system := range systems {
		system.LeaveTerminal()
	}
	return true
}

func shellFor(target Target, link sshLink) shell.Shell {
	switch {
	case link != nil:
		return shell.NewRemote(link, target.Setup)
	case target.Setup != "":
		return shell.NewRemote(shell.LocalLink{}, target.Setup)
	}
	return &shell.Local{}
}

func (f *Fleet) demoHost() *host {
	var named model.Scheduler
	if len(f.options.Targets) > 0 {
		named = f.options.Targets[0].Scheduler
	}
	h := &host{name: "demo", shell: &shell.Local{}}
	h.find = func(context.Context) ([]*Cluster, error) {
		var clusters []*Cluster
		for _, simulated := range demo.Clusters(time.Now) {
			if named != 0 && named != simulated.Scheduler {
				continue
			}
			if f.options.DemoOutage {
				simulated.BeginOutage()
			}
			clusters = append(clusters, &Cluster{
				Name: "demo/" + simulated.Scheduler.String(), Scheduler: simulated.Scheduler, User: demo.User,
				Origin: Simulated, backend: simulated, shell: h.shell, now: time.Now,
			})
		}
		if len(clusters) == 0 {
			return nil, errors.New("the demo simulates slurm and gridengine; choose one of those")
		}
		return clusters, nil
	}
	return h
}

func (f *Fleet) savedHost() *host {
	h := &host{name: f.options.SavedName, shell: &shell.Local{}}
	f.savedTail = saved.NewTail(f.options.Saved, savedLogTail)
	read := sync.OnceValues(func() ([]*saved.Backend, error) {
		if err := f.savedTail.RefuseLongTable(); err != nil {
			return nil, err
		}
		backends, picture, err := saved.Read(f.savedTail, h.name)
		message := f.gatherJobless(backends, picture)
		f.jobless.Store(message)
		f.picture.Store(picture)
		return backends, f.pointingToWhy(err, message, picture)
	})
	h.find = func(context.Context) ([]*Cluster, error) {
		backends, err := read()
		var clusters []*Cluster
		for _, b := range backends {
			b.Suggest = f.Suggest
			clusters = append(clusters, &Cluster{
				Name: b.Name(), Scheduler: b.Scheduler(), ReadOnly: errors.New("saved output cannot be acted on"),
				Origin: Saved, message: f.jobless.Load(), backend: b, shell: h.shell, now: time.Now,
			})
		}
		return clusters, err
	}
	return h
}
