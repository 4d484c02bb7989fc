package scheduler

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/progress"
)

// sketch reads "2 held on success (3 running on start) +4".
func sketch(branches model.Branches) string {
	var parts []string
	for _, link := range branches.Links {
		text := fmt.Sprint(link.Job.ID, " ", link.Job.State, " ", link.Needs)
		for _, mark := range []struct {
			is   bool
			word string
		}{{link.AnyOne, "or"}, {link.Dead, "dead"}, {link.Repeated, "again"}, {link.Circular, "circle"}} {
			if mark.is {
				text += " " + mark.word
			}
		}
		if inner := sketch(link.Branches); inner != "" {
			text += " (" + inner + ")"
		}
		parts = append(parts, text)
	}
	if leftOut := branches.LeftOut.Total(); leftOut > 0 {
		parts = append(parts, fmt.Sprint("+", leftOut))
	}
	return strings.Join(parts, "; ")
}

// treeIn is that of the first job, with the user's own jobs as the poll.
func treeIn(t *testing.T, f *fake) (model.DependencyTree, Relatives) {
	c := fleetOf(policy{}, f).hosts[0].clusters[0]
	poll := Snapshot{Cluster: c, Jobs: only(f.queue, func(job *model.Job) bool { return job.User == c.User })}
	relatives := c.Relatives(t.Context(), f.queue[0], poll)
	return relatives.Tree(f.queue[0], poll), relatives
}

func TestTreesOfDependencies(t *testing.T) {
	for _, c := range []struct{ queue, awaited, waiting string }{
		{"1 running; 2 pending; 3 running <after:1", "", ""},
		{"2 pending <after:1+10; 1 held; 3 pending <afternotok:2", "1 held on start + 10m", "3 pending on failure"},
		{"3 pending <afterok:1?afterany:2; 1 held; 2 running", "2 running on any end or; 1 held on success or", ""},
		{
			"1 running; 2 pending <afterok:1; 3 pending <afterok:1; 4 pending <afterok:2:3", "",
			"2 pending on success (4 pending on success); 3 pending on success (4 pending on success again)",
		},
		{
			"1 pending <afterok:2; 2 pending <afterok:1",
			"2 pending on success (1 pending on success again circle)",
			"2 pending on success (1 pending on success again circle)",
		},
		{"2 errored <afterok:1(failed)", "1 unknown on success dead", ""},
		{"2 pending <afterok:1_*; 1_1 failed; 1_2 running; 1_[3-9] pending", "1 running on success", ""},
		{"2 pending <afterok:1_5; 1_2 running; 1_[3-9] pending", "1_5 pending on success", ""},
		{"2 errored <afterok:1_*(failed); 1_9 completed", "1 unknown on success dead", ""},
		{"1_2 running; 1_3 running; 2 pending <afterok:1_3; 3_[1-5] pending <aftercorr:1", "",
			"3_2 pending on success, by task"},
		{"3_2 pending <aftercorr:1; 1_2 running; 1_3 held", "1_2 running on success, by task", ""},
		{"1_[2-3] pending; 1_1 running; 2 pending <afterok:1_3", "", "2 pending on success of 1_3"},
		{"2 pending <sometime:1; 1 running", "1 running sometime", ""},
	} {
		tree, _ := treeIn(t, &fake{queue: depending(c.queue)})
		same(t, c.queue+": awaited", sketch(tree.Awaited), c.awaited)
		same(t, c.queue+": waiting", sketch(tree.Waiting), c.waiting)
	}
}

func TestASingletonWaitsForItsNamesakes(t *testing.T) {
	queue := depending("3 pending <singleton; 1 held; 2 pending <singleton; 4 pending <singleton; 5 running; 6 held")
	for _, job := range queue {
		job.Name = "nightly"
	}
	tree, _ := treeIn(t, &fake{queue: queue})
	same(t, "awaited", sketch(tree.Awaited), "2 pending same name (5 running same name; 1 held same name)")
	same(t, "waiting", sketch(tree.Waiting), "4 pending same name")
}

func TestJobsThatThePollLacksAreLookedUpTogether(t *testing.T) {
	f := &fake{
		queue: depending("9 errored <afterok:1(failed),afterok:2_*(failed),afterany:3,afterok:4; 3 running"),
		ended: depending("1 failed; 2_1 failed; 2_2 completed"),
	}
	f.queue[1].User = "bob"
	tree, relatives := treeIn(t, f)
	same(t, "awaited", sketch(tree.Awaited),
		"1 failed on success dead; 2 failed on success dead; 3 running on any end; 4 unknown on success")
	same(t, "commands", f.count("jobs")+f.count("history"), 2)
	same(t, "error", relatives.Err, nil)

	f.down = errors.New("no answer")
	_, relatives = treeIn(t, f)
	same(t, "error is kept", errors.Is(relatives.Err, f.down), true)
}

func TestABigTreeIsCountedAndTakesNoCommand(t *testing.T) {
	const jobs = 5000
	fan, chain := []string{"1 running"}, []string{"1 running"}
	for id := 2; id <= jobs; id++ {
		fan = append(fan, fmt.Sprint(id, " pending <afterok:1"))
		chain = append(chain, fmt.Sprint(id, " pending <afterok:", id-1))
	}
	for _, queue := range [][]string{fan, chain} {
		f := &fake{queue: depending(strings.Join(queue, ";"))}
		tree, _ := treeIn(t, f)
		shown, leftOut := 0, 0
		for open := []model.Branches{tree.Waiting}; len(open) > 0; open = open[1:] {
			shown += len(open[0].Links)
			leftOut += open[0].LeftOut.Total()
			for _, link := range open[0].Links {
				open = append(open, link.Branches)
			}
		}
		same(t, "jobs", shown+leftOut, jobs-1)
		same(t, "few are shown", shown <= 100, true)
		same(t, "commands", len(f.calls), 0)
	}
}

func TestProgressAndTreesOnRecordedPBS(t *testing.T) {
	c := arraysServer{queue: "own-poll.txt"}.fleet("pbsbob").hosts[0].clusters[0]
	jobs, _, err := c.Jobs(t.Context(), Scope{})
	same(t, "error", err, nil)
	poll, parts := Snapshot{Cluster: c, Jobs: jobs}, backend.ByBase(jobs)
	waiter, leader := parts["1084"][0].Whole(), parts["1081"][0].Whole()
	same(t, "awaited", sketch(c.Relatives(t.Context(), waiter, poll).Tree(waiter, poll).Awaited),
		"1081[].pbs01 running on success")
	same(t, "waiting", sketch(c.Relatives(t.Context(), leader, poll).Tree(leader, poll).Waiting),
		"1084[].pbs01 held on success")

	// This recording has the array's parent and only some of its subjobs, which is too little to count by.
	throttled := arraysServer{queue: "throttled-array.txt"}.fleet("alice")
	same(t, "progress is told", strings.Contains(explained(t, throttled, "17[].head"), "Done:"), false)

	whole := recordedPBS(t, busy)
	all, _, _ := whole.Jobs(t.Context(), Scope{All: true})
	array := backend.ByBase(all)["12"]
	past := ArrayPast{past: progress.Past{Extent: backend.Extent{Tasks: tasksIn(array), Sure: true}}}
	_, measured := past.Following(array, whole.Now())
	holds(t, "progress", measured.Sentences(), "Done: 2 of 6 tasks")
	same(t, "the poll has every outcome", measured.Unrecorded, 0)
}
