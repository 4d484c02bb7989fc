package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
	"hpcq/scheduler/internal/shell"
)

// listingPrograms names each program that lists some scheduler's jobs, once.
func listingPrograms() []string {
	var programs []string
	for _, kind := range kinds.All {
		if !slices.Contains(programs, kind.Signs.Program) {
			programs = append(programs, kind.Signs.Program)
		}
	}
	return programs
}

func survey() shell.Survey {
	programs := listingPrograms()
	for _, kind := range kinds.All {
		programs = append(programs, kind.Signs.Companions...)
	}
	return shell.Survey{Programs: programs, File: SiteFile}
}

func (f *Fleet) detect(ctx context.Context, h *host, target Target) ([]*Cluster, error) {
	surveyor := f.newSurveyor(h, target)
	surveyed, err := surveyor.survey(ctx)
	if err != nil {
		return nil, err
	}
	site, err := readPolicy(surveyed.File)
	if err != nil {
		return nil, err
	}
	detected, err := surveyor.detect(ctx, surveyed, target.Scheduler)
	if err != nil {
		return nil, err
	}
	schedulers, answers := detected.Schedulers, detected.Answers
	now := func() time.Time { return time.Now().Add(surveyed.Skew) }
	newCluster := func(name string, kind backend.Kind, other string) *Cluster {
		place := backend.Place{Host: target.Host, Cluster: other}
		c := &Cluster{
			Name: name, Scheduler: kind.Scheduler, User: surveyed.User, shell: h.shell, policy: site, now: now,
			place: place, surveyor: surveyor, stops: f.stops(),
		}
		f.giveCache(h, c)
		runner := backend.Runner{Files: shell.Files{Shell: c.sharingShell()}, Timeout: f.options.Timeout, Place: place}
		runner.Replays = &backend.Replays{}
		c.backend = kind.Open(backend.Host{
			Runner: runner, Now: now, Cluster: other, Answer: answers[kind.Scheduler], Contact: site.contact,
			User: surveyed.User,
		})
		if site.readOnly {
			c.ReadOnly = errors.New("the site has made hpcq read-only, in " + SiteFile)
		}
		return c
	}
	var clusters []*Cluster
	for _, scheduler := range schedulers {
		if target.Scheduler != 0 && scheduler != target.Scheduler {
			continue
		}
		name := h.name
		if len(schedulers) > 1 {
			name += "/" + scheduler.String()
		}
		kind := kinds.Of(scheduler)
		clusters = append(clusters, newCluster(name, kind, ""))
		if kind.ReachesOthers {
			for _, other := range target.Extra {
				clusters = append(clusters, newCluster(h.name+"/"+other, kind, other))
			}
		}
	}
	return clusters, nil
}

// detector works out which schedulers a host has.
type detector struct {
	shell    shell.Shell
	programs map[string]bool            // those that are on PATH
	named    model.Scheduler            // the user's word, which is believed if its program is there
	answers  map[model.Scheduler]string // unless nil, filled in with what each said of itself
}

func (d detector) schedulers(ctx context.Context) ([]model.Scheduler, error) {
	var found []model.Scheduler
	var unclaimed string
	for _, program := range listingPrograms() {
		if !d.programs[program] {
			continue
		}
		owner, err := d.ownerOf(ctx, program)
		switch {
		case err != nil:
			return nil, err
		case owner == 0:
			unclaimed = program
		default:
			found = append(found, owner)
		}
	}
	switch {
	case d.named != 0 && !slices.Contains(found, d.named):
		return nil, fmt.Errorf("found no %s on PATH; load its module, or leave out --scheduler", d.named.Title())
	case len(found) > 0:
		return found, nil
	case unclaimed != "":
		const next = "name it with --scheduler"
		return nil, fmt.Errorf("found a %s that does not say which scheduler it belongs to; %s", unclaimed, next)
	}
	const next = "load its module, reach a cluster with -H HOST, or try --demo"
	return nil, fmt.Errorf("found no scheduler (no %s on PATH); %s", strings.Join(listingPrograms(), " or "), next)
}

// ownerOf is the scheduler that a listing program belongs to. It is zero for a look-alike, such as Slurm's qstat.
func (d detector) ownerOf(ctx context.Context, program string) (model.Scheduler, error) {
	if kinds.Of(d.named).Signs.Program == program {
		return d.named, nil
	}
	var likely, others []backend.Kind
	for _, kind := range kinds.All {
		switch {
		case kind.Signs.Program != program:
		case kind.Signs.Question == "":
			return kind.Scheduler, nil
		case slices.ContainsFunc(kind.Signs.Companions, func(name string) bool { return d.programs[name] }):
			likely = append(likely, kind)
		default:
			others = append(others, kind)
		}
	}
	if d.named != 0 && len(likely) > 0 {
		return likely[0].Scheduler, nil // it is not going to be used, so a guess will do for naming the other
	}
	slices.Reverse(others)
	return d.ask(ctx, program, slices.Concat(likely, others))
}

func (d detector) note(scheduler model.Scheduler, answer string) {
	if d.answers != nil {
		d.answers[scheduler] = answer
	}
}

const answerTimeout = 3 * time.Second

// ask has a program say whose it is. The candidates come with the likeliest first.
func (d detector) ask(ctx context.Context, program string, candidates []backend.Kind) (model.Scheduler, error) {
	asked := map[string]bool{}
	for _, candidate := range candidates {
		question := candidate.Signs.Question
		if asked[question] {
			continue
		}
		asked[question] = true
		command := shell.Command{
			Args: []string{program, question}, Env: []string{shell.CLocale}, Timeout: answerTimeout,
		}
		out, result, err := shell.Output(ctx, d.shell, command)
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			return candidates[0].Scheduler, nil // the poll will report what is wrong with it
		}
		if err != nil {
			return 0, err
		}
		answer := strings.TrimSpace(out + "\n" + result.Stderr)
		for _, kind := range candidates {
			if kind.Signs.Answer.MatchString(answer) {
				d.note(kind.Scheduler, answer)
				return kind.Scheduler, nil
			}
		}
	}
	return 0, nil
}
