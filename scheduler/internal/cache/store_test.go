package cache

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/internal/await"
	"hpcq/internal/grace"
	"hpcq/parse/model"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newStore has all the patience that a busy machine may need.
func newStore(t *testing.T) (store *Store, folder string) {
	folder = filepath.Join(t.TempDir(), "hpcq")
	store = Open(folder)
	store.patience = await.Patience
	return store, folder
}

func put(t *testing.T, store *Store, key Key, began time.Time, value string) {
	t.Helper()
	must(t, Write(t.Context(), store, key, NewHeader(began, time.Second), value))
}

func get(t *testing.T, store *Store, key Key) string {
	value, _, _ := Read[string](t.Context(), store, key)
	return value
}

var someKey = NewKey("some")

func TestAnEntryIsPrivateAndComesBackWithItsAge(t *testing.T) {
	store, folder := newStore(t)
	written := NewHeader(time.Now().Add(-time.Minute), 3*time.Second)
	store.KeepListing(someKey, written, &model.Listing{Jobs: manyJobs(3), Warning: "late"}, nil)
	store.Close()
	out := emptyListing()
	header, found := store.ReadListing(t.Context(), someKey, out)
	isSameHeader := header.ID == written.ID && header.Took == written.Took && time.Since(header.Began) >= time.Minute
	if !found || !isSameHeader || len(out.Jobs) != 3 || out.Warning != "late" {
		t.Errorf("got %+v and %+v", header, out)
	}
	for path, want := range map[string]os.FileMode{folder: 0o700, filepath.Join(folder, someKey.fileName()): 0o600} {
		info, err := os.Stat(path)
		if err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}

func TestAnEntryThatIsCutOrCorruptIsAMiss(t *testing.T) {
	store, folder := newStore(t)
	put(t, store, someKey, time.Now(), "value")
	path := filepath.Join(folder, someKey.fileName())
	whole, err := os.ReadFile(path)
	must(t, err)
	for at := range whole {
		flipped := []byte(string(whole))
		flipped[at] ^= 1
		for _, damaged := range [][]byte{whole[:at], flipped} {
			must(t, os.WriteFile(path, damaged, 0o600))
			if got := get(t, store, someKey); got != "" {
				t.Fatalf("damage at byte %d gave %q", at, got)
			}
		}
	}
}

func TestAnEntryThatIsNotOursAloneIsAMissAndIsReplaced(t *testing.T) {
	aside := func(path string) string {
		must(t, os.Rename(path, path+"-aside"))
		return path + "-aside"
	}
	ways := map[string]func(path string) error{
		"readable by others": func(path string) error { return os.Chmod(path, 0o644) },
		"a link":             func(path string) error { return os.Symlink(aside(path), path) },
		"a pipe":             func(path string) error { aside(path); return syscall.Mkfifo(path, 0o600) },
		"another build's": func(path string) error {
			other := Key{}.With("another build", "some")
			must(t, writeEntry(filepath.Dir(path), other, entry{NewHeader(time.Now(), 0), []byte("\x04\x0c\x00\x01x")}))
			return os.Rename(filepath.Join(filepath.Dir(path), other.fileName()), path)
		},
	}
	if os.Geteuid() == 0 {
		ways["another user's"] = func(path string) error { return os.Chown(path, 12345, -1) }
	}
	for name, spoil := range ways {
		store, folder := newStore(t)
		put(t, store, someKey, time.Now(), "first")
		must(t, spoil(filepath.Join(folder, someKey.fileName())))
		spoilt := get(t, store, someKey)
		put(t, store, someKey, time.Now(), "second")
		if replaced := get(t, store, someKey); spoilt != "" || replaced != "second" {
			t.Errorf("%s: got %q and then %q", name, spoilt, replaced)
		}
	}
}

func TestNothingIsMadeInAnotherUsersHome(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a folder away")
	}
	home := t.TempDir()
	must(t, os.Chown(home, 12345, -1))
	for _, variable := range []string{"HOME", "XDG_RUNTIME_DIR", "XDG_CACHE_HOME"} {
		t.Setenv(variable, home)
	}
	_, err := usualFolder()
	if left, _ := os.ReadDir(home); err == nil || len(left) > 0 {
		t.Errorf("got %v, and left %v", err, left)
	}
}

func TestARuntimeFolderThatHasGoneIsNotMadeAgain(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("XDG_RUNTIME_DIR", filepath.Join(t.TempDir(), "gone"))
	folder, err := usualFolder()
	if err != nil || !strings.HasPrefix(folder, home) {
		t.Errorf("got %q, %v", folder, err)
	}
}

func TestAnOlderAnswerNeverReplacesANewer(t *testing.T) {
	store, _ := newStore(t)
	put(t, store, someKey, time.Now(), "newer")
	put(t, store, someKey, time.Now().Add(-time.Minute), "older")
	if got := get(t, store, someKey); got != "newer" {
		t.Errorf("got %q", got)
	}
}

func TestNoClockMakesAnEntryLookYounger(t *testing.T) {
	const hour = int64(time.Hour)
	written := moment{Wall: 100 * hour, Uptime: 5 * time.Hour, Boot: 1}
	for name, c := range map[string]struct {
		now  moment
		want time.Duration // zero for unknown
	}{
		"both clocks ran":               {moment{102 * hour, 7 * time.Hour, 1}, 2 * time.Hour},
		"set back to the very moment":   {moment{100 * hour, 7 * time.Hour, 1}, 2 * time.Hour},
		"set back further":              {moment{50 * hour, 7 * time.Hour, 1}, 2 * time.Hour},
		"the machine was paused":        {moment{103 * hour, 6 * time.Hour, 1}, 3 * time.Hour},
		"restarted":                     {moment{102 * hour, time.Hour, 2}, 2 * time.Hour},
		"restarted long ago, set back":  {moment{101 * hour, 6 * time.Hour, 2}, 0},
		"restarted unnoticed, set back": {moment{99 * hour, time.Hour, 1}, 0},
	} {
		age, known := written.ageAt(c.now)
		if known != (c.want != 0) || known && age != c.want {
			t.Errorf("%s: got %v, %t", name, age, known)
		}
	}
}

func TestTheFolderIsBounded(t *testing.T) {
	store, folder := newStore(t)
	must(t, prepare(folder))
	plant := func(name string, size int64, age time.Duration) string {
		path := filepath.Join(folder, name)
		must(t, os.WriteFile(path, nil, 0o600))
		must(t, os.Truncate(path, size))
		must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
		return path
	}
	name := func(word string) string { return NewKey(word).fileName() }
	stays := map[string]bool{
		plant("the user's own", 0, 2*maxAge):                     true,
		plant(name("large"), maxSize*2/3, time.Second):           true,
		plant(name("being written")+".part1", 0, 0):              true,
		plant(name("large too"), maxSize*2/3, 2*time.Second):     false,
		plant(name("old"), 0, 2*maxAge):                          false,
		plant(name("killed")+".part2", 0, 2*maxLeftoverAge):      false,
		plant(name("killed")+".claim", 0, 2*maxLeftoverAge):      false,
		plant(name("from a clock that was ahead"), 0, -2*maxAge): false,
	}
	put(t, store, someKey, time.Now(), "value")
	for path, want := range stays {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
	for i := range maxFiles {
		plant(name(fmt.Sprint(i)), 0, time.Hour)
	}
	put(t, store, someKey, time.Now(), "value")
	if left, _ := os.ReadDir(folder); len(left) != maxFiles+1 || get(t, store, someKey) != "value" {
		t.Errorf("%d files are left", len(left))
	}
}

func TestAFullDiskLeavesTheLastEntryAndNoLitter(t *testing.T) {
	store, folder := newStore(t)
	put(t, store, someKey, time.Now(), "small")
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	err := Write(t.Context(), store, someKey, NewHeader(time.Now(), 0), strings.Repeat("x", 2<<20))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if left, _ := os.ReadDir(folder); err == nil || len(left) != 1 || get(t, store, someKey) != "small" {
		t.Errorf("got %v, and left %v", err, left)
	}
}

func TestAHungFolderIsWaitedForOnceAndUsedAgainWhenItAnswers(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "hpcq")
	synctest.Test(t, func(t *testing.T) {
		var visits atomic.Int32
		answers := make(chan struct{})
		store := &Store{patience: grace.Folder, folder: func() (string, error) {
			visits.Add(1)
			<-answers
			return folder, prepare(folder)
		}}
		start := time.Now()
		for range 100 {
			_, found := store.Header(t.Context(), someKey)
			claim, granted := store.Claim(t.Context(), someKey)
			if found || !granted {
				t.Fatalf("found %t, granted %t", found, granted)
			}
			store.KeepListing(someKey, NewHeader(time.Now(), 0), emptyListing(), claim)
		}
		store.Close()
		if time.Since(start) > grace.Folder || visits.Load() != 1 {
			t.Errorf("waited %v, and left %d goroutines hanging", time.Since(start), visits.Load())
		}
		close(answers)
		synctest.Wait()
		put(t, store, someKey, time.Now(), "value")
	})
}

func TestOneOfManyIsGrantedAClaimUntilItIsReleased(t *testing.T) {
	store, _ := newStore(t)
	claims := make(chan *Claim, 8)
	var all sync.WaitGroup
	for range cap(claims) {
		all.Go(func() {
			if claim, granted := store.Claim(t.Context(), someKey); granted {
				claims <- claim
			}
		})
	}
	all.Wait()
	if len(claims) != 1 {
		t.Fatalf("%d were granted it", len(claims))
	}
	store.KeepListing(someKey, NewHeader(time.Now(), 0), emptyListing(), <-claims)
	store.Close()
	next, granted := store.Claim(t.Context(), someKey)
	defer next.Release()
	if !granted {
		t.Error("it was not released")
	}
}

func TestAStoppedHolderLosesItsClaimAndCannotReleaseTheNext(t *testing.T) {
	store, _ := newStore(t)
	stopped, _ := store.Claim(t.Context(), someKey)
	stopped.stop()
	var next *Claim
	await.Until(t, "the claim lapses", func() (granted bool) {
		next, granted = store.Claim(t.Context(), someKey)
		return granted
	})
	defer next.Release()
	stopped.Release()
	if _, granted := store.Claim(t.Context(), someKey); granted {
		t.Error("the next holder's claim was released")
	}
}
