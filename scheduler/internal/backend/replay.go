package backend

import (
	"bytes"
	"context"
	"io"
	"maps"
	"strings"
	"sync"
	"time"
)

// The steps of one command come to the same question within moments, and so can share its answer.
const (
	replayedFor = 3 * time.Second
	maxReplayed = 8 << 20
)

// Replays keeps what a scheduler has just printed. The zero Replays is empty, and a nil one keeps nothing.
type Replays struct {
	mu        sync.Mutex
	byCommand map[string]replay
}

type replay struct {
	stdout []byte
	at     time.Time
}

func (r replay) isOld() bool { return time.Since(r.at) >= replayedFor }

type replayKey struct{}

// AllowReplays lets the questions in a context take each other's answers.
func AllowReplays(ctx context.Context) context.Context {
	return context.WithValue(ctx, replayKey{}, true)
}

// ForbidReplays has the questions in a context asked anew, for answers that have been found to be outdated.
func ForbidReplays(ctx context.Context) context.Context {
	return context.WithValue(ctx, replayKey{}, nil)
}

func (r *Replays) find(command string) (stdout []byte, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.byCommand, func(_ string, kept replay) bool { return kept.isOld() })
	kept, found := r.byCommand[command]
	return kept.stdout, found
}

func (r *Replays) keep(command string, stdout []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byCommand == nil {
		r.byCommand = map[string]replay{}
	}
	r.byCommand[command] = replay{stdout: stdout, at: time.Now()}
}

// ReadOrReplay is Read, unless the context allows replays and the command has just run with no complaint.
func (r Runner) ReadOrReplay(
	ctx context.Context, args []string, parse func(io.Reader) error,
) (stderr string, err error) {
	if r.Replays == nil || ctx.Value(replayKey{}) == nil {
		return r.Read(ctx, args, parse)
	}
	command := strings.Join(args, "\x00")
	if stdout, found := r.Replays.find(command); found {
		return "", withProgram(args[0], parse(bytes.NewReader(stdout)))
	}
	var head []byte
	stderr, err = r.Read(ctx, args, func(stdout io.Reader) (err error) {
		head, err = io.ReadAll(io.LimitReader(stdout, maxReplayed))
		if err != nil {
			return err
		}
		return parse(io.MultiReader(bytes.NewReader(head), stdout))
	})
	if err == nil && stderr == "" && len(head) < maxReplayed {
		r.Replays.keep(command, head)
	}
	return stderr, err
}
