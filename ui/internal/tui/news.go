package tui

import (
	"context"
	"os"
	"time"

	"hpcq/parse/model"
	"hpcq/ui/internal/config"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/notify"
	"hpcq/ui/internal/tui/part"
)

// Clusters answer at different moments, so changes are gathered this long before they are told.
const gatherFor = 1500 * time.Millisecond

// news tells the user of changes to their jobs.
type news struct {
	config    config.Config
	digest    notify.Digest
	warned    []model.JobWarning
	gathering bool
}

func (n *news) gather(changed []*model.Job, warned []model.JobWarning) part.Request {
	n.digest.Add(changed)
	n.warned = append(n.warned, warned...)
	if len(changed)+len(warned) == 0 || n.gathering {
		return nil
	}
	n.gathering = true
	return part.After(gatherFor, n.announce)
}

func (n *news) announce(s part.State) part.Request {
	n.gathering = false
	var requests part.Batch
	if told, hasNews := n.digest.Take(s.Poll.Index.Jobs); hasNews {
		worst := told.Jobs[0].State
		requests = n.tell(s, told, part.Notice{Tone: worst, Insists: worst == model.Failed || worst == model.Errored})
	}
	// The notice of a warning gives way to that of a change, since the row goes on showing it.
	if told, hasWarnings := notify.Warned(n.warned); hasWarnings {
		requests = append(requests, n.tell(s, told, part.Notice{Tone: model.Pending})...)
	}
	n.warned = nil
	return requests
}

// tell sends a notification by every way that the user chose.
func (n *news) tell(s part.State, told export.Notification, notice part.Notice) part.Batch {
	notice.Text = s.Now.Format("15:04 ") + told.Summary
	notice.YieldsFor = 2 * gatherFor // the result of an action that the user has just taken matters more
	requests := part.Batch{notice}
	if n.config.Bell {
		requests = append(requests, part.Emit{Sequence: "\a"})
	}
	if n.config.Desktop {
		requests = append(requests, part.Emit{Sequence: notify.Desktop(told.Summary, os.Getenv("TMUX") != "")})
	}
	if command := n.config.NotifyCommand; command != "" {
		requests = append(requests, part.Do(func(ctx context.Context) part.Finish {
			if err := notify.Run(ctx, command, told); err != nil {
				return part.Always(part.Warn(err.Error()))
			}
			return nil
		}))
	}
	return requests
}
