package scheduler

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

func TestTheResultIsWhatTheSchedulerThenShows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{queue: described("1 running; 2 running; 3 running; 4 completed")}
		f.do = func(backend.Step) ([]string, error) {
			f.queue = f.queue[1:]
			return []string{"error on job id 2: denied"}, nil
		}
		chosen := described("1 running; 2 running; 3 running; 4 running; 5 failed")
		same(t, "outcomes", told(cancel(t, fleetOf(policy{}, f), chosen...).Outcomes),
			"5 not cancelled: it has already ended (failed); 4 not cancelled: it has already ended (completed); "+
				"1 cancelled; 2 not cancelled: error on job id 2: denied; 3 not cancelled: it is still running")
		same(t, "commands", f.count("do"), 1)
	})
}

func TestReadOnlySendsNothing(t *testing.T) {
	f := &fake{queue: []*model.Job{job("1", model.Running)}}
	fleet := fleetOf(policy{}, f)
	fleet.Cluster("c1").ReadOnly = errors.New("read-only")
	same(t, "result", cancel(t, fleet, job("1", model.Running)).Outcomes[0].Result, model.Refused)
	same(t, "commands", f.count("do"), 0)
}

func TestFind(t *testing.T) {
	first := &fake{queue: described("1 running; 3_1 running; 3_[2-9] pending; 5 held"), ended: described("7 failed")}
	second := &fake{queue: []*model.Job{job("1", model.Held)}, noHistory: true}
	fleet := fleetOf(policy{}, first, second)
	for id, want := range map[string]string{
		"3": "3 running", "3_1": "3_1 running", "3_4": "3_4 pending", "3_[4-5]": "3_[4-5] pending", "7": "7 failed",
		"1":    "job 1 exists on c1 (job1, of alice) and on c2",
		"3_10": "there is no job", "5_1": "there is no job", "--all": "there is no job",
	} {
		jobs, err := fleet.Find(t.Context(), []string{id, id})
		if !strings.HasPrefix(rows(jobs)+fmt.Sprint(err), want) || len(jobs) > 1 {
			t.Errorf("%s: got %s, %v; want %s", id, rows(jobs), err, want)
		}
	}
	second.down = errors.New("down")
	jobs, err := fleet.Find(t.Context(), []string{"5"})
	if len(jobs) > 0 || !strings.Contains(fmt.Sprint(err), "--cluster") {
		t.Errorf("with a cluster down: got %s, %v", rows(jobs), err)
	}
}

func TestAJobBetweenTheQueueAndTheRecordsIsFoundPatiently(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{}
		fleet := fleetOf(policy{}, f)
		f.after(t, 14*time.Second, func() { f.ended = described("7 completed") })
		jobs, err := fleet.FindPatiently(t.Context(), []string{"7", "8"})
		same(t, "found", rows(jobs), "7 completed")
		same(t, "the other is unknown", strings.Contains(fmt.Sprint(err), `no job "8"`), true)
	})
}

func TestATypedRangeIsCancelledWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{queue: []*model.Job{job("3_[5-9]", model.Pending), job("3_4", model.Running)}}
		f.do = f.remove
		fleet := fleetOf(policy{}, f)
		jobs, _ := fleet.Find(t.Context(), []string{"3_[4-9]"})
		same(t, "outcome", told(cancel(t, fleet, jobs...).Outcomes), "3_[4-9] cancelled")
		same(t, "left", rows(f.queue), "")
	})
}

func TestARefusalStandsThoughTheJobIsEndingAnyway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{queue: []*model.Job{job("1", model.Running)}}
		f.do = func(backend.Step) ([]string, error) {
			f.queue[0].Cause = model.Leaving
			return []string{"job 1: denied"}, nil
		}
		same(t, "result", cancel(t, fleetOf(policy{}, f), job("1", model.Running)).Outcomes[0].Result, model.Refused)
	})
}

func TestSitePolicy(t *testing.T) {
	site, err := readPolicy("\ufeff\r\nmin_interval = '30s'\r\nread_only = true\r\nfrom_a_newer_hpcq = 1\r\n")
	if err != nil || site != (policy{minInterval: 30 * time.Second, readOnly: true}) {
		t.Errorf("got %+v, %v", site, err)
	}
	for text, want := range map[string]string{"\nmin_interval = 30": "line 2", "min_interval = 'often'": `"30s"`} {
		if _, err := readPolicy(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
