package tui

import (
	"errors"
	"os/exec"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

// How much of the end of a log is kept. The pager has the rest.
const outputTail = 128 << 10

// output is the end of a job's stdout or stderr.
type output struct {
	stderr  bool
	request int
	loaded  bool
	err     error
	scheduler.Output
}

func (d *detailPane) readOutput(a *app) tea.Cmd {
	o := &d.output
	o.request++
	request, detail, stderr, from := o.request, d.detail, o.stderr, o.Offset+int64(len(o.Text))
	wanted := func(a *app) bool { return a.detail == d && d.tab == outputTab && request == o.request }
	return func() tea.Msg {
		chunk, err := d.cluster.Output(a.ctx, detail, stderr, from, outputTail)
		return reply(func(a *app) tea.Cmd {
			if !wanted(a) {
				return nil
			}
			if o.take(chunk, err) {
				d.drawn[outputTab] = 0
			}
			// A file that hangs is not asked again, since each try would leave a process stuck on it.
			if !d.row.Job.Live() || err != nil && !errors.Is(err, scheduler.ErrNoOutputYet) {
				return nil
			}
			return after(pick.If(a.attended(), time.Second, 5*time.Second), func(a *app) tea.Cmd {
				if !wanted(a) {
					return nil
				}
				return d.readOutput(a)
			})
		})
	}
}

// take adds what is new, and reports whether there was anything.
func (o *output) take(chunk scheduler.Output, err error) bool {
	follows := o.loaded && o.err == nil && chunk.Offset == o.Offset+int64(len(o.Text))
	if follows && err == nil && chunk.Text == "" {
		return false
	}
	if follows {
		chunk.Text, chunk.Offset = o.Text+chunk.Text, o.Offset
	}
	if extra := len(chunk.Text) - outputTail; extra > 0 {
		chunk.Text, chunk.Offset = chunk.Text[extra:], chunk.Offset+int64(extra)
	}
	o.Output, o.err, o.loaded = chunk, err, true
	return true
}

func (o *output) title(following bool) string {
	title := pick.If(o.stderr, "stderr", "stdout")
	if following {
		title += ", following"
	}
	return model.Printable(strings.TrimSuffix(title+" · "+o.Path, " · "))
}

func (o *output) lines(width int, say func(string) []string) []string {
	switch text := o.Text; {
	case !o.loaded:
		return say("Reading…")
	case o.err != nil:
		return say(o.err.Error())
	case text == "":
		return say("The file is empty.")
	case o.Offset > 0:
		text = text[strings.IndexByte(text[:min(len(text), 4096)], '\n')+1:]
		return append(say("… the first "+model.Bytes(o.Offset).String()+" are not shown; the pager has them all"), listing.LogLines(text, width)...)
	}
	return listing.LogLines(o.Text, width)
}

func (a *app) switchStream() tea.Cmd {
	d := a.detail
	d.output = output{stderr: d.output.stderr != (d.tab == outputTab), request: d.output.request}
	d.tab, d.drawn[outputTab], d.panes[outputTab].follow = outputTab, 0, true
	return d.fetchTab(a)
}

// lend gives the terminal to a program. A cancel that is counting down could not be undone meanwhile, so it is dropped.
func (a *app) lend(program scheduler.Program, what string) tea.Cmd {
	a.dropCountdowns()
	return tea.Exec(program, func(err error) tea.Msg {
		return reply(func(a *app) tea.Cmd {
			// A shell ends with the code of its last command, which is no failure of hpcq's.
			if exit, ok := errors.AsType[*exec.ExitError](err); err == nil || ok && exit.ExitCode() != 127 && exit.ExitCode() != 255 {
				return nil
			}
			return a.warn(what + " ended badly: " + err.Error())
		})
	})
}

func (a *app) openPager() tea.Cmd {
	row, ok := a.current()
	if !ok {
		return nil
	}
	c, stderr := a.fleet.Cluster(row.Job.Cluster), a.detail != nil && a.detail.output.stderr
	return func() tea.Msg {
		detail, err := c.Detail(a.ctx, row.Job)
		var file scheduler.Output
		if err == nil {
			file, err = c.Output(a.ctx, detail, stderr, 0, 1) // a pager on a pipe or a hung mount would never come back
		}
		return reply(func(a *app) tea.Cmd {
			if err != nil {
				return a.warn(err.Error())
			}
			return a.lend(c.Pager(file.Path), "$PAGER")
		})
	}
}

func (a *app) nodeShell() tea.Cmd {
	row, ok := a.current()
	if !ok {
		return nil
	}
	job := row.Job
	if parts := listing.Sorted(row.LiveParts()); row.Fold != nil && job.State == model.Running {
		job = parts[0]
	}
	program, err := a.fleet.Cluster(job.Cluster).NodeShell(job)
	if err != nil {
		return a.warn(err.Error())
	}
	return a.lend(program, "the shell")
}
