package shell

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestTailsKeepToTheirFilesWhateverTheyAreCalledOrHold(t *testing.T) {
	const most = 12
	texts := []string{"", "\n", "no newline", "two\n\n", "\r\n\xff", "x 0 false\n", "more than is wanted\n"}
	names := []string{"-n", "a b", "new\nline", "$(touch ran)", "*", `it's "so"\`, "流\xff"}
	eachShell(t, func(t *testing.T, sh Shell) {
		folder := t.TempDir()
		var files []File
		for i, name := range names {
			files = append(files, File{Path: filepath.Join(folder, name)})
			writeFile(t, files[i].Path, texts[i])
		}
		tails, err := Files{sh}.ReadTails(t.Context(), files, most)
		if err != nil || len(tails) != len(files) {
			t.Fatalf("got %+v, %v", tails, err)
		}
		for i, tail := range tails {
			want := texts[i][max(0, len(texts[i])-most):]
			if tail.Text != want || tail.Path != files[i].Path || tail.Err != nil {
				t.Errorf("%q: got %+v, want %q", names[i], tail, want)
			}
		}
	})
}

func TestAFileThatCannotBeReadHidesNoOther(t *testing.T) {
	eachShell(t, func(t *testing.T, sh Shell) {
		folder := t.TempDir()
		writeFile(t, folder+"/job.o1", "\x00\x00\nfound\n")
		if err := syscall.Mkfifo(folder+"/fifo", 0o600); err != nil {
			t.Fatal(err)
		}
		files := []File{
			{Path: folder + "/no/file"}, {Path: folder + "/fifo"}, {Path: "/dev/zero"}, {Path: folder},
			{Path: folder, Name: "job.o2"}, {Path: folder, Name: "job.o1"},
		}
		tails, err := Files{sh}.ReadTails(t.Context(), files, 100)
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range []error{ErrNoFile, ErrNotRegular, ErrNotRegular, ErrFolder, ErrNoFile, nil} {
			if !errors.Is(tails[i].Err, want) {
				t.Errorf("%+v: got %v, want %v", files[i], tails[i].Err, want)
			}
		}
		last := tails[len(tails)-1]
		if last.Path != folder+"/job.o1" || !strings.HasSuffix(last.Text, "\nfound\n") {
			t.Errorf("got %+v", last)
		}
	})
}

// lateAfter stands in for the deadline: it ends a command once that has printed some text.
type lateAfter struct {
	Shell
	text string
}

func (s lateAfter) Run(ctx context.Context, cmd Command, read func(io.Reader) error) (Result, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watcher := &textWatcher{wanted: s.text, found: func() { cancel(context.DeadlineExceeded) }}
	return s.Shell.Run(ctx, cmd, func(r io.Reader) error { return read(io.TeeReader(r, watcher)) })
}

type textWatcher struct {
	wanted, seen string
	found        func()
}

func (w *textWatcher) Write(p []byte) (int, error) {
	w.seen += string(p)
	if strings.Contains(w.seen, w.wanted) {
		w.found()
	}
	return len(p), nil
}

func TestTailsThatAnsweredBeforeAHangAreKept(t *testing.T) {
	folder := t.TempDir()
	writeFile(t, folder+"/tail", "#!/bin/sh\nread -r word; echo $word; [ $word != stuck ] || exec sleep 600\n")
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	var files []File
	for _, word := range []string{"fine", "stuck", "behind"} {
		writeFile(t, folder+"/"+word, word+"\n")
		files = append(files, File{Path: folder + "/" + word})
	}
	tails, err := Files{lateAfter{&Local{}, "stuck"}}.ReadTails(t.Context(), files, 100)
	if err != nil || tails[0].Text != "fine\n" {
		t.Fatalf("got %+v, %v", tails, err)
	}
	for _, tail := range tails[1:] {
		if !errors.Is(tail.Err, ErrHung) || tail.Text != "" {
			t.Errorf("got %+v", tail)
		}
	}
}

func BenchmarkReadTails(b *testing.B) {
	folder := b.TempDir()
	files := make([]File, 400)
	for i := range files {
		files[i].Path = filepath.Join(folder, strconv.Itoa(i))
		writeFile(b, files[i].Path, strings.Repeat("a line of output\n", 1000))
	}
	for b.Loop() {
		if _, err := (Files{&Local{}}).ReadTails(b.Context(), files, 8<<10); err != nil {
			b.Fatal(err)
		}
	}
}
