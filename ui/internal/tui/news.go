package tui

import (
	"context"
	"os"
	"time"

	"hpcq/parse/model"
	"hpcq/ui/internal/config"
	"hpcq/ui/internal/notify"
	"hpcq/ui/internal/tui/part"
)

// Clusters answer at different moments, so changes are gathered this long before they are told.
const gatherFor = 1500 * time.Millisecond

// news tells the user of changes to their jobs.
type news struct {
	config    config.Config
	digest    notify.Digest
	gathering bool
}

func (n *news) gather(changed []*model.Job) part.Request {
	n.digest.Add(changed)
	if len(changed) == 0 || n.gathering {
		return nil
	}
	n.gathering = true
	return part.After(gatherFor, n.announce)
}

func (n *news) announce(s part.State) part.Request {
	n.gathering = false
	told, hasNews := n.digest.Take(s.Poll.Index.Jobs)
	if !hasNews {
		return nil
	}
	worst := told.Jobs[0].State
	requests := part.Batch{part.Notice{
		Text:      s.Now.Format("15:04 ") + told.Summary,
		Tone:      worst,
		Insists:   worst == model.Failed || worst == model.Errored,
		YieldsFor: 2 * gatherFor, // the result of an action that the user has just taken matters more
	}}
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
