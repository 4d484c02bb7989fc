package ui

import (
	"context"

	"hpcq/ui/internal/heap"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui"
)

func (s *session) screen(ctx context.Context, args []string) error {
	if err := s.load(); err != nil {
		return err
	}
	if _, err := s.filter(args); err != nil {
		return err
	}
	heap.ExpectListing()
	screen := tui.New()
	if err := s.open(screen.Ask); err != nil {
		return err
	}
	// A wrapper of ssh may prompt on the terminal, and saved output may be typed on it, so both come before the screen.
	if s.from != "" || !s.fleet.LeaveTerminal(ctx) {
		if clusters, failures := s.fleet.Clusters(ctx); len(clusters) == 0 {
			return s.failed(failures)
		}
	}
	themeOptions := s.themeOptions
	themeOptions.Styled = true // the screen drops what the terminal, or NO_COLOR, rules out
	farewell, err := screen.Run(ctx, s.fleet, tui.Options{
		Config: s.config,
		Theme:  theme.New(themeOptions),
		Scope:  s.scope,
		Filter: listing.FilterText(args),
		Meant:  s.typo.meant,
		Saved:  s.from != "",
	})
	for _, line := range farewell {
		s.say("hpcq: " + line)
	}
	return err
}
