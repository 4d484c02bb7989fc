package scheduler

import (
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Accounting lags, so a missing record is asked for again, this long after the job left.
var recordDelays = []time.Duration{0, 15 * time.Second, time.Minute}

// departure is a job, or tasks of an array, that left the queue without showing how it ended.
type departure struct {
	row            *model.Job // what is shown for it
	seenAt, leftAt model.Time // it left between these, on the cluster's clock
	left           time.Time
	asked          int
	settled        time.Time // when the asking stopped
}

func (d *departure) awaited() bool { return d.settled.IsZero() }

func (d *departure) due(now time.Time) bool {
	return d.awaited() && now.Sub(d.left) >= recordDelays[d.asked]
}

func (d *departure) lastTry() bool { return d.asked == len(recordDelays)-1 }

func (d *departure) shown(now time.Time) bool { return d.awaited() || now.Sub(d.settled) < keepEnded }

// ends picks the records that tell how its tasks ended.
func (d *departure) ends(records backend.Parts) []*model.Job {
	anyTask := d.row.Whole() // which spares reading a long range again for each record
	var ends []*model.Job
	for _, record := range records.Overlapping(d.row) {
		if !record.Concludes(anyTask) {
			continue
		}
		if record.IsRange() && d.row.InArray() {
			record = within(record, d.row)
		}
		ends = append(ends, withCommentOf(d.row, record))
	}
	return ends
}

// withCommentOf gives a record the comment that its job had in the queue, which few sites keep in their accounting.
func withCommentOf(listed, record *model.Job) *model.Job {
	if record.Comment != "" || listed.Comment == "" {
		return record
	}
	commented := *record
	commented.Comment = listed.Comment
	return &commented
}

// departures is those that are asked about together.
type departures struct {
	all       []*departure
	restUntil time.Time // reading the history takes at most a tenth of the time
}

func (ds *departures) drop(unwanted func(*departure) bool) {
	ds.all = slices.DeleteFunc(ds.all, unwanted)
}

// cut leaves of each departure the tasks that rest returns, if any.
func (ds *departures) cut(rest func(*departure) *model.Job) {
	for _, d := range ds.all {
		d.row = rest(d)
	}
	ds.drop(func(d *departure) bool { return d.row == nil })
}

// conclude takes out the tasks that the records account for, and gives found the record of each.
func (ds *departures) conclude(records backend.Parts, found func(d *departure, end *model.Job)) {
	ds.cut(func(d *departure) *model.Job {
		ends := d.ends(records)
		if len(ends) == 0 {
			return d.row
		}
		for _, end := range ends {
			found(d, end)
		}
		return backend.IndexParts(ends).Uncovered(d.row)
	})
}

// settleCancelled needs no record for the tasks that left because hpcq cancelled them.
func (ds *departures) settleCancelled(cancels ownCancels, now time.Time) {
	for _, cancel := range cancels {
		var spared []*departure
		for _, d := range ds.all {
			if !d.awaited() || d.leftAt < cancel.begun || !cancel.covers(d.row) {
				continue
			}
			if rest := cancel.jobs.Uncovered(d.row); rest != nil {
				other := *d
				other.row = rest
				spared = append(spared, &other)
				d.row = d.row.WithTasks(d.row.TaskSet().Without(rest.TaskSet()))
			}
			d.row = asCancelled(d.row)
			d.settled = now
		}
		ds.all = append(ds.all, spared...)
	}
}

// due is those that are to be asked about now.
func (ds *departures) due(now time.Time) []*departure {
	if now.Before(ds.restUntil) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(ds.all), func(d *departure) bool { return !d.due(now) })
}

// countTry notes that what was due has been asked about in vain, and returns the rows that it gives up on.
func (ds *departures) countTry(now time.Time, noAccounting bool) []*model.Job {
	var givenUp []*model.Job
	for _, d := range ds.all {
		if !d.due(now) {
			continue
		}
		if noAccounting {
			d.row = withWhy(d.row, "left the queue; there is no accounting to say how")
		}
		if noAccounting || d.lastTry() {
			d.settled = now
			givenUp = append(givenUp, d.row)
		}
		d.asked++
	}
	return givenUp
}

func (ds *departures) rows(now time.Time) []*model.Job {
	return rowsOf(slices.DeleteFunc(slices.Clone(ds.all), func(d *departure) bool { return !d.shown(now) }))
}

func rowsOf(departed []*departure) []*model.Job {
	rows := make([]*model.Job, len(departed))
	for i, d := range departed {
		rows[i] = d.row
	}
	return rows
}
