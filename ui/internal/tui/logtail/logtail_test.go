package logtail

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

func TestWhatIsShownOfALog(t *testing.T) {
	const width, height = 20, 3
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"the last lines":   {"1\n2\n3\n\n5", []string{"3", "", "5"}},
		"Windows' ends":    {"a\r\nb\r\n", []string{"a", "b"}},
		"a progress bar":   {"start\n" + strings.Repeat("\r[#   ]", 5000) + "\r[### ]\r", []string{"start", "[### ]"}},
		"escapes":          {"\x1b]52;c;eA==\a\x1b[2J\x1b[Ha\x1b]0;open\nb\n", []string{"a", "b"}},
		"colours":          {"\x1b[31mred\n", []string{"\x1b[31mred\x1b[m"}},
		"a wide line":      {"a\n" + strings.Repeat("é", 25) + "\n", []string{"a", strings.Repeat("é", 20), "ééééé"}},
		"binary":           {"a\nELF\x02\x01\x01\xff\n\x01\x9b\x03\nj\xfeq\nb", []string{"a", binaryMark, "b"}},
		"a hole":           {strings.Repeat("\x00", 3000) + "after\n", []string{"after"}},
		"another encoding": {"\xe9t\xe9\n", []string{"\ufffdt\ufffd"}},
	} {
		// It must not matter where the reads fall.
		for _, size := range []int{1, 7, len(c.text)} {
			var l lines
			for piece := range slices.Chunk([]byte(c.text), size) {
				l.add(string(piece))
				l.last(width, height)
			}
			if got := l.last(width, height); !slices.Equal(got, c.want) {
				t.Errorf("%s, %d bytes at a time: got %q, want %q", name, size, got, c.want)
			}
		}
	}
}

func TestLittleIsKeptAndItIsWrappedOnce(t *testing.T) {
	var l lines
	for range 3 * maxLines {
		l.add(strings.Repeat("x", 5000) + "\n" + strings.Repeat("y", 5000))
	}
	if kept := len(strings.Join(l.closed, "") + l.open); kept > (maxLines+1)*(maxLineLength+len("…")) {
		t.Errorf("%d bytes are kept", kept)
	}
	l.last(80, 40)
	if allocations := testing.AllocsPerRun(5, func() { l.last(80, 40) }); allocations > 0 {
		t.Errorf("a frame with no new text makes %v allocations", allocations)
	}
}

func TestAFileFromReadToRead(t *testing.T) {
	var f file
	for _, step := range []struct {
		what  string
		chunk scheduler.Output
		err   error
		want  string
	}{
		{"huge", scheduler.Output{Offset: 10 << 30, Text: "ken\na\nb"}, nil, "… passing over 10G|a|b"},
		{"out of reach", scheduler.Output{}, errors.New("no link"), "… passing over 10G|a|b"},
		{"grown", scheduler.Output{Offset: 10<<30 + 7, Text: "c\n"}, nil, "… passing over 10G|a|bc"},
		{"replaced", scheduler.Output{Replaced: true, Text: "new"}, nil, "… the file was replaced|new"},
		{"leapt", scheduler.Output{Offset: 3 + 1<<20, Text: "0%\r9%"}, nil, "new|… passing over 1M|9%"},
		{"removed", scheduler.Output{}, fmt.Errorf("x %w", scheduler.ErrNoOutputYet), ""},
		{"made again", scheduler.Output{Text: "again\n"}, nil, "again"},
	} {
		f.take(step.chunk, step.err)
		if got := strings.Join(f.lines.last(40, 3), "|"); got != step.want {
			t.Errorf("%s: got %q, want %q", step.what, got, step.want)
		}
	}
}

func TestHowOftenALogIsReadInTenMinutes(t *testing.T) {
	start := time.Unix(1e9, 0)
	for name, c := range map[string]struct {
		attended, grows, fails, ended, linkDown bool
		link                                    scheduler.LinkState
		want                                    int
	}{
		"watched":             {attended: true, grows: true, want: 600},
		"watched, and quiet":  {attended: true, want: 128},
		"left alone":          {grows: true, want: 37},
		"left alone, quiet":   {want: 22},
		"after the job's end": {ended: true, want: 13},
		"hung":                {attended: true, fails: true, want: 6},
		"login refused":       {attended: true, fails: true, linkDown: true, link: scheduler.LinkRefused, want: 1},
		"link dropped":        {attended: true, fails: true, linkDown: true, link: scheduler.LinkDropped, want: 24},
	} {
		var p pace
		if c.ended {
			p.end(start)
		}
		reads, polled := 0, start
		for now := start; now.Sub(start) < 10*time.Minute; now = now.Add(250 * time.Millisecond) {
			if !c.linkDown {
				polled = now
			}
			due, isWanted := p.next(pick.If(c.attended, time.Time{}, start), polled)
			switch {
			case !isWanted || due.After(now):
				continue
			case c.fails:
				p.fail(now, c.link)
			default:
				p.succeed(now, c.grows)
			}
			reads++
		}
		if reads != c.want {
			t.Errorf("%s: %d reads, want %d", name, reads, c.want)
		}
	}
}

func TestWhichTaskStandsForAnArray(t *testing.T) {
	task := func(id string, state model.State) *model.Job {
		return &model.Job{ID: id, Shape: model.Task, State: state, Started: 1}
	}
	waiting := &model.Job{ID: "rest", Shape: model.Unstarted, State: model.Pending}
	dropped := &model.Job{ID: "dropped", Shape: model.Subrange, State: model.Cancelled, Started: 1}
	done, failed := task("done", model.Completed), task("failed", model.Failed)
	first, known := task("first", model.Running), task("known", model.Running)
	for want, parts := range map[*model.Job][]*model.Job{
		first:  {done, failed, first, task("second", model.Running), waiting},
		known:  {first, known, task("third", model.Running)},
		failed: {done, failed, waiting},
		done:   {dropped, done},
		nil:    {waiting, dropped, task("requeued", model.Pending)},
	} {
		row := listing.Row{Fold: &listing.Fold{Parts: parts}}
		if got := writerOf(row, func(job *model.Job) bool { return job == known }); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestARequeuedJobHasANewLog(t *testing.T) {
	log := jobLog{job: &model.Job{State: model.Running, Started: 1000}}
	if !log.isOf(&model.Job{State: model.Completed, Started: 1001}) {
		t.Error("the path is lost when the job ends")
	}
	if log.isOf(&model.Job{State: model.Running, Started: 1200}) {
		t.Error("a later run has the log of the earlier")
	}
}
