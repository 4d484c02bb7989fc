package slurm

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
)

const (
	// sstat waits for the job's nodes, and the next poll waits for sstat.
	sampleTimeout = 10 * time.Second
	// One task has the number of its array, for which sstat asks the nodes of all the tasks that run.
	maxTasksBesideIt = 10
	maxRemembered    = 4096
	// Accounting is asked again this often about a job whose running steps keep fewer CPUs than this busy.
	recountAfter = 5 * time.Minute
	littleCPUs   = 1.5
)

// sampler is what a Backend has learnt in sampling, so as not to ask again. Its lock is held through a sample.
type sampler struct {
	mu          sync.Mutex
	rawIDs      map[string]string // of tasks and components
	ended       map[run]endedSteps
	gathersGPUs bool // some job has shown a figure above 0
	version     string
}

// run is one of the times that a job was started.
type run struct {
	raw     string
	started model.Time
}

// endedSteps is the CPU time of a run's ended steps, and how the run stood when that was found.
type endedSteps struct {
	cpuTime model.Opt[time.Duration]
	running slurm.RunningSteps
	elapsed time.Duration
}

// holdsFor is false once other steps run. While the same ones do little, others may have come and gone unseen, and
// the job would be called idle for want of their time.
func (e endedSteps) holdsFor(running slurm.RunningSteps, elapsed time.Duration) bool {
	since := elapsed - e.elapsed
	used := running.CPUTime.Or(0) - e.running.CPUTime.Or(0)
	doLittle := used.Seconds() < littleCPUs*since.Seconds()
	mayHideWork := e.cpuTime.Known() && since >= recountAfter && doLittle
	return slices.Equal(running.Names, e.running.Names) && !mayHideWork
}

// Sampling implements backend.Sampler. sstat cannot ask another cluster.
func (b *Backend) Sampling() backend.Sampling {
	return backend.Sampling{AtOnce: pick.If(b.cluster == "", 1, 0), OwnOnly: true}
}

// Sample implements backend.Sampler.
func (b *Backend) Sample(ctx context.Context, jobs []*model.Job) (map[model.Key]model.Reading, int, error) {
	b.sampler.mu.Lock()
	defer b.sampler.mu.Unlock()
	s := sample{sampler: &b.sampler, backend: b, runner: b.Runner, job: jobs[0]}
	s.runner.Timeout = sampleTimeout
	if s.rawIDs == nil || len(s.rawIDs)+len(s.ended) > maxRemembered {
		s.rawIDs = map[string]string{}
		s.ended = map[run]endedSteps{}
	}
	reading, err := s.take(ctx)
	return map[model.Key]model.Reading{s.job.Key(): reading}, s.requests, err
}

// sample is the taking of one.
type sample struct {
	*sampler
	backend  *Backend
	runner   backend.Runner
	job      *model.Job
	requests int
}

func (s *sample) take(ctx context.Context) (model.Reading, error) {
	raw, err := s.rawID(ctx)
	if raw == "" {
		return model.Reading{}, err
	}
	steps, err := s.runningSteps(ctx, raw)
	if err != nil || !steps.Memory.Known() {
		return model.Reading{}, err
	}
	thisRun, elapsed := run{raw: raw, started: s.job.Started}, s.job.Elapsed.Or(0)
	ended := s.ended[thisRun]
	if !ended.holdsFor(steps, elapsed) {
		ended = endedSteps{cpuTime: s.endedCPUTime(ctx, raw, steps), running: steps, elapsed: elapsed}
		s.ended[thisRun] = ended
	}
	return model.Reading{
		CPUTime: steps.CPUTime, Steps: strings.Join(steps.Names, ","), EndedCPUTime: ended.cpuTime,
		Memory: steps.Memory, GPU: s.gpuUse(ctx, steps),
	}, nil
}

// rawID is empty for a job that is not to be sampled. sstat misreads the usual id of a task.
func (s *sample) rawID(ctx context.Context) (string, error) {
	if s.job.Shape == model.Single {
		return s.job.ID, nil
	}
	if raw := s.rawIDs[s.job.ID]; raw != "" {
		return raw, nil
	}
	s.requests++
	running, err := s.backend.runningRawIDs(ctx, s.job)
	for id, raw := range running {
		if raw != s.job.Base || s.job.Shape == model.Component || len(running) <= maxTasksBesideIt {
			s.rawIDs[id] = raw
		}
	}
	return s.rawIDs[s.job.ID], err
}

// runningRawIDs gives those of the running parts of an array or a heterogeneous job, by their usual ids.
func (b *Backend) runningRawIDs(ctx context.Context, part *model.Job) (map[string]string, error) {
	sep := newSeparator()
	args := b.args("squeue", "--all", "--states=RUNNING", "--Format="+sep.QueueAliasFormat(), "--jobs="+part.Base)
	read := func(r io.Reader) (map[string]string, error) { return slurm.ReadRawIDs(r, sep) }
	running, err := backend.ReadValue(ctx, b.Runner, args, read)
	if backend.Said(err, "Invalid job id") {
		return nil, nil
	}
	return running, err
}

func (s *sample) runningSteps(ctx context.Context, raw string) (steps slurm.RunningSteps, err error) {
	s.requests++
	args := []string{
		"sstat", "--allsteps", "--parsable2", "--noheader", "--noconvert",
		"--format=" + slurm.RunningStepFormat, "--jobs=" + raw,
	}
	stderr, err := s.runner.Read(ctx, args, func(r io.Reader) (err error) {
		steps, err = slurm.ReadRunningSteps(r, raw)
		return err
	})
	// It exits with 0 whatever went wrong. If a node did not answer, the sums would lack its part.
	hasNoSteps := strings.Contains(strings.ToLower(stderr), "no steps running")
	if err == nil && strings.Contains(stderr, "error") && !hasNoSteps {
		err = errors.New(backend.OneLine(stderr))
	}
	return steps, err
}

// endedCPUTime asks accounting, since sstat forgets a step when it ends, unless it is plain that none has.
func (s *sample) endedCPUTime(ctx context.Context, raw string, steps slurm.RunningSteps) model.Opt[time.Duration] {
	none := model.Some(time.Duration(0))
	running, started := steps.Numbered()
	offered := s.job.Elapsed.Or(0).Seconds() * float64(s.job.CPUs.Or(1))
	leavesNoRoom := steps.CPUTime.Or(0).Seconds() >= 0.9*offered
	if running > 0 && running == started || leavesNoRoom {
		return none
	}
	s.requests++
	args := []string{"sacct", "--parsable2", "--noheader", "--format=" + slurm.EndedStepFormat, "--jobs=" + raw}
	read := func(r io.Reader) (model.Opt[time.Duration], error) { return slurm.ReadEndedSteps(r, raw, steps) }
	ended, err := backend.ReadValue(ctx, s.runner, args, read)
	if err != nil {
		return model.Opt[time.Duration]{}
	}
	return ended
}

// gpuUse is unknown for zeros until some job has shown more, since a site that gathers nothing prints them too.
func (s *sample) gpuUse(ctx context.Context, steps slurm.RunningSteps) model.Opt[int] {
	s.gathersGPUs = s.gathersGPUs || steps.GPULoad.Or(0) > 0 || steps.GPUMemory.Or(0) > 0
	load, isGiven := steps.GPULoad.Get()
	gpus := s.job.GPUs.Or(0)
	if !isGiven || !s.gathersGPUs || gpus == 0 || gpus > 1 && !s.sumsGPUs(ctx) {
		return model.Opt[int]{}
	}
	return model.Some(min(100, load/gpus))
}

// sumsGPUs goes by the version. Until a fix in the course of 24.05, the figure was that of a step's last GPU.
func (s *sample) sumsGPUs(ctx context.Context) bool {
	if s.version == "" {
		said, _ := s.backend.Version(ctx)
		_, s.version, _ = strings.Cut(said, " ")
	}
	return s.version >= "24.11"
}
