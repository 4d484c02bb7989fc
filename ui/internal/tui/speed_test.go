package tui

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/part"
)

// bigQueue is the screen on 100,000 jobs with distinct names, in no useful order.
func bigQueue(b *testing.B) (*app, scheduler.Update) {
	var text strings.Builder
	text.WriteString("JOBID|NAME|USER|ST|CPUS|TIME|NODELIST(REASON)\n")
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 100_000 {
		state := []string{"R|4|1:00|cn01", "PD|1|0:00|(Priority)", "PD|8|0:00|(JobHeldUser)"}[random.IntN(3)]
		fmt.Fprintf(&text, "%d|sample_%d_align|user%d|%s\n", 1000+i, random.IntN(1e6), random.IntN(300), state)
		if i%1000 == 0 {
			fmt.Fprintf(&text, "%d_1|sweep|user1|R|1|1:00|cn01\n", i/1000)
			fmt.Fprintf(&text, "%d_[2-9]|sweep|user1|PD|1|0:00|(Priority)\n", i/1000)
		}
	}
	return screenOn(b, text.String())
}

// screenOn is the screen on saved output, with like-named jobs folded.
func screenOn(b *testing.B, saved string) (*app, scheduler.Update) {
	fleet := scheduler.Open(scheduler.Options{Saved: strings.NewReader(saved), SavedName: "big"})
	options := Options{Saved: true, Theme: colourful()}
	options.Config.FoldWorkflows = true
	a, err := newApp(b.Context(), fleet, options)
	var update scheduler.Update
	for err == nil && (len(update.Snapshots) == 0 || len(update.Snapshots[0].Jobs) == 0) {
		update, err = a.polls.watch.Next(b.Context())
	}
	if err != nil {
		b.Fatal(err)
	}
	a.canvas.Width, a.canvas.Height = 160, 45
	a.clock.ticking = true // so that no key starts a timer
	return a, update
}

// finish runs commands to their end, as the program would, and draws after each.
func finish(a *app, cmd tea.Cmd) {
	a.View()
	if cmd == nil {
		return
	}
	switch msg := cmd().(type) {
	case tea.BatchMsg:
		for _, cmd := range msg {
			finish(a, cmd)
		}
	default:
		finish(a, updateWithoutResting(a, msg))
	}
}

func pressAndDraw(a *app, name string) {
	msg, named := namedKeys[name]
	if !named {
		msg = tea.KeyPressMsg{Code: rune(name[0]), Text: name}
	}
	finish(a, updateWithoutResting(a, msg))
}

// updateWithoutResting is Update, less the timer for the cursor to rest, which no frame waits for.
func updateWithoutResting(a *app, msg tea.Msg) tea.Cmd {
	cmd := a.route(msg)
	a.stage.attend(a.state(), false)
	return cmd
}

// BenchmarkMoveBesideNodes times a move on a large terminal, where a short list leaves room to draw every node.
func BenchmarkMoveBesideNodes(b *testing.B) {
	a, update := bigQueue(b)
	a.canvas.Width, a.canvas.Height = 250, 70
	for _, count := range []int{0, 150, 5000} {
		snapshots := slices.Clone(update.Snapshots)
		for i := range count {
			snapshots[0].Nodes = append(snapshots[0].Nodes, model.Node{
				Name: fmt.Sprintf("cn%04d", i), Queues: []string{"cpu"}, State: model.NodeMixed + model.NodeState(i%2),
				CPUs: model.Some(64), CPUsUsed: model.Some(i % 64),
			})
		}
		a.stage = newStage(pick.If(count == 0, "", "sample_7777"))
		finish(a, a.showPoll(pollMsg{update: update, poll: preparePoll(part.NewPoll(nil), snapshots)}))
		b.Run(fmt.Sprintf("nodes=%d", count), func(b *testing.B) {
			for b.Loop() {
				a.stage.view.Move(1)
				a.View()
			}
		})
	}
}

// BenchmarkKeyToFrame times a key up to the frame that has its rows. Nothing is cached from one try to the next.
func BenchmarkKeyToFrame(b *testing.B) {
	a, update := bigQueue(b)
	for _, polling := range []bool{false, true} {
		ctx, stop := context.WithCancel(b.Context())
		go func() {
			for polling && ctx.Err() == nil {
				preparePoll(part.NewPoll(nil), update.Snapshots)
			}
		}()
		for _, c := range []struct{ name, before, key string }{
			{"move", "", "j"},
			{"filter-letter", "/", "a"},
			{"filter-third-letter", "/ s 7", "7"},
			{"filter-no-match", "/ z", "z"},
			{"filter-fuzzy", "/ s", "m"},
			{"filter-digit", "/", "1"},
			{"sort-by-name", "o", "o"},
			{"fold", "", "right"},
		} {
			b.Run(fmt.Sprintf("%s/polling=%t", c.name, polling), func(b *testing.B) {
				timeKey(b, a, update, c.before, c.key, polling)
			})
		}
		stop()
	}
}

// timeKey times one key, after the keys before it.
func timeKey(b *testing.B, a *app, update scheduler.Update, before, key string, polling bool) {
	var times []time.Duration
	for range 41 {
		a.stage, a.dialogs = newStage(""), dialog.Queue{}
		finish(a, a.showPoll(pollMsg{update: update, poll: preparePoll(part.NewPoll(nil), update.Snapshots)}))
		if !polling {
			runtime.GC() // or the key would pay for this set-up
		}
		for name := range strings.FieldsSeq(before) {
			pressAndDraw(a, name)
		}
		start := time.Now()
		pressAndDraw(a, key)
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[20].Seconds()*1000, "median-ms")
	b.ReportMetric(times[36].Seconds()*1000, "p90-ms")
}

// inLetters spells a number with no digit, so that names which hold it are not alike.
func inLetters(n int) string {
	return strings.Map(func(digit rune) rune { return digit - '0' + 'g' }, fmt.Sprint(n))
}

// BenchmarkKeyToFrameWithFolds is the same for 100,000 jobs of one user, in one fold, in the most folds, and in none.
func BenchmarkKeyToFrameWithFolds(b *testing.B) {
	for _, queue := range []struct {
		name           string
		nameAndComment func(i int) string
	}{
		{"alike", func(i int) string { return fmt.Sprintf("nf-NFCORE_RNASEQ_STAR_ALIGN_(sample%d)|", i) }},
		{"one-rule", func(i int) string {
			return fmt.Sprint("3f2b8c1e-7d4a-4e69-b0c5-91a6e2d7f8b3|rule_align_wildcards_sample", i)
		}},
		{"eights", func(i int) string { return fmt.Sprintf("sample_%d_align_%s|", i, inLetters(i%12_500)) }},
		{"unlike", func(i int) string { return "sample_" + inLetters(i) + "_align|" }},
	} {
		var text strings.Builder
		text.WriteString("JOBID|NAME|COMMENT|USER|ST|CPUS|TIME|NODELIST(REASON)\n")
		for i := range 100_000 {
			state := []string{"R|4|1:00|cn01", "PD|1|0:00|(Priority)", "PD|8|0:00|(JobHeldUser)"}[i%3]
			fmt.Fprintf(&text, "%d|%s|alice|%s\n", 1000+i, queue.nameAndComment(i), state)
		}
		for _, c := range []struct{ name, before, key string }{
			{"move", "right j", "k"},
			{"filter-letter", "/", "a"},
			{"filter-third-letter", "/ a l", "i"},
			{"filter-no-match", "/ z", "z"},
			{"filter-digit", "/", "1"},
		} {
			b.Run(queue.name+"/"+c.name, func(b *testing.B) {
				a, update := screenOn(b, text.String())
				timeKey(b, a, update, c.before, c.key, false)
			})
		}
	}
}
