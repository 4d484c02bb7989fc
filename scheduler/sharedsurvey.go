package scheduler

import (
	"context"
	"fmt"
	"sync"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/cache"
	"hpcq/scheduler/internal/share"
	"hpcq/scheduler/internal/shell"
)

// surveyor looks around a host. Under WithMaxAge it goes by what another process saw, so as not to log in.
type surveyor struct {
	shell shell.Shell
	board share.Board
	// isRemote is false where a look costs nothing.
	isRemote bool

	mu   sync.Mutex
	seen *shell.Facts // by this process
}

func (f *Fleet) newSurveyor(h *host, target Target) *surveyor {
	s := &surveyor{shell: h.shell, isRemote: target.Host != "" || target.Setup != ""}
	key, usable := h.cacheKey()
	if usable {
		s.board = share.Board{Store: f.cache, Key: key}
	}
	return s
}

func (s *surveyor) look(ctx context.Context) (shell.Facts, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.seen == nil {
		facts, err := s.shell.Survey(ctx, survey())
		if err != nil {
			return facts, err
		}
		s.seen = &facts
	}
	return *s.seen, nil
}

// forbidsCache is also true of a site whose policy cannot be read.
func forbidsCache(facts shell.Facts) bool {
	site, err := readPolicy(facts.File)
	return err != nil || site.noCache
}

func (s *surveyor) survey(ctx context.Context) (shell.Facts, error) {
	if !hasMaxAge(ctx) || !s.isRemote {
		return s.look(ctx)
	}
	if _, isForbidden := s.board.Store.Header(ctx, s.forbiddenKey()); isForbidden {
		facts, err := s.look(ctx)
		if err == nil && !forbidsCache(facts) {
			s.board.Store.Remove(ctx, s.forbiddenKey())
		}
		return facts, err
	}
	terms, _ := share.TermsOf(ctx)
	var facts shell.Facts
	board := s.board.For("survey")
	turn, err := board.TakeOrAsk(ctx, func() bool {
		var header cache.Header
		var found bool
		facts, header, found = cache.Read[shell.Facts](ctx, board.Store, board.Key)
		return found && terms.Admit(header)
	})
	if turn == nil {
		return facts, err
	}
	began := time.Now()
	facts, err = s.look(ctx)
	if err != nil {
		turn.Fail(ctx, err)
		return facts, err
	}
	defer turn.Claim.Release()
	s.leave(ctx, facts, began)
	return facts, nil
}

// forbiddenKey names the note that a host's site forbids the cache, so that no deputy is sent there in vain.
func (s *surveyor) forbiddenKey() cache.Key { return s.board.For("forbidden").Key }

func (s *surveyor) leave(ctx context.Context, facts shell.Facts, at time.Time) {
	header := cache.NewHeader(at, time.Since(at))
	if forbidsCache(facts) {
		_ = cache.Write(ctx, s.board.Store, s.forbiddenKey(), header, true)
		return
	}
	_ = cache.Write(ctx, s.board.Store, s.board.For("survey").Key, header, facts)
}

// confirmSurvey follows a poll that is being left for others, so that the host's facts are as fresh as it is.
// A process that went by another's facts is logged in by now, and looks for itself.
func (c *Cluster) confirmSurvey(ctx context.Context, polled time.Time) {
	if c.cache == nil || c.surveyor == nil || !c.surveyor.isRemote {
		return
	}
	if facts, err := c.surveyor.look(ctx); err == nil {
		c.surveyor.leave(ctx, facts, polled)
	}
}

// detection is which schedulers a host has, and what each said of itself.
type detection struct {
	Schedulers []model.Scheduler
	Answers    map[model.Scheduler]string
}

// detectionLasts holds while the host has the same programs.
const detectionLasts = 24 * time.Hour

// detect goes by another process's detection under WithMaxAge. A window leaves its own for that.
func (s *surveyor) detect(ctx context.Context, facts shell.Facts, named model.Scheduler) (detection, error) {
	board := s.board.For("detection", named.String(), fmt.Sprint(facts.Programs))
	if forbidsCache(facts) {
		board.Store = nil
	}
	return share.Answer(lasting(ctx, detectionLasts), board, nil, func(ctx context.Context) (detection, error) {
		answers := map[model.Scheduler]string{}
		schedulers, err := detector{s.shell, facts.Programs, named, answers}.schedulers(ctx)
		return detection{schedulers, answers}, err
	})
}
