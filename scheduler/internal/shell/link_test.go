package shell

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// testLink is an sh on this machine that passes for one on a host, with a buffer as large as SSH's window between.
type testLink struct {
	sh             string // a command line
	folder         string // first on its PATH
	bytesPerSecond atomic.Int64
	sent, arrived  atomic.Int64
}

func newTestLink(t *testing.T) (*testLink, *Remote) {
	link := &testLink{sh: "sh", folder: t.TempDir()}
	remote := NewRemote(link, "")
	t.Cleanup(remote.Close)
	return link, remote
}

// install puts an sh script in the place of a program.
func (l *testLink) install(t *testing.T, program, text string) {
	t.Helper()
	// A file that this process wrote could still be open in a child that another test has forked, and so not be run.
	write := exec.Command("sh", "-c", `printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0"`, l.path(program), text)
	if err := write.Run(); err != nil {
		t.Fatal(err)
	}
}

func (l *testLink) path(name string) string { return filepath.Join(l.folder, name) }

func (l *testLink) Open(context.Context) (Stream, error) {
	if err := os.WriteFile(l.path(".profile"), []byte("PATH=$HOME:$PATH\n"), 0o600); err != nil {
		return nil, err
	}
	words := strings.Fields(l.sh)
	process := exec.Command(words[0], words[1:]...)
	process.Env = append(os.Environ(), "HOME="+l.folder, "SHELL=/bin/sh", "GZIP=--nonsense")
	process.SysProcAttr = newGroup()
	pipe, err := StartPipe(process)
	if err != nil {
		return nil, err
	}
	const packetSize = 4096
	packets := make(chan []byte, 2<<20/packetSize)
	go func() {
		defer close(packets)
		for {
			packet := make([]byte, packetSize)
			n, err := pipe.Read(packet)
			if err != nil {
				return
			}
			l.sent.Add(int64(n))
			packets <- packet[:n]
		}
	}()
	output, far := io.Pipe()
	go func() {
		for packet := range packets {
			if speed := l.bytesPerSecond.Load(); speed > 0 {
				time.Sleep(time.Duration(len(packet)) * time.Second / time.Duration(speed))
			}
			l.arrived.Add(int64(len(packet)))
			_, _ = far.Write(packet)
		}
		_ = far.Close()
	}()
	return testStream{localStream{pipe}, output}, nil
}

type testStream struct {
	Stream
	output io.Reader
}

func (s testStream) Read(p []byte) (int, error) { return s.output.Read(p) }

// noise does not compress.
func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

// printing is a command that prints the text.
func printing(t *testing.T, text string) Command {
	file := filepath.Join(t.TempDir(), "text")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Command{Args: []string{"cat", file}, Timeout: time.Minute}
}

func expectExact(t *testing.T, sh Shell, cmd Command, want string) {
	t.Helper()
	if out, result, err := Output(t.Context(), sh, cmd); err != nil || out != want || result.Exit != 0 {
		t.Errorf("%d bytes, %.20q, came back as %d, %.20q: %+v, %v", len(want), want, len(out), out, result, err)
	}
}

func TestOutputIsExactAndCompressedWithAnyShAndAwk(t *testing.T) {
	t.Parallel()
	for sh, awk := range map[string]string{"dash": "mawk", "bash --posix": "gawk", "busybox sh": "busybox awk"} {
		for _, hasGzip := range []bool{true, false} {
			t.Run(sh+" "+awk, func(t *testing.T) {
				t.Parallel()
				program, options, _ := strings.Cut(awk, " ")
				path, errAwk := exec.LookPath(program)
				_, errSh := exec.LookPath(strings.Fields(sh)[0])
				if err := errors.Join(errAwk, errSh); err != nil {
					t.Skip(err)
				}
				link, remote := newTestLink(t)
				link.sh = sh
				link.install(t, "mawk", "exec "+path+" "+options+` "$@"`)
				if !hasGzip {
					link.install(t, "gzip", "exit 127")
				}
				for _, want := range []string{"", "\x00", "\n", "a\x00b\n\x00", "\xff\xc3%s\\n\r\n\n", noise(200_000)} {
					expectExact(t, remote, printing(t, want), want)
				}
				before, oneLine := link.arrived.Load(), strings.Repeat("x", 500_000)
				expectExact(t, remote, printing(t, oneLine), oneLine)
				if carried := link.arrived.Load() - before; hasGzip != (carried < 5000) {
					t.Errorf("the link carried %d bytes; gzip works: %v", carried, hasGzip)
				}
			})
		}
	}
}

func realGzip(t *testing.T) string {
	path, err := exec.LookPath("gzip")
	if err != nil {
		t.Skip(err)
	}
	return path
}

func TestABrokenGzipIsDoneWithout(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"copies": "exec cat", "is silent": "cat >/dev/null", "greets": "echo Hello; exec " + realGzip(t),
		"hangs": "exec sleep 600", "cuts": realGzip(t) + ` "$@" | head -c 5000`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			link, remote := newTestLink(t)
			link.install(t, "gzip", text)
			text := "a\x00b" + noise(20_000)
			expectExact(t, remote, printing(t, text), text)
		})
	}
}

func TestACutOrGarbledAnswerIsAnErrorAndTheNextIsWhole(t *testing.T) {
	t.Parallel()
	for name, broken := range map[string]struct{ program, text string }{
		"cut":      {"gzip", realGzip(t) + " | head -c 5000"},
		"garbled":  {"gzip", realGzip(t) + " | tr Q R"},
		"empty":    {"gzip", "cat >/dev/null"},
		"awk dies": {"mawk", "cat >/dev/null; exit 2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			link, remote := newTestLink(t)
			text, works := noise(20_000), "exec "+realGzip(t)+` "$@"`
			if broken.program == "mawk" {
				works = `exec awk "$@"`
				link.install(t, "gzip", "exit 127") // which leaves no checksum
			}
			link.install(t, broken.program, works)
			expectExact(t, remote, printing(t, text), text)
			link.install(t, broken.program, broken.text)
			_, result, err := Output(t.Context(), remote, printing(t, text))
			if !errors.Is(err, errDamaged) || result.Exit != -1 {
				t.Errorf("got %+v, %v", result, err)
			}
			if broken.program == "gzip" {
				expectExact(t, remote, printing(t, text), text)
			}
		})
	}
}

func TestOnASlowLinkOnlyWhatHangsTimesOut(t *testing.T) {
	t.Parallel()
	const speed, limit = 100_000, 2 * time.Second
	link, remote := newTestLink(t)
	link.bytesPerSecond.Store(speed)
	ctx, stop := WithTimeout(t.Context(), limit)
	defer stop()
	var group sync.WaitGroup
	group.Go(func() {
		text := noise(5 * speed)
		large := printing(t, text)
		large.Timeout = limit
		if out, _, err := Output(ctx, remote, large); out != text || err != nil {
			t.Errorf("%d bytes arrived: %v", len(out), err)
		}
	})
	eventually(t, "the link is full", func() bool { return link.arrived.Load() > speed/2 })
	for _, endless := range []string{"exec sleep 600", "while echo more; do sleep 1; done"} {
		group.Go(func() {
			cmd := script(endless)
			cmd.Timeout = limit
			if _, _, err := Output(t.Context(), remote, cmd); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s gave %v", endless, err)
			}
		})
	}
	quick := script("echo done")
	quick.Timeout = limit
	expectExact(t, remote, quick, "done\n")
	if link.sent.Load() > 5*speed {
		t.Error("a quick command waited behind all of a large answer")
	}
	group.Wait()
}

func TestAFloodOnAFastLinkTimesOut(t *testing.T) {
	t.Parallel()
	_, remote := newTestLink(t)
	_, err := remote.Run(t.Context(), Command{Args: []string{"yes"}, Timeout: time.Second}, func(r io.Reader) error {
		_, err := io.Copy(io.Discard, r)
		return err
	})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestWhatALateCommandHasPrintedIsKept(t *testing.T) {
	t.Parallel()
	_, remote := newTestLink(t)
	cmd := script("echo so far; exec sleep 600")
	var out string
	var err error
	// On a busy machine a short time-out may come before the command has printed.
	for cmd.Timeout = time.Second; out == "" && cmd.Timeout < time.Minute; cmd.Timeout *= 2 {
		out, _, err = Output(t.Context(), remote, cmd)
	}
	if out != "so far\n" || !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %q, %v", out, err)
	}
}

// deadStream takes anything, and answers nothing.
type deadStream struct {
	Stream
	silence *io.PipeReader
}

func (deadStream) Write(p []byte) (int, error) { return len(p), nil }
func (s deadStream) Close() error              { return s.silence.Close() }

func TestASilentLinkIsBlamedAndNotTheCommand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silence, _ := io.Pipe()
		s := newSession(deadStream{silence: silence}, silence, nil)
		cmd := Command{Args: []string{"true"}, Timeout: fileDeadline, isShortText: true}
		_, err := s.run(t.Context(), cmd, func(io.Reader) error { return nil })
		if !errors.Is(err, errSilent) || errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAHeldStopwatchPutsOffEveryTimeoutAroundIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		outer, stop := WithTimeout(t.Context(), 3*time.Second)
		defer stop()
		_, watch := StartStopwatch(outer)
		time.Sleep(time.Second)
		watch.hold()
		time.Sleep(time.Minute)
		watch.release()
		<-outer.Done()
		host, link := watch.Split()
		if host != 3*time.Second || link != time.Minute || !errors.Is(context.Cause(outer), context.DeadlineExceeded) {
			t.Errorf("the host took %s and the link %s: %v", host, link, context.Cause(outer))
		}
	})
}

func TestTheWindowFollowsTheLinksSpeed(t *testing.T) {
	var w window
	now, given := time.Now(), w.topUp()
	for _, phase := range []struct {
		gap  time.Duration
		want int
	}{{time.Second, fewestTokens}, {time.Millisecond, mostTokens}, {130 * time.Millisecond, 4}} {
		for range 500 {
			now = now.Add(phase.gap)
			given += w.sliceArrived(now, 0) - 1
		}
		if given != phase.want {
			t.Errorf("with a slice every %s, the host has %d tokens, want %d", phase.gap, given, phase.want)
		}
	}
}
