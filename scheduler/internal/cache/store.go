// Package cache keeps answers in files that only the user can read, for hpcq's next launch and its other windows.
//
// Nothing here can fail or hold up its caller: whatever is wrong with an entry or with the folder is a miss.
// A nil *Store is a cache that is turned off. It misses, keeps nothing, and grants every claim.
package cache

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"slices"
	"sync"
	"time"

	"hpcq/internal/grace"
)

// Store is the cache in one folder. Its methods may be called concurrently.
type Store struct {
	// folder finds the folder, and makes it if need be. It may hang.
	folder func() (string, error)
	// patience is how long a visit to the folder is waited for. While one is overdue, no other begins.
	patience time.Duration
	// oneAtATime is set only by OpenSimulated.
	oneAtATime *sync.Mutex

	mu      sync.Mutex
	began   []time.Time // of the visits to the folder that have not returned, oldest first
	closed  bool
	keeping sync.WaitGroup
}

// Open touches no file. An empty folder stands for the user's runtime folder, or else their cache folder.
func Open(folder string) *Store {
	if folder == "" {
		return &Store{patience: grace.Folder, folder: usualFolder}
	}
	return &Store{patience: grace.Folder, folder: func() (string, error) { return folder, prepare(folder) }}
}

// Close waits for what is being written, unless the folder does not answer.
func (s *Store) Close() {
	if s == nil {
		return
	}
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.keeping.Wait()
}

// inBackground runs work that Close waits for. After Close it runs none.
func (s *Store) inBackground(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.keeping.Go(work)
	}
}

var (
	errOff  = errors.New("the cache is turned off")
	errSlow = errors.New("its folder does not answer")
)

// visit runs work on the folder in a goroutine of its own, since a system call on a hung mount cannot be ended.
func visit[T any](ctx context.Context, s *Store, work func(folder string) (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	var none T
	if s == nil {
		return none, errOff
	}
	leave, err := s.enter()
	if err != nil {
		return none, err
	}
	done := make(chan outcome, 1)
	go func() {
		if s.oneAtATime != nil {
			s.oneAtATime.Lock()
			defer s.oneAtATime.Unlock()
		}
		var result outcome
		var folder string
		folder, result.err = s.folder()
		if result.err == nil {
			result.value, result.err = work(folder)
		}
		leave()
		done <- result
	}()
	select {
	case result := <-done:
		return result.value, result.err
	case <-time.After(s.patience):
		return none, errSlow
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// change is a visit that gives nothing back.
func (s *Store) change(ctx context.Context, work func(folder string) error) error {
	_, err := visit(ctx, s, func(folder string) (struct{}, error) { return struct{}{}, work(folder) })
	return err
}

func (s *Store) enter() (leave func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if len(s.began) > 0 && now.Sub(s.began[0]) >= s.patience {
		return nil, errSlow
	}
	s.began = append(s.began, now)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		at := slices.IndexFunc(s.began, now.Equal)
		s.began = slices.Delete(s.began, at, at+1)
	}, nil
}

// Header reads only what an entry says of itself. A Read of the rest may still miss.
func (s *Store) Header(ctx context.Context, key Key) (header Header, found bool) {
	header, err := visit(ctx, s, func(folder string) (Header, error) { return readHeader(folder, key) })
	return header, err == nil
}

func (s *Store) read(ctx context.Context, key Key) (entry, error) {
	return visit(ctx, s, func(folder string) (entry, error) { return readEntry(folder, key) })
}

func (s *Store) write(ctx context.Context, key Key, written entry) error {
	return s.change(ctx, func(folder string) error {
		defer prune(folder)
		return writeEntry(folder, key, written)
	})
}

// Remove drops an entry.
func (s *Store) Remove(ctx context.Context, key Key) {
	_ = s.change(ctx, func(folder string) error { return removeEntry(folder, key) })
}

// Read gives what Write stored under the key.
func Read[T any](ctx context.Context, s *Store, key Key) (value T, header Header, found bool) {
	stored, err := s.read(ctx, key)
	if err != nil {
		return value, Header{}, false
	}
	var decoded T
	if gob.NewDecoder(bytes.NewReader(stored.body)).Decode(&decoded) != nil {
		return value, Header{}, false
	}
	return decoded, stored.Header, true
}

// Write stores a small value, of which only the exported fields are kept. It returns once others can read it.
func Write[T any](ctx context.Context, s *Store, key Key, header Header, value T) error {
	if s == nil {
		return errOff
	}
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(value); err != nil {
		return err
	}
	return s.write(ctx, key, entry{header, body.Bytes()})
}

// Keep is Write in the background. The value must not change afterwards.
func Keep[T any](s *Store, key Key, header Header, value T) {
	if s != nil {
		s.inBackground(func() { _ = Write(context.Background(), s, key, header, value) })
	}
}

// Check says where the cache is, and tries whether an entry can be stored there.
func (s *Store) Check(ctx context.Context) (folder string, err error) {
	folder, err = visit(ctx, s, func(folder string) (string, error) { return folder, nil })
	if err != nil {
		return "", err
	}
	trial := NewKey("trial")
	defer s.Remove(ctx, trial)
	return folder, Write(ctx, s, trial, NewHeader(time.Now(), 0), true)
}
