package scheduler

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
)

// Hidden says that an answer is partial, or may be, because a site keeps something of other users private.
// The zero Hidden says that nothing is missing for that reason.
type Hidden struct {
	Cluster string
	Subject model.Subject
	// Doubt is why it is not known whether the site hides the subject. It is empty if the site does.
	Doubt string

	user      string // the one other user who was asked about
	showsSome bool   // of other users' jobs, as it does to the coordinator of an account
}

// Any reports whether something is hidden, or may be.
func (h Hidden) Any() bool { return h.Subject != "" }

// String says what is hidden, and what that means for the answer.
func (h Hidden) String() string {
	what := map[model.Subject]string{
		model.OthersJobs:         "users' jobs",
		model.OthersHistory:      "users' ended jobs",
		model.OthersUsage:        "users' usage",
		model.OthersReservations: "users' reservations",
	}[h.Subject]
	hides := "this site hides other " + what
	switch {
	case !h.Any():
		return ""
	case h.Doubt != "":
		return "totals may be partial, as it is unknown whether " + hides + ": " + h.Doubt
	case h.Subject == model.OthersReservations:
		return hides + ", so there may be more"
	case h.Subject == model.OthersUsage:
		return hides + ", so shares and limits that are not yours alone may be missing"
	case h.user != "":
		return hides + ", so " + h.user + " may have some that you cannot see"
	case h.showsSome:
		return "this site hides some " + what + ", so totals are partial"
	}
	return hides + ", so only yours are shown and counted"
}

// LeavesOnlyOwn reports whether an answer about everyone is known to hold nobody's but the user's.
func (h Hidden) LeavesOnlyOwn() bool {
	return isOfJobs(h.Subject) && h.isCertain() && h.user == "" && !h.showsSome
}

// siteHides reads "the site hides", or "the site may hide", for a sentence about one consequence.
func (h Hidden) siteHides() string {
	return pick.If(h.isCertain(), "the site hides", "the site may hide")
}

// Brief is a few words to stand beside a total.
func (h Hidden) Brief() string {
	switch {
	case !h.Any():
		return ""
	case h.Doubt != "":
		return "some may be hidden"
	}
	return "some hidden"
}

// Hidden says whether the site keeps some of the subject from an answer for the scope. Ask once that answer is in,
// since it may settle the matter. The user's own jobs cost no request, and the site is asked only once.
func (c *Cluster) Hidden(ctx context.Context, subject model.Subject, scope Scope) Hidden {
	if !c.mayLack(subject, scope) {
		return Hidden{}
	}
	return c.hiddenFrom(scope, subject, c.secretOf(ctx, subject))
}

// HiddenShares is Hidden for the fair shares in a list of users. Where their jobs are hidden too, that says enough.
func (c *Cluster) HiddenShares(ctx context.Context, scope Scope) Hidden {
	if !c.mayLack(model.OthersJobs, scope) {
		return Hidden{}
	}
	usage := c.Hidden(ctx, model.OthersUsage, scope)
	if usage.Any() && c.Hidden(ctx, model.OthersJobs, scope).Any() {
		return Hidden{}
	}
	return usage
}

// HidesOthers reports whether jobs, a listing of everyone's, is known to lack other users' because the site keeps
// them private. Hidden also tells when that is not known.
func (c *Cluster) HidesOthers(ctx context.Context, jobs []*model.Job) bool {
	c.noteShown(model.OthersJobs, jobs)
	return c.Hidden(ctx, model.OthersJobs, Scope{All: true}).isCertain()
}

func (h Hidden) isCertain() bool { return h.Any() && h.Doubt == "" }

// mayLack reports whether privacy can take from an answer. Others' usage and reservations bear on the user's own.
func (c *Cluster) mayLack(subject model.Subject, scope Scope) bool {
	return !isOfJobs(subject) || c.query(scope).User != c.User
}

func isOfJobs(subject model.Subject) bool {
	return subject == model.OthersJobs || subject == model.OthersHistory
}

// noteShown remembers that the scheduler has shown another user's job, if it has.
func (c *Cluster) noteShown(subject model.Subject, jobs []*model.Job) {
	isOthers := func(job *model.Job) bool { return job.User != c.User && job.User != "" }
	if slices.ContainsFunc(jobs, isOthers) {
		c.secrets.shown.Store(subject, true)
	}
}

func (s *secrets) hasShown(subject model.Subject) bool {
	_, shown := s.shown.Load(subject)
	return shown
}

// hiddenFrom asks nothing.
func (c *Cluster) hiddenFrom(scope Scope, subject model.Subject, known secret) Hidden {
	if known == (secret{}) || !c.mayLack(subject, scope) {
		return Hidden{}
	}
	return Hidden{
		Cluster: c.Name, Subject: subject, Doubt: known.doubt,
		user: scope.User, showsSome: c.secrets.hasShown(subject),
	}
}

// secret is what a site has said of one subject. The zero secret is none.
type secret struct {
	kept  bool
	doubt string // why it could not be told
}

// secrets is what a cluster has said so far.
type secrets struct {
	shown sync.Map // has the subjects of which it has shown another user's job

	mu    sync.Mutex // held while it is asked
	known map[model.Subject]secret
}

func (c *Cluster) secretOf(ctx context.Context, subject model.Subject) secret {
	s := &c.secrets
	if kinds.Of(c.Scheduler).ShowsAllOrOwn && s.hasShown(subject) {
		return secret{}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known = map[model.Subject]secret{}
	}
	if known, asked := s.known[subject]; asked {
		return known
	}
	told, err := backend.SecretsOf(lasting(ctx, privacyLasts), c.backend, c.User, subject)
	switch {
	case ctx.Err() != nil:
		return secret{doubt: ctx.Err().Error()} // which says nothing of the site, and is not kept
	case errors.Is(err, errors.ErrUnsupported):
		s.known[subject] = secret{}
	case err != nil:
		s.known[subject] = secret{doubt: err.Error()}
	default:
		for subject, kept := range told {
			s.known[subject] = secret{kept: kept}
		}
	}
	return s.known[subject]
}

// forgetDoubts lets the site be asked again for what it failed to tell.
func (s *secrets) forgetDoubts() {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.known, func(_ model.Subject, known secret) bool { return known.doubt != "" })
}

// rivalsHidden reports whether the site may keep others' jobs from a listing of a queue. An empty one costs no request.
func (c *Cluster) rivalsHidden(ctx context.Context, rivals []*model.Job) bool {
	if len(rivals) == 0 {
		return false
	}
	c.noteShown(model.OthersJobs, rivals)
	return c.Hidden(ctx, model.OthersJobs, Scope{All: true}).Any()
}

// hidesReservations reports whether a Book may lack reservations. Only a site that hides them from some is asked.
func (c *Cluster) hidesReservations(ctx context.Context, book rules.Book) bool {
	site, canTell := book.(rules.Secretive)
	return canTell && site.HidesReservations() && c.Hidden(ctx, model.OthersReservations, Scope{All: true}).Any()
}
