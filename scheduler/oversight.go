package scheduler

import (
	"cmp"
	"context"
	"time"

	"hpcq/parse/model"
)

// Oversight follows a plan while it is applied, and can stop it. Any of its fields may be nil.
type Oversight struct {
	// Stop, once it ends, keeps further commands from being sent. The one that is running ends, and is verified.
	Stop context.Context
	// Headway hears how far the plan has come, at the start and whenever a portion has been sent.
	Headway func(Headway)
	// Portion hears what came of each portion, as soon as that is known.
	Portion func(Report)
}

// Headway is how far a plan has come.
type Headway struct {
	Sent, Total int           // tasks; those that were spared count as sent
	Left        time.Duration // roughly; zero if it is not known

	sentJobs int
}

// A plan that takes this long is worth a word beforehand, and worth stopping.
const noticeable = 3 * time.Second

// Long reports whether enough of the plan is left for the user to hear of it.
func (h Headway) Long() bool { return h.Left >= noticeable }

// Headway is where the plan stands before anything is sent.
func (p *Plan) Headway() Headway { return sum(p.headways()) }

func (p *Plan) headways() []Headway {
	headways := make([]Headway, len(p.batches))
	for i, b := range p.batches {
		headways[i] = b.headway()
	}
	return headways
}

func sum(headways []Headway) Headway {
	var whole Headway
	for _, part := range headways {
		whole.Sent += part.Sent
		whole.Total += part.Total
		whole.Left += part.Left
		whole.sentJobs += part.sentJobs
	}
	return whole
}

// TimeLeft reads "about 5m".
func (h Headway) TimeLeft() string {
	if h.Left >= time.Minute {
		return "about " + model.Span(h.Left.Round(time.Minute))
	}
	return "about " + model.Span(h.Left.Round(time.Second))
}

// DurationNote warns of a plan that will take long. It is empty for any other.
func (p *Plan) DurationNote() string {
	start := p.Headway()
	if !start.Long() {
		return ""
	}
	return "This takes " + start.TimeLeft() + ": sent faster, it would lock other users out. It can be stopped."
}

// overseer is an Oversight as one batch sees it.
type overseer struct {
	wanted  context.Context // ends when nothing more is to be sent
	headway func(Headway)
	portion func(Report)
}

// ApplyWith lists the jobs again, changes those that are still as they were chosen, and looks whether that happened.
// It goes through a long plan in portions, each with its own listings, and never sends a command twice.
// When the context ends it leaves at once, and the outcome of what was being sent is unknown.
func (p *Plan) ApplyWith(ctx context.Context, oversight Oversight) []Report {
	// Deriving it from Stop makes a stop hold from the very moment that it is asked for.
	wanted, stop := context.WithCancel(cmp.Or(oversight.Stop, ctx))
	defer stop()
	defer context.AfterFunc(ctx, stop)()
	done := p.countCancels()
	defer done()
	headways := p.headways()
	if oversight.Headway == nil {
		oversight.Headway = func(Headway) {}
	}
	if oversight.Portion == nil {
		oversight.Portion = func(Report) {}
	}
	oversight.Headway(sum(headways))
	var reports []Report
	for i, b := range p.batches {
		tell := func(own Headway) {
			headways[i] = own
			oversight.Headway(sum(headways))
		}
		reports = append(reports, b.apply(ctx, overseer{wanted: wanted, headway: tell, portion: oversight.Portion}))
	}
	return reports
}
