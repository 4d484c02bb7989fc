// Package slurm is the backend for Slurm.
package slurm

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
)

// Backend talks to one Slurm cluster.
type Backend struct {
	backend.Basic
	backend.Runner
	cluster string
}

// New returns a backend for the host's own cluster or, if one is named, for that one (-M).
func New(runner backend.Runner, cluster string) *Backend {
	runner.Env = []string{"SLURM_TIME_FORMAT=%s", "SLURM_BITSTR_LEN=0", "TZ=UTC"}
	// These would silently filter or reformat the output, or aim a command at another cluster.
	runner.Clear = []string{"SQUEUE_", "SINFO_", "SACCT_", "SCANCEL_", "SCONTROL_", "SSHARE_", "SBATCH_", "SLURM_CLUSTERS", "SLURM_JSON", "SLURM_YAML"}
	return &Backend{Runner: runner, cluster: cluster}
}

func (b *Backend) args(program string, args ...string) []string {
	if b.cluster != "" {
		args = append([]string{"--clusters=" + b.cluster}, args...)
	}
	return append([]string{program}, args...)
}

func newSeparator() slurm.Separator { return slurm.Separator("~" + rand.Text()[:7]) }

// SplitID implements backend.Backend.
func (*Backend) SplitID(id string, job *model.Job) bool { return slurm.SplitID(id, job) }

// Jobs implements backend.Backend.
func (b *Backend) Jobs(ctx context.Context, query backend.Query, out *model.Listing) error {
	sep := newSeparator()
	args := b.args("squeue", "--all", "--states=all", "--sort=i", "--Format="+sep.QueueFormat())
	if query.User != "" {
		args = append(args, "--user="+query.User)
	}
	if query.Queue != "" {
		args = append(args, "--partition="+query.Queue)
	}
	if len(query.Like) > 0 {
		args = append(args, "--jobs="+strings.Join(backend.Bases(query.Like), ","))
	}
	err := b.List(ctx, args, out, func(r io.Reader) error { return slurm.ReadQueue(r, sep, out) })
	switch {
	case len(query.Like) > 0 && backend.Said(err, "Invalid job id"):
		return nil
	case backend.Said(err, "Invalid user"):
		return fmt.Errorf("there is no user named %q on this cluster; check the spelling", query.User)
	}
	return err
}

// History implements backend.Backend.
func (b *Backend) History(ctx context.Context, query backend.Query, out *model.Listing) error {
	sep := newSeparator()
	return b.sacct(ctx, query, sep, slurm.NoPaths, func(r io.Reader) error { return slurm.ReadAccounting(r, sep, out) })
}

func (b *Backend) sacct(ctx context.Context, query backend.Query, sep slurm.Separator, paths slurm.PathSource, parse func(io.Reader) error) error {
	args := b.args("sacct", "--parsable", "--delimiter="+string(sep), "--format="+slurm.AccountingFormat(paths), "--allusers")
	if query.User != "" {
		args[len(args)-1] = "--user=" + query.User
	}
	if len(query.Like) > 0 {
		args = append(args, "--jobs="+strings.Join(backend.Bases(query.Like), ","))
	} else {
		args = append(args, fmt.Sprintf("--starttime=now-%d", query.Since/time.Second))
	}
	stderr, err := b.Read(ctx, args, parse)
	switch {
	case strings.Contains(stderr, "storage is disabled"):
		return backend.ErrNoHistory
	case err == nil && strings.Contains(stderr, "error"):
		return errors.New(backend.Words(stderr))
	}
	return err
}

// Detail implements backend.Backend.
func (b *Backend) Detail(ctx context.Context, job *model.Job) (model.Detail, error) {
	id := job.ID
	if job.IsRange() {
		first, _ := model.ParseTasks(job.Task)
		if id = job.Base; len(first) > 0 {
			id += "_" + strconv.Itoa(first[0].First)
		}
	}
	var out model.Listing
	_, err := b.Read(ctx, b.args("scontrol", "show", "job", id), func(r io.Reader) error { return slurm.ReadJobDetails(r, time.UTC, &out) })
	if backend.Said(err, "Invalid job id") {
		err = b.accountedDetails(ctx, job, &out)
	}
	if err != nil {
		return model.Detail{}, err
	}
	detail, err := backend.DetailOf(job, out.Details)
	if err == nil {
		// scontrol's text can be imitated by a job's name, and it spells reasons differently, so the queue's row stands.
		described := *job
		described.Path, described.PeakMemory = detail.Job.Path, detail.Job.PeakMemory
		detail.Job = &described
	}
	return detail, err
}

func (b *Backend) accountedDetails(ctx context.Context, job *model.Job, out *model.Listing) (err error) {
	for _, paths := range []slurm.PathSource{slurm.FromStdOut, slurm.FromSubmitLine, slurm.NoPaths} {
		sep := newSeparator()
		err = b.sacct(ctx, backend.Query{Like: []*model.Job{job}}, sep, paths, func(r io.Reader) error {
			return slurm.ReadAccountingDetails(r, sep, paths, out)
		})
		if !backend.Said(err, "Invalid field") {
			break
		}
	}
	return err
}

// Script implements backend.Backend.
func (b *Backend) Script(ctx context.Context, detail model.Detail) (string, error) {
	var script []byte
	stderr, err := b.Read(ctx, b.args("scontrol", "write", "batch_script", detail.Job.Base, "-"), func(r io.Reader) (err error) {
		script, err = io.ReadAll(io.LimitReader(r, 4<<20))
		return err
	})
	switch {
	case err == nil && len(script) > 0:
		return string(script), nil
	case strings.Contains(stderr, "Invalid user id"):
		return "", errors.New("only its owner may read a job's script")
	case !detail.Job.Live() && strings.HasPrefix(detail.ScriptPath, "/"):
		return b.ScriptFile(ctx, detail.ScriptPath)
	case stderr != "":
		return "", fmt.Errorf("there is no script: Slurm keeps it only for a batch job that has not ended (%s)", backend.Words(stderr))
	}
	return "", err
}

// Nodes implements backend.Backend.
func (b *Backend) Nodes(ctx context.Context, out *model.Listing) error {
	sep := newSeparator()
	args := b.args("sinfo", "--all", "--Node", "--Format="+sep.NodesFormat())
	return b.List(ctx, args, out, func(r io.Reader) error { return slurm.ReadNodes(r, sep, out) })
}

// Queues implements backend.Backend.
func (b *Backend) Queues(ctx context.Context) (queues []model.Queue, err error) {
	_, err = b.Read(ctx, b.args("scontrol", "--all", "--oneliner", "show", "partition"), func(r io.Reader) (err error) {
		queues, err = slurm.ReadPartitions(r)
		return err
	})
	return queues, err
}

// Limits implements backend.Backend.
func (b *Backend) Limits(ctx context.Context, user string) (limits []model.Limit, err error) {
	_, err = b.Read(ctx, b.args("scontrol", "show", "assoc_mgr", "users="+user, "flags=assoc,qos"), func(r io.Reader) (err error) {
		limits, err = slurm.ReadLimits(r, user)
		return err
	})
	return limits, err
}

// Shares implements backend.Backend.
func (b *Backend) Shares(ctx context.Context) (shares map[string]float64, err error) {
	_, err = b.Read(ctx, b.args("sshare", "--all", "--parsable2", "--format=User,FairShare"), func(r io.Reader) (err error) {
		shares, err = slurm.ReadShares(r)
		return err
	})
	return shares, err
}

var privateJobs = regexp.MustCompile(`(?m)^PrivateData\s*=.*\bjobs\b`)

// HidesOthers implements backend.Backend.
func (b *Backend) HidesOthers(ctx context.Context) bool {
	config, _ := b.Text(ctx, b.args("scontrol", "show", "config")...)
	return privateJobs.MatchString(config)
}

var estimatedStart = regexp.MustCompile(`to start at (\d+) `)

// Estimate implements backend.Backend.
func (b *Backend) Estimate(ctx context.Context, queue string, request model.Request) (model.Time, error) {
	each, nodes := request.PerNode(), strconv.Itoa(max(1, request.Nodes))
	args := b.args("sbatch", "--test-only", "--partition="+queue, "--nodes="+nodes, "--ntasks="+nodes, "--cpus-per-task="+strconv.Itoa(max(1, each.CPUs)))
	if each.GPUs > 0 {
		args = append(args, fmt.Sprintf("--gres=gpu:%d", each.GPUs))
	}
	if each.Memory > 0 {
		args = append(args, fmt.Sprintf("--mem=%dM", (each.Memory+model.MiB-1)/model.MiB))
	}
	if request.Time > 0 {
		args = append(args, "--time="+model.Clock(request.Time))
	}
	stderr, err := b.Read(ctx, append(args, "--wrap=true"), func(io.Reader) error { return nil })
	if parts := estimatedStart.FindStringSubmatch(stderr); parts != nil {
		start, err := strconv.ParseInt(parts[1], 10, 64)
		return model.Time(start), err
	}
	if backend.Said(err, "allocation failure") && !backend.Said(err, "Unable to contact", "timed out") {
		lines := slices.Compact(backend.Lines(strings.NewReplacer("sbatch: error: ", "", "allocation failure: ", "").Replace(stderr)))
		return 0, &backend.Refusal{Words: strings.Join(lines, "; ")}
	}
	return 0, err
}

// Version implements backend.Backend.
func (b *Backend) Version(ctx context.Context) (string, error) {
	return b.Text(ctx, "squeue", "--version")
}
