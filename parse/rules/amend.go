package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// After is what the job would ask for once a change is made.
func (a Ask) After(change model.Change) Ask {
	to := change.To
	switch {
	case !to.IsZero():
	case change.Action == model.LowerTime:
		to.Time = change.Limit
	case change.Action == model.AddGPUs:
		to.GPUs = model.Some(change.GPUs * a.FewestNodes())
	}
	return a.Amended(to, 0)
}

// Amended is the request with new values, each asked for in the way that the old one was.
// pieces is their new number, for a request whose pieces are of one kind, or zero if it stays.
func (a Ask) Amended(to model.Amendment, pieces int) Ask {
	after := a.Clone()
	if pieces > 0 && len(after.Pieces) == 1 {
		after.Pieces[0].Count = pieces
	}
	if to.Time > 0 {
		after.Time = to.Time
		after.MinTime = min(after.MinTime, to.Time)
		after.Unlimited = false
		after.Restated = append(after.Restated, model.WallTime)
	}
	if to.CPUs > 0 {
		delete(after.PerNode, model.CPUs)
		after.setTotal(model.CPUs, int64(to.CPUs))
	}
	if to.Memory > 0 {
		after.setTotal(model.Memory, int64(to.Memory))
	}
	if count, given := to.GPUs.Get(); given {
		for _, resource := range after.gpuResources() {
			after.setTotal(resource, int64(count))
		}
	}
	if to.Queue != "" {
		after.Queues = strings.Split(to.Queue, ",")
	}
	after.QOS = cmp.Or(to.QOS, a.QOS)
	after.Account = cmp.Or(to.Account, a.Account)
	return after
}

// gpuResources is the GPUs of any type that the request names or, if it names none, plain ones.
func (a Ask) gpuResources() []model.Resource {
	all := []Amounts{a.PerNode, a.Spread, a.Shared}
	for _, piece := range a.Pieces {
		all = append(all, piece.Needs)
	}
	named := map[model.Resource]bool{}
	for _, amounts := range all {
		for resource := range amounts {
			if resource == model.GPUs || strings.HasSuffix(string(resource), " "+string(model.GPUs)) {
				named[resource] = true
			}
		}
	}
	if len(named) == 0 {
		return []model.Resource{model.GPUs}
	}
	return slices.Collect(maps.Keys(named))
}

// setTotal changes a Clone.
func (a *Ask) setTotal(resource model.Resource, total int64) {
	a.Restated = append(a.Restated, resource)
	holders := slices.DeleteFunc(slices.Clone(a.Pieces), func(piece Piece) bool { return piece.Needs[resource] == 0 })
	switch {
	case len(holders) > 0:
		share(holders, resource, total)
	case a.Spread[resource] > 0:
		a.Spread.set(resource, total)
	case a.Shared[resource] > 0:
		a.Shared.set(resource, total)
	case a.PerNode[resource] > 0 || len(a.Pieces) == 0 || resource == model.GPUs && len(a.Pieces) == 1:
		nodes := int64(a.FewestNodes())
		a.PerNode.set(resource, model.RoundUp(total, nodes)/nodes)
	case resource == model.GPUs:
		share(a.Pieces[:1], resource, total)
	default:
		share(a.Pieces, resource, total)
	}
}

// share gives each piece as much as the others.
func share(pieces []Piece, resource model.Resource, total int64) {
	count := int64(max(1, Ask{Pieces: pieces}.PieceCount()))
	for _, piece := range pieces {
		piece.Needs.set(resource, model.RoundUp(total, count)/count)
	}
}

func (a Amounts) set(resource model.Resource, amount int64) {
	a[resource] = amount
	a.nonZero()
}

// Totals is the request as an amendment would set it. It names a queue only if there is no choice of them.
func (a Ask) Totals() model.Amendment {
	var gpus int64
	for _, resource := range a.gpuResources() {
		gpus = max(gpus, a.Total(resource)) // those of a type may be counted as plain ones too
	}
	totals := model.Amendment{
		Time: a.Time, Memory: model.Bytes(a.Total(model.Memory)), CPUs: int(a.Total(model.CPUs)),
		GPUs: model.Some(int(gpus)), QOS: a.QOS, Account: a.Account,
	}
	if len(a.Queues) == 1 {
		totals.Queue = a.Queues[0]
	}
	return totals
}
