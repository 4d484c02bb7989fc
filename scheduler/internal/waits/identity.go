package waits

import (
	"hpcq/parse/model"
	"hpcq/scheduler/internal/judge"
)

// identity is what tells one obstacle from another. It holds none of a job's own numbers.
type identity struct {
	kind         model.WaitKind
	name, detail string
}

func (i identity) id() string { return model.GroupID(string(i.kind), i.name, i.detail) }

// chief is the obstacle that a job is counted under. It is nil if there is room for the job.
func chief(_ *model.Job, ruling judge.Ruling) judge.Obstacle {
	if len(ruling.Obstacles) == 0 {
		return nil
	}
	return ruling.Obstacles[0]
}

func identify(job *model.Job, queue string, obstacle judge.Obstacle) identity {
	switch o := obstacle.(type) {
	case nil, judge.Kept:
		return identity{kind: model.WaitTurn, name: queue}
	case judge.AtLimit:
		return identity{kind: model.WaitLimit, name: o.Owner, detail: string(o.Resource)}
	case judge.Reserved:
		return identity{kind: model.WaitReservation, name: o.Name}
	case judge.NodesOut:
		return identity{kind: model.WaitNodes, name: queue}
	case judge.Busy:
		return identity{kind: model.WaitBusy, name: queue, detail: string(o.Shortfall.Scarcest())}
	}
	return identity{kind: model.WaitUnknown, detail: job.Reason}
}
