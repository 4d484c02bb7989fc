package demo

import (
	"context"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// addReservations sets two nodes aside for a course, and announces maintenance of some others.
func addReservations(c *cluster) {
	c.addNodes(rack{queue: "bigmem", prefix: "edu", nodes: 2, cpus: 64, gigs: 256})
	hour := c.now - c.now%seconds(time.Hour)
	c.reservations = []model.Reservation{
		{
			Name: "course", ID: "course", Hosts: model.HostList("edu[01-02]").Names(), Users: []string{"carol", "erin"},
			Start: hour - seconds(2*time.Hour), End: hour + seconds(4*day),
		},
		{
			Name: "upgrade", ID: "upgrade", Hosts: model.HostList("fat[01-02],gpu[01-08]").Names(),
			Users: []string{"root"},
			Start: hour + seconds(2*day+3*time.Hour), End: hour + seconds(2*day+11*time.Hour), Maintenance: true,
		},
	}
}

// isReserved keeps the simulation's jobs, none of which names a reservation, off a node that one has before they end.
func (c *cluster) isReserved(node string, j *job) bool {
	end := c.now + seconds(j.Limit.Or(0))
	return slices.ContainsFunc(c.reservations, func(r model.Reservation) bool {
		return r.Start <= end && !r.Over(c.now) && slices.Contains(r.Hosts, node)
	})
}

// Calendar implements backend.ReservationLister.
func (b *Backend) Calendar(_ context.Context, query backend.CalendarQuery) (model.Calendar, int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	reservations := slices.Clone(b.cluster.reservations)
	for i, r := range reservations {
		reservations[i].Usable = model.AnswerOf(slices.Contains(r.Users, query.User))
	}
	return model.Calendar{Reservations: reservations}, 1, nil
}

// roomyLimits are limits that no job of the simulation reaches.
func roomyLimits() []model.Limit {
	const account, owner = "science", "account science"
	return []model.Limit{
		{Owner: owner, Account: account, Resource: model.GPUs, Per: model.InTotal, Value: 40},
		{
			Owner: owner, Account: account, Resource: "CPU-minute", Per: model.InTotal,
			Value: 900_000, Used: model.Some[int64](614_802),
		},
		{Owner: "the cluster", Resource: "ansys licence", Per: model.InTotal, Value: 10, Used: model.Some[int64](3)},
	}
}
