package scheduler

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
)

// secretive hides other users' jobs, or fails to say so, and counts how often it is asked.
type secretive struct {
	*fake
	failure error
}

func (s *secretive) Secrets(context.Context, string, model.Subject) (secrets backend.Secrets, err error) {
	s.note("secrets")
	s.edit(func() { err = s.failure })
	return backend.Secrets{model.OthersJobs: true}, err
}

func secretiveFleet(t *testing.T, s *secretive) (*Fleet, *Cluster) {
	fleet := fleetOf(policy{}, s.fake)
	clusters, _ := fleet.Clusters(t.Context())
	clusters[0].backend = s
	return fleet, clusters[0]
}

func TestPrivacyIsAskedAboutOnceAndOnlyForOthersJobs(t *testing.T) {
	s := &secretive{fake: &fake{}}
	_, c := secretiveFleet(t, s)
	note := func(scope Scope) string { return c.Hidden(t.Context(), model.OthersJobs, scope).String() }
	for _, own := range []Scope{{}, {User: "alice"}, {All: true, User: "alice"}} {
		same(t, "of one's own", note(own), "")
	}
	same(t, "requests for one's own", s.count("secrets"), 0)
	const hides = "this site hides other users' jobs, so "
	same(t, "of all", note(Scope{All: true}), hides+"only yours are shown and counted")
	same(t, "of one", note(Scope{User: "bob"}), hides+"bob may have some that you cannot see")
	same(t, "requests", s.count("secrets"), 1)
}

func TestAnotherUsersJobProvesThatAllAreShownOnlyOnPBS(t *testing.T) {
	for scheduler, want := range map[model.Scheduler]string{
		model.Slurm: "this site hides some users' jobs, so totals are partial",
		model.PBS:   "",
	} {
		bobs := job("1", model.Running)
		bobs.User = "bob"
		_, c := secretiveFleet(t, &secretive{fake: &fake{queue: []*model.Job{bobs}}})
		c.Scheduler = scheduler
		_, _, err := c.Jobs(t.Context(), Scope{All: true})
		same(t, "error", err, nil)
		same(t, scheduler.String(), c.Hidden(t.Context(), model.OthersJobs, Scope{All: true}).String(), want)
	}
}

func TestAFailureToAskAboutPrivacyIsToldUntilARefreshMendsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &secretive{fake: &fake{}, failure: errors.New("no answer")}
		fleet, _ := secretiveFleet(t, s)
		w := fleet.Watch(t.Context(), Scope{All: true}, 0)
		same(t, "doubt", pass(t, w, time.Hour).Snapshots[0].Hidden.Doubt, "no answer")
		same(t, "requests in an hour", s.count("secrets"), 1)

		s.edit(func() { s.failure = nil })
		w.Refresh()
		same(t, "is certain", pass(t, w, time.Second).Snapshots[0].HidesOthers, true)
		w.SetScope(Scope{})
		same(t, "of one's own", pass(t, w, time.Second).Snapshots[0].Hidden, Hidden{})
	})
}

func TestAnUnknownIDMayBeOfAHiddenJob(t *testing.T) {
	fleet, _ := secretiveFleet(t, &secretive{fake: &fake{}})
	_, err := fleet.Find(t.Context(), []string{"7"})
	same(t, err.Error(), strings.Contains(err.Error(), "hides other users' jobs, so it may be one of those"), true)
}

func TestAnotherUsersUseIsUnknownWhereItMayBeHidden(t *testing.T) {
	site := headSite("absent")
	site.server = "absent"
	c := site.live(model.PBS, "alice")
	lines := []rules.AuditLine{{Allowance: model.Allowance{User: "bob"}, Tally: &rules.Tally{Started: true}}}
	found := c.withUse(t.Context(), &rules.Audit{Lines: lines})
	same(t, "is known", found.List[0].Used.Known(), false)
	same(t, "private", fmt.Sprint(found.Private), "[jobs]")
}
