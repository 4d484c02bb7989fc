package scheduler

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
)

const waitsInBoth, runsInTheSouth = "134217735", "134217737"

// sibling is one cluster of a recorded federation. Each has a job 1 of its own.
func sibling(t *testing.T, name string) *fake {
	recorded, err := os.ReadFile("../testdata/slurm-26/federation-" + name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	separator := slurm.Separator(regexp.MustCompile(`~.{7}`).Find(recorded))
	var listing model.Listing
	if err := slurm.ReadQueue(strings.NewReader(string(recorded)), separator, &listing); err != nil {
		t.Fatal(err)
	}
	isOfInterest := func(job *model.Job) bool {
		return slices.Contains([]string{"1", waitsInBoth, runsInTheSouth}, job.ID)
	}
	return &fake{queue: only(listing.Jobs, isOfInterest)}
}

// places reads "1 running in c1, 2 pending in c2".
func places(jobs []*model.Job) string {
	var all []string
	for _, job := range jobs {
		all = append(all, job.ID+" "+job.State.String()+" in "+job.Cluster)
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

func TestAFederatedJobIsShownOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		north, south := sibling(t, "north"), sibling(t, "south")
		w := fleetOf(policy{}, north, south).Watch(t.Context(), Scope{All: true}, 0)
		shown := func() string {
			snapshots := pass(t, w, time.Minute).Snapshots
			return places(slices.Concat(snapshots[0].Jobs, snapshots[1].Jobs))
		}
		const local = "1 running in c1, 1 running in c2, "
		same(t, "at first", shown(), local+waitsInBoth+" pending in c1, "+runsInTheSouth+" running in c2")
		south.edit(func() {
			started := *south.queue[1]
			started.State = model.Running
			south.queue[1] = &started
		})
		same(t, "once it starts", shown(), local+waitsInBoth+" running in c2, "+runsInTheSouth+" running in c2")
	})
}

func TestAFederatedIDNamesOneJob(t *testing.T) {
	fleet := fleetOf(policy{}, sibling(t, "north"), sibling(t, "south"))
	found, err := fleet.Find(t.Context(), []string{waitsInBoth, runsInTheSouth})
	same(t, "error", err, nil)
	same(t, "found", places(found), waitsInBoth+" pending in c1, "+runsInTheSouth+" running in c2")
}

func TestOnlyCopiesOfOneFederatedJobAreJoined(t *testing.T) {
	in := func(cluster, id string, state model.State, submitted model.Time) *model.Job {
		j := job(id, state)
		j.Scheduler = model.Slurm
		j.Cluster = cluster
		j.Submitted = submitted
		return j
	}
	for want, jobs := range map[string][]*model.Job{
		"67108865 pending in b": {in("a", "67108865", model.Errored, 1), in("b", "67108865", model.Pending, 1)},
		"67108865 failed in b":  {in("a", "67108865", model.Unknown, 1), in("b", "67108865", model.Failed, 1)},
		// An id that is too low for a federation, and one that two federations have both used.
		"67108863 held in a, 67108863 held in b": {
			in("a", "67108863", model.Held, 1), in("b", "67108863", model.Held, 1),
		},
		"67108865 held in a, 67108865 held in b": {
			in("a", "67108865", model.Held, 1), in("b", "67108865", model.Held, 2),
		},
	} {
		same(t, places(jobs), places(OneOfEach(jobs)), want)
	}
}
