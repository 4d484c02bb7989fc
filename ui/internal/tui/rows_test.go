package tui

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/part"
)

func TestNodesAreFilteredSortedAndMarked(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("3 /gpu[01-03] enter")
		d.sees("3 of ", "▌ gpu01", "!cn17")
		d.press("space O")
		d.sees("■gpu01", "▌ gpu02", "1 marked", "reversed")
		d.press("*")
		d.sees("3 marked")
		d.press("esc esc")
		d.sees("▌ gpu02", "!marked", "!filter gpu")
		d.press("/state:off enter")
		d.sees("picks nothing: there is no state off", "!gpu02")
	})
}

func TestTheCursorKeepsItsNodeWhenAnotherGoesDown(t *testing.T) {
	withScreen(t, saved("PARTITION STATE NODELIST\ncpu idle n[1-3]\n"), func(d *driver) {
		d.sees("▌ n1")
		s := d.app.state()
		s.Snapshots = slices.Clone(s.Snapshots)
		s.Snapshots[0].Nodes = slices.Clone(s.Snapshots[0].Nodes)
		s.Snapshots[0].Nodes[2].State = model.NodeDown
		poll := preparePoll(part.NewPoll(nil), s.Snapshots)
		d.send(pollMsg{update: scheduler.Update{Snapshots: s.Snapshots}, poll: poll})
		d.sees("n3", "✗ down", "▌ n1")
	})
}

func TestANodeOpensToItsFactsAndJobs(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("3 /gpu07 enter enter")
		d.pass(5 * time.Second)
		d.sees("Node gpu07", "GPU 2 has ECC errors", "by root", "nvlink", "!x cancel", "U resume node")
		d.press("esc esc /gpu01 enter enter")
		d.pass(5 * time.Second)
		d.sees("Jobs on gpu01", "train_unet", "erin", "D drain")
		d.press("/train_unet enter enter")
		d.sees("[Why]")
		d.press("esc")
		d.sees("Node gpu01")
		d.pass(2 * time.Second)
		d.press("x")
		d.sees("cancelling in")
	})
}

func TestUsersAreAddedUpByAccount(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("5")
		d.pass(5 * time.Second)
		d.sees("0.58 genomics, 0.07")
		d.press("A")
		d.sees("Accounts", "0.41-0.58")
		d.press("/user:carol enter")
		d.sees("climate", "!science")
		d.press("enter")
		d.sees("filter account:")
	})
}

// BenchmarkKeyToFrameOfNodes times a key in a view of 10,000 nodes, on a cluster with 100,000 jobs.
func BenchmarkKeyToFrameOfNodes(b *testing.B) {
	a, update := bigQueue(b)
	snapshots := slices.Clone(update.Snapshots)
	snapshots[0].Scope = scheduler.Scope{All: true}
	for i := range 10_000 {
		snapshots[0].Nodes = append(snapshots[0].Nodes, model.Node{
			Cluster: snapshots[0].Name, Name: fmt.Sprintf("cn%04d", i*7919%10_000), Queues: []string{"cpu"},
			State: model.NodeMixed, CPUs: model.Some(64), CPUsUsed: model.Some(i % 64),
		})
	}
	poll := preparePoll(part.NewPoll(nil), snapshots)
	press := func(word string) {
		for _, key := range keysOf(word) {
			finish(a, updateWithoutResting(a, key))
		}
		a.View()
	}
	for _, c := range []struct{ name, before, key, shows string }{
		{"move", "3", "j", "2 of 10000"},
		{"filter-list", "3/cn[0001-5000", "]", "5000 of 10000"},
		{"sort-by-name", "3", "o", "cn0001"},
		{"open", "3", "enter", "Node cn0000"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				a.stage, a.dialogs = newStage(""), dialog.Queue{}
				finish(a, a.showPoll(pollMsg{update: update, poll: poll}))
				press(c.before)
				b.StartTimer()
				press(c.key)
			}
			if frame := a.View().Content; !strings.Contains(frame, c.shows) {
				b.Fatalf("the key had no effect: no %q in\n%s", c.shows, frame)
			}
		})
	}
}
