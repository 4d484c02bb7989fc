package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// diary is the reservations that were last listed for the cluster's own user, by the poller or for anyone else.
type diary struct {
	mu      sync.Mutex
	page    diaryPage
	doubted string        // the page's outline and the other, when they last differed
	news    chan struct{} // of the poller, if there is one
}

type diaryPage struct {
	reservations []model.Reservation
	outline      string
	read         time.Time // zero before the first listing
	inDoubt      bool      // it is to be listed again
}

// outlineOf is equal for two readings of the same reservations, whoever they were for.
func outlineOf(reservations []model.Reservation, now model.Time) string {
	var lines []string
	for _, r := range reservations {
		if !r.Over(now) {
			lines = append(lines, fmt.Sprintln(r.Name, r.Start, r.End, r.Hosts, r.Users, r.Accounts, r.Groups))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func (d *diary) last() diaryPage {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.page
}

func (d *diary) tell(news chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.news = news
}

func (d *diary) write(reservations []model.Reservation, now model.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	outline := outlineOf(reservations, now)
	d.page = diaryPage{reservations: slices.Clone(reservations), outline: outline, read: time.Now()}
	signal(d.news)
}

// compare takes a reading that cannot stand for the page, since it does not say what the cluster's user may use.
// A difference that another listing has not removed, such as PBS's dedicated time, is not doubted again.
func (d *diary) compare(reservations []model.Reservation, now model.Time) {
	other := outlineOf(reservations, now)
	d.mu.Lock()
	defer d.mu.Unlock()
	difference := d.page.outline + "\n" + other
	if other != d.page.outline && difference != d.doubted {
		d.doubted = difference
		d.page.inDoubt = true
		signal(d.news)
	}
}

func (d *diary) setDoubt(inDoubt bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.page.inDoubt = inDoubt
}

const (
	reservationsEvery = time.Hour
	// A reservation may be ended early, so while the user is there, one that has nodes is asked about sooner.
	// So is a listing that failed.
	reservationsInDoubtEvery = 10 * time.Minute
)

// reservationChore lists the reservations at the start, hourly, and when they are in doubt.
func (p *poller) reservationChore() *chore {
	var last lastFetch
	var failed bool
	c := p.tracker.cluster
	isReserved := func(node model.Node) bool { return node.Reserved() }
	due := func(now time.Time, current pace) bool {
		page := c.diary.last()
		if page.inDoubt && last.hasRested(now, current) {
			return true
		}
		age := min(now.Sub(last.began), now.Sub(page.read))
		if age < reservationsInDoubtEvery || current.leftAlone() {
			return age >= reservationsEvery
		}
		return age >= reservationsEvery || failed || slices.ContainsFunc(p.snapshot.Nodes, isReserved)
	}
	run := func(ctx context.Context) {
		ctx, cost := c.stops.measureCost(ctx)
		began := time.Now()
		c.diary.setDoubt(false)
		_, requests, err := c.calendar(ctx, backend.CalendarQuery{User: c.User})
		last = c.fetchSince(began, cost())
		failed = err != nil && !errors.Is(err, errors.ErrUnsupported)
		p.budget.charge(requests - 1)
		p.publishDiary()
	}
	since := func(now time.Time) time.Time { return pick.If(c.diary.last().inDoubt, now, p.listed.Began) }
	return &chore{
		urgency: canWait, due: due, run: run, givesWay: true, topic: p.ruleTopic("reservations"), since: since,
	}
}

// followDiary shows between two polls what has been read of the reservations, by whomever.
func (p *poller) followDiary(ctx context.Context) {
	p.publishDiary()
	if p.tracker.cluster.diary.last().inDoubt {
		p.doChore(ctx, p.listReservations, canWait, p.round)
	}
	if p.nodesAreWanted.Load() {
		p.doChore(ctx, p.listNodes, canWait, p.round)
	}
}

func (p *poller) publishDiary() {
	page := p.tracker.cluster.diary.last()
	if page.read.Equal(p.published.read) && page.outline == p.published.outline {
		return
	}
	if hasChanged := !p.published.read.IsZero() && page.outline != p.published.outline; hasChanged {
		p.nodesAreWanted.Store(true) // a node's own state may say that it is reserved
	}
	p.published = page
	p.watch.change(func() {
		if p.showReservations() {
			p.snapshot.Version++
		}
	})
}

// showReservations puts the last that were listed in the snapshot, and marks its nodes as of now.
// It reports whether there are any, or were.
func (p *poller) showReservations() bool {
	c := p.tracker.cluster
	page := c.diary.last()
	if len(page.reservations)+len(p.snapshot.Reservations) == 0 {
		return false
	}
	p.snapshot.Reservations = page.reservations
	p.snapshot.Nodes = model.MarkReserved(p.snapshot.Nodes, page.reservations, c.Now())
	return true
}
