package cache

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"hpcq/internal/grace"
)

// A claim is a file that its holder keeps touching. A lock would not do: a stopped process keeps its locks.
const claimBeat = 200 * time.Millisecond

// Claim says to other windows that this one is asking the scheduler for an entry. A nil Claim holds nothing.
type Claim struct {
	store *Store
	name  string
	mark  string // in the file: when it was taken, and a word to tell it from a successor's
	stop  context.CancelFunc
}

var errClaimed = errors.New("another window is asking")

// Claim is refused only while a running process holds it, so try again to wait for that one. Where the cache does
// not work it is granted, as nil. Two that take over a lapsed claim at the same instant may both be granted it.
func (s *Store) Claim(ctx context.Context, key Key) (claim *Claim, granted bool) {
	claim = &Claim{store: s, name: key.claimName(), mark: fmt.Sprint(time.Now().UnixNano(), " ", rand.Text())}
	err := s.change(ctx, claim.take)
	if err != nil {
		return nil, !errors.Is(err, errClaimed)
	}
	held, stop := context.WithCancel(context.WithoutCancel(ctx))
	claim.stop = stop
	go claim.beat(held)
	return claim, true
}

// ClaimedAt is when the claim on an entry was taken. If that cannot be told, it is now.
func (s *Store) ClaimedAt(ctx context.Context, key Key) time.Time {
	taken, err := visit(ctx, s, func(folder string) (nanoseconds int64, err error) {
		file, _, err := openPrivate(filepath.Join(folder, key.claimName()))
		if err != nil {
			return 0, err
		}
		defer func() { _ = file.Close() }()
		_, err = fmt.Fscan(file, &nanoseconds)
		return nanoseconds, err
	})
	if err != nil {
		return time.Now()
	}
	return time.Unix(0, taken)
}

func (c *Claim) take(folder string) error {
	path := filepath.Join(folder, c.name)
	info, err := os.Lstat(path)
	if err == nil && time.Since(info.ModTime()).Abs() < grace.Claim {
		return errClaimed
	}
	if err == nil {
		_ = os.Remove(path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) && info == nil {
		return errClaimed
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(c.mark)
	err = errors.Join(err, file.Close())
	if err != nil {
		_ = os.Remove(path)
		return err
	}
	return c.touch(folder)
}

func (c *Claim) beat(held context.Context) {
	ticker := time.NewTicker(claimBeat)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_ = c.store.change(held, c.touch)
		case <-held.Done():
			return
		}
	}
}

// touch sets the time by this machine's clock, since a file server's may differ.
func (c *Claim) touch(folder string) error {
	return c.ifStillOurs(folder, func(path string) error { return os.Chtimes(path, time.Now(), time.Now()) })
}

func (c *Claim) ifStillOurs(folder string, do func(path string) error) error {
	path := filepath.Join(folder, c.name)
	file, _, err := openPrivate(path)
	if err != nil {
		return err
	}
	mark := make([]byte, len(c.mark))
	_, err = io.ReadFull(file, mark)
	_ = file.Close()
	if err != nil || string(mark) != c.mark {
		return err
	}
	return do(path)
}

// Release gives the claim up. It may be called twice.
func (c *Claim) Release() {
	if c == nil {
		return
	}
	c.stop()
	_ = c.store.change(context.Background(), func(folder string) error { return c.ifStillOurs(folder, os.Remove) })
}
