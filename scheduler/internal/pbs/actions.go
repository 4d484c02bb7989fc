package pbs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

const (
	// A command that connects for each id makes only a small part of a minute's connections.
	maxIDs = 20
	// A qdel that connects once still does so again for each job that has just left the queue.
	maxIDsInList = 100
)

// order is a command for one id.
type order struct {
	command []string
	id      string
	job     *model.Job
	alone   bool // it must not share its command with another id
}

// Plan implements backend.Backend. Its steps keep the order of the jobs.
func (b *Backend) Plan(change model.Change, jobs []*model.Job) ([]backend.Step, error) {
	var orders []order
	for _, job := range jobs {
		command, err := b.commandFor(change, job)
		if err != nil {
			return nil, err
		}
		if err := b.Objection(change.Action, job); err != nil {
			return nil, err
		}
		orders = append(orders, b.ordersFor(change.Action, command, job)...)
	}
	return b.join(orders), nil
}

func (b *Backend) commandFor(change model.Change, job *model.Job) ([]string, error) {
	switch change.Action {
	case model.Cancel:
		return []string{"qdel"}, nil
	case model.Hold:
		return []string{"qhold"}, nil
	case model.Release:
		return releaseCommand(job.Holds), nil
	case model.Requeue:
		return []string{"qrerun"}, nil
	case model.Suspend:
		return []string{"qsig", "-s", "suspend"}, nil
	case model.Resume:
		return []string{"qsig", "-s", "resume"}, nil
	case model.LowerTime:
		return []string{"qalter", "-l", "walltime=" + model.Clock(change.Limit)}, nil
	}
	return nil, errors.New("hpcq cannot make this change in PBS; cancel the job and submit it again")
}

// releaseCommand names just the holds that the job has. A plain qrls lifts only the owner's,
// and to lift the system hold of a job that waits for another would start it too soon.
func releaseCommand(holds model.Holds) []string {
	if !holds.NeedAdmin() {
		return []string{"qrls"}
	}
	letters := pick.If(holds&model.OwnerHold != 0, "u", "") +
		pick.If(holds&model.OperatorHold != 0, "o", "") +
		pick.If(holds&model.SystemHold != 0, "s", "")
	return []string{"qrls", "-h", letters}
}

// arrayVerbs has the actions that PBS takes for an array only as a whole, where they reach all its waiting tasks.
var arrayVerbs = map[model.Action]string{
	model.Hold: "hold", model.Release: "release",
	model.LowerTime: "change", model.AddGPUs: "change", model.Edit: "change",
}

// Objection implements backend.Objector.
func (b *Backend) Objection(action model.Action, job *model.Job) error {
	verb, wholeOnly := arrayVerbs[action]
	someTasks := job.Shape == model.Task || job.Shape == model.Subrange
	switch {
	case action == model.Release && job.Cause == model.WaitsForJob:
		return fmt.Errorf("it %s, and has no hold to lift", job.Why)
	case wholeOnly && someTasks && !b.torque:
		const format = "PBS cannot %s some tasks of an array, only all that wait; to do that, name %s"
		return fmt.Errorf(format, verb, job.Whole().ID)
	}
	return nil
}

func (b *Backend) ordersFor(action model.Action, command []string, job *model.Job) []order {
	_, wholeOnly := arrayVerbs[action]
	takesRangeFlag := b.torque && (action == model.Cancel || action == model.Hold || action == model.Release)
	switch {
	case job.IsRange() && takesRangeFlag:
		return []order{{slices.Concat(command, []string{"-t", job.Task}), job.Whole().ID, job, true}}
	case job.Shape == model.Unstarted && wholeOnly:
		return []order{{command, job.Whole().ID, job, false}}
	}
	// Beside another id, a subjob in a qdel can crash the server, and a span may be passed over in silence.
	alone := action == model.Cancel && job.Shape != model.Single && !b.torque
	spans := job.TaskSet()
	if len(spans) <= 1 {
		return []order{{command, job.ID, job, alone}}
	}
	spans = withStrides(spans)
	orders := make([]order, len(spans))
	for i, span := range spans {
		part := job.WithTasks(model.TaskSet{span})
		orders[i] = order{command, part.ID, part, alone}
	}
	return orders
}

// withStrides makes one span of three or more single indexes that are evenly spaced, as those of -J 1-99:2 are listed.
func withStrides(spans model.TaskSet) model.TaskSet {
	var joined model.TaskSet
	for len(spans) > 0 {
		length := strideLength(spans)
		if length < 3 {
			joined = append(joined, spans[0])
			spans = spans[1:]
			continue
		}
		first, last := spans[0].First, spans[length-1].First
		joined = append(joined, model.TaskSpan{First: first, Last: last, Step: spans[1].First - first})
		spans = spans[length:]
	}
	return joined
}

// strideLength counts the spans at the start that are single indexes, each the same way above the last.
func strideLength(spans model.TaskSet) int {
	for i, span := range spans {
		rises := i == 0 || span.First > spans[i-1].First
		isEven := i < 2 || span.First-spans[i-1].First == spans[1].First-spans[0].First
		if span.First != span.Last || !rises || !isEven {
			return i
		}
	}
	return len(spans)
}

// join makes one step of each run of orders that can share a command.
func (b *Backend) join(orders []order) []backend.Step {
	var steps []backend.Step
	var last order
	for _, next := range orders {
		sameCommand := slices.Equal(next.command, last.command)
		repeatsID := sameCommand && next.id == last.id // two parts of an array that is named as a whole
		fits := sameCommand && !next.alone && !last.alone && !b.isFull(steps[len(steps)-1])
		if !repeatsID && !fits {
			steps = append(steps, backend.Step{Args: slices.Clone(next.command)})
		}
		step := &steps[len(steps)-1]
		if !repeatsID {
			step.Args = append(step.Args, next.id)
		}
		step.Jobs = append(step.Jobs, next.job)
		last = next
	}
	for i := range steps {
		steps[i].Connections = b.connections(steps[i].Args)
	}
	return steps
}

func (b *Backend) isFull(step backend.Step) bool {
	takesList := step.Args[0] == "qdel" && b.deletesLists
	return len(step.Jobs) >= pick.If(takesList, maxIDsInList, maxIDs)
}

// Do implements backend.Backend. Success prints nothing.
func (b *Backend) Do(ctx context.Context, step backend.Step) ([]string, error) {
	complaints, err := b.Complaints(ctx, step, func(string) bool { return true })
	complaints = withoutCascade(complaints, step)
	for i, line := range complaints {
		if strings.Contains(line, "Unauthorized") {
			complaints[i] += b.whoMay(step.Args)
		}
	}
	return complaints, err
}

// whoMay is what to add to the refusal of a command that is beyond a job's owner.
func (b *Backend) whoMay(args []string) string {
	switch {
	case args[0] == "qrerun":
		return " (only an operator may requeue a job here)"
	case args[0] == "qsig":
		return " (only an operator may " + args[2] + " a job here)"
	case args[0] == "qrls" && args[1] == "-h" && strings.Contains(args[2], "s"):
		return " (only a manager may lift a system hold; ask " + b.admins + ")"
	case args[0] == "qrls" && args[1] == "-h":
		return " (only an operator may lift this hold; ask " + b.admins + ")"
	}
	return ""
}
