package logtail

import (
	"context"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/tui/part"
)

// The most that is read at once.
const maxRead = 32 << 10

// jobLog is the output of one run of one job or task.
type jobLog struct {
	job            *model.Job // as it was last listed
	detail         model.Detail
	isLocated      bool
	locateErr      error
	stdout, stderr file

	wantsStderr bool
	userChose   bool // which of the two is wanted
	pace        pace
	lastShown   time.Time
}

func newJobLog(s part.State, job *model.Job) *jobLog {
	log := &jobLog{job: job, wantsStderr: job.State == model.Failed}
	if !job.Live() {
		log.pace.ended = pick.If(job.Ended.Known(), job.Ended.In(time.UTC), s.Now)
	}
	return log
}

// isOf tells a job from its earlier runs, and from another that had its id. The records may differ by a moment.
func (l *jobLog) isOf(job *model.Job) bool {
	const slack = 10
	bothStarted := job.Started.Known() && l.job.Started.Known()
	startedApart := bothStarted && max(job.Started-l.job.Started, l.job.Started-job.Started) > slack
	runsAgain := l.job.State.Ended() && job.State.Active()
	return !startedApart && !runsAgain
}

// see takes the job as it is now listed.
func (l *jobLog) see(s part.State, job *model.Job) {
	if l.job.Live() && !job.Live() {
		l.pace.end(s.Now)
	}
	hasJustFailed := job.State == model.Failed && l.job.State != model.Failed
	l.job, l.lastShown = job, s.Now
	if hasJustFailed && !l.userChose {
		l.want(true)
	}
}

func (l *jobLog) hasTwoFiles() bool {
	return l.detail.Stdout != l.detail.Stderr || l.detail.StdoutName != l.detail.StderrName
}

func (l *jobLog) file(stderr bool) *file {
	return pick.If(stderr && l.hasTwoFiles(), &l.stderr, &l.stdout)
}

// mayStandIn reports whether the other file is to be shown if it has text, since the wanted one is empty or missing.
func (l *jobLog) mayStandIn() bool {
	return l.hasTwoFiles() && !l.userChose && l.file(l.wantsStderr).lines.isEmpty()
}

func (l *jobLog) showsStderr() bool {
	if l.mayStandIn() && !l.file(!l.wantsStderr).lines.isEmpty() {
		return !l.wantsStderr
	}
	return l.wantsStderr
}

func (l *jobLog) shown() *file { return l.file(l.showsStderr()) }

// want turns to a stream, which is then read at once.
func (l *jobLog) want(stderr bool) {
	l.wantsStderr = stderr
	l.pace.hurry()
}

// takeKnown spares the look-up if the cluster has the job's details, as it has for its warnings.
func (l *jobLog) takeKnown(cluster *scheduler.Cluster) {
	if detail, isKnown := cluster.KnownOutputs(l.job); isKnown {
		l.detail, l.locateErr, l.isLocated = detail, nil, true
	}
}

// locate asks the scheduler where the job writes. Nothing else here asks it anything.
func (l *jobLog) locate(cluster *scheduler.Cluster) part.Work {
	job := l.job
	return func(ctx context.Context) part.Finish {
		detail, err := cluster.Detail(ctx, job)
		return func(s part.State) part.Request {
			l.detail, l.locateErr, l.isLocated = detail, err, err == nil
			if err == nil {
				l.pace.hurry()
			} else {
				l.pace.fail(s.Now, scheduler.LinkStateOf(err))
			}
			return nil
		}
	}
}

// read gets what is new of the wanted file and, while that has nothing, of the other.
func (l *jobLog) read(cluster *scheduler.Cluster) part.Work {
	detail, stderr := l.detail, l.wantsStderr
	wanted, other := l.file(stderr), l.file(!stderr)
	wantedSoFar, otherSoFar := wanted.latest, other.latest
	lacksText := l.mayStandIn()
	return func(ctx context.Context) part.Finish {
		chunk, err := cluster.OutputAfter(ctx, detail, stderr, wantedSoFar, maxRead)
		triesOther := lacksText && chunk.Text == ""
		var otherChunk scheduler.Output
		var otherErr error
		if triesOther {
			otherChunk, otherErr = cluster.OutputAfter(ctx, detail, !stderr, otherSoFar, maxRead)
		}
		return func(s part.State) part.Request {
			grew := wanted.take(chunk, err)
			if triesOther {
				grew = other.take(otherChunk, otherErr)
			}
			switch {
			case stderr != l.wantsStderr: // it was turned meanwhile, and that file is still due
			case wanted.hasFailed():
				l.pace.fail(s.Now, scheduler.LinkStateOf(err))
			case triesOther && other.hasFailed():
				l.pace.fail(s.Now, scheduler.LinkStateOf(otherErr))
			default:
				l.pace.succeed(s.Now, grew)
			}
			return nil
		}
	}
}
