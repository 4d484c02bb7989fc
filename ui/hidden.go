package ui

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

// hiddenNotes is what the sites have kept from the answers of this run. Clusters answer side by side.
type hiddenNotes struct {
	mu    sync.Mutex
	notes []scheduler.Hidden
}

// add reports whether the note is news.
func (h *hiddenNotes) add(note scheduler.Hidden) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	isSame := func(old scheduler.Hidden) bool { return old.Cluster == note.Cluster && old.Subject == note.Subject }
	if !note.Any() || slices.ContainsFunc(h.notes, isSame) {
		return false
	}
	h.notes = append(h.notes, note)
	return true
}

func (h *hiddenNotes) all() []scheduler.Hidden {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.SortedStableFunc(slices.Values(h.notes), func(a, b scheduler.Hidden) int {
		return cmp.Compare(a.Cluster, b.Cluster)
	})
}

// noteHidden says that the cluster keeps some of the subject from an answer for the flags' scope.
func (s *session) noteHidden(ctx context.Context, cluster *scheduler.Cluster, of model.Subject) {
	s.tellHidden(cluster.Hidden(ctx, of, s.scope))
}

// tellHidden leaves stderr alone where JSON carries the note, since a script may read the two as one.
func (s *session) tellHidden(note scheduler.Hidden) {
	isNews := s.hidden.add(note)
	if isNews && !s.writesJSON {
		s.warn(note.Cluster + ": " + note.String())
	}
}

// keepHidden has JSON tell of subjects that an answer's caveats already put into words.
func (s *session) keepHidden(ctx context.Context, cluster *scheduler.Cluster, subjects []model.Subject) {
	for _, subject := range subjects {
		s.hidden.add(cluster.Hidden(ctx, subject, scheduler.Scope{All: true}))
	}
}
