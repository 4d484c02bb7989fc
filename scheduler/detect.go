package scheduler

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/demo"
	"hpcq/scheduler/internal/gridengine"
	"hpcq/scheduler/internal/pbs"
	"hpcq/scheduler/internal/saved"
	"hpcq/scheduler/internal/shell"
	"hpcq/scheduler/internal/slurm"
)

var survey = shell.Survey{Programs: []string{"squeue", "qstat", "qconf", "qhost", "pbsnodes", "pbs_rstat"}, File: SiteFile}

func (f *Fleet) detect(ctx context.Context, h *host, target Target) ([]*Cluster, error) {
	facts, err := h.shell.Survey(ctx, survey)
	if err != nil {
		return nil, err
	}
	site, err := readPolicy(facts.File)
	if err != nil {
		return nil, err
	}
	kinds, err := schedulersOn(ctx, h.shell, facts.Programs, target.Scheduler)
	if err != nil {
		return nil, err
	}
	runner := backend.Runner{Files: shell.Files{Shell: h.shell}, Timeout: f.options.Timeout}
	now := func() time.Time { return time.Now().Add(facts.Skew) }
	var clusters []*Cluster
	add := func(name string, kind model.Scheduler, b backend.Backend) {
		c := &Cluster{Name: name, Scheduler: kind, User: facts.User, backend: b, shell: h.shell, policy: site, now: now}
		if site.readOnly {
			c.ReadOnly = errors.New("the site has made hpcq read-only, in " + SiteFile)
		}
		clusters = append(clusters, c)
	}
	for _, kind := range kinds {
		name := h.name
		if len(kinds) > 1 {
			name += "/" + kind.String()
		}
		switch {
		case target.Scheduler != 0 && kind != target.Scheduler:
		case kind == model.Slurm:
			add(name, kind, slurm.New(runner, ""))
			for _, extra := range target.Extra {
				add(h.name+"/"+extra, kind, slurm.New(runner, extra))
			}
		case kind == model.GridEngine:
			add(name, kind, gridengine.New(runner, now))
		default:
			add(name, kind, pbs.New(runner, kind))
		}
	}
	return clusters, nil
}

// schedulersOn lists a host's schedulers. One that the user names is believed, if its program is there.
func schedulersOn(ctx context.Context, sh shell.Shell, programs map[string]bool, named model.Scheduler) ([]model.Scheduler, error) {
	var kinds []model.Scheduler
	if programs["squeue"] {
		kinds = append(kinds, model.Slurm)
	}
	switch {
	case !programs["qstat"]:
	case named != 0 && named != model.Slurm:
		kinds = append(kinds, named)
	case named == model.Slurm && (programs["qconf"] || programs["qhost"]):
		kinds = append(kinds, model.GridEngine) // it is not going to be used, so a guess will do for naming the other
	default:
		kind, err := whichQstat(ctx, sh, programs)
		if err != nil {
			return nil, err
		}
		if kind != 0 {
			kinds = append(kinds, kind)
		}
	}
	switch {
	case named != 0 && !slices.Contains(kinds, named):
		return nil, fmt.Errorf("found no %s on PATH; load its module, or leave out --scheduler", named.Title())
	case len(kinds) == 0 && programs["qstat"]:
		return nil, errors.New("found a qstat that does not say which scheduler it belongs to; name it with --scheduler")
	case len(kinds) == 0:
		return nil, errors.New("found no scheduler (no squeue or qstat on PATH); load its module, reach a cluster with -H HOST, or try --demo")
	}
	return kinds, nil
}

var gridEngineBanner = regexp.MustCompile(`(?m)^(S?GE|UGE|AGE|OGS|OCS|GCS|N1GE)[ /].*\d|Grid Engine|SGE_ROOT`)

// whichQstat asks qstat what it is. It is zero for Slurm's look-alike.
func whichQstat(ctx context.Context, sh shell.Shell, programs map[string]bool) (model.Scheduler, error) {
	questions := []string{"--version", "-help"}
	likely := pick.If(programs["pbs_rstat"], model.PBS, model.Torque)
	if programs["qconf"] || programs["qhost"] {
		questions, likely = []string{"-help", "--version"}, model.GridEngine
	}
	for _, question := range questions {
		out, result, err := shell.Output(ctx, sh, shell.Command{Args: []string{"qstat", question}, Timeout: 3 * time.Second})
		answer := strings.TrimSpace(out + "\n" + result.Stderr)
		switch {
		case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
			return likely, nil // the poll will report what is wrong with it
		case err != nil:
			return 0, err
		case gridEngineBanner.MatchString(answer):
			return model.GridEngine, nil
		case strings.Contains(answer, "pbs_version"):
			return model.PBS, nil
		case strings.HasPrefix(strings.ToLower(answer), "version:"):
			return model.Torque, nil
		}
	}
	return 0, nil
}

func (f *Fleet) demoHost() *host {
	h := &host{name: "demo", shell: &shell.Local{}}
	h.find = func(context.Context) ([]*Cluster, error) {
		var clusters []*Cluster
		for _, simulated := range demo.Clusters(time.Now) {
			if len(f.options.Targets) == 0 || f.options.Targets[0].Scheduler == 0 || f.options.Targets[0].Scheduler == simulated.Scheduler {
				clusters = append(clusters, &Cluster{
					Name: "demo/" + simulated.Scheduler.String(), Scheduler: simulated.Scheduler, User: demo.User, Origin: Simulated,
					backend: simulated, shell: h.shell, now: time.Now,
				})
			}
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
	read := sync.OnceValues(func() ([]*saved.Backend, error) { return saved.Read(f.options.Saved, h.name) })
	h.find = func(context.Context) (clusters []*Cluster, err error) {
		backends, err := read()
		for _, b := range backends {
			clusters = append(clusters, &Cluster{
				Name: b.Name(), Scheduler: b.Scheduler(), Origin: Saved, ReadOnly: errors.New("saved output cannot be acted on"),
				backend: b, shell: h.shell, now: time.Now,
			})
		}
		return clusters, err
	}
	return h
}
