package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// The bounds of the cache.
const (
	maxAge       = 24 * time.Hour
	maxFiles     = 128
	maxSize      = 64 << 20
	maxEntrySize = maxSize / 2
	// A claim or an unfinished copy that is this old was left by a process that was killed.
	maxLeftoverAge = time.Minute
)

// usualFolder prefers the runtime folder, which is in memory, so that it neither hangs nor uses up a quota.
func usualFolder() (string, error) {
	// The variable outlives a login in tmux and in jobs, and the folder is not ours to make.
	runtime := os.Getenv("XDG_RUNTIME_DIR")
	if _, err := os.Stat(runtime); err == nil && filepath.IsAbs(runtime) {
		folder := filepath.Join(runtime, "hpcq")
		if prepare(folder) == nil {
			return folder, nil
		}
	}
	caches, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(caches, "hpcq")
	return folder, prepare(folder)
}

// prepare makes the folder if it is missing, and checks that it is the user's alone.
func prepare(folder string) error {
	info, err := os.Lstat(folder)
	if errors.Is(err, fs.ErrNotExist) {
		if err := makeFolder(folder); err != nil {
			return err
		}
		info, err = os.Lstat(folder)
	}
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is a link or a file, where a folder belongs", folder)
	}
	return checkPrivate(folder, info)
}

// makeFolder leaves nothing in another user's folder, as it would under sudo with the caller's HOME.
func makeFolder(folder string) error {
	above := filepath.Dir(folder)
	info, err := os.Stat(above)
	for errors.Is(err, fs.ErrNotExist) && above != filepath.Dir(above) {
		above = filepath.Dir(above)
		info, err = os.Stat(above)
	}
	if err != nil {
		return err
	}
	if !isOurs(info) && statOf(info).Uid != 0 {
		return fmt.Errorf("%s is another user's", above)
	}
	return os.MkdirAll(folder, 0o700)
}

func statOf(info fs.FileInfo) *syscall.Stat_t {
	stat, _ := info.Sys().(*syscall.Stat_t)
	return stat
}

func isOurs(info fs.FileInfo) bool { return int(statOf(info).Uid) == os.Geteuid() }

func checkPrivate(path string, info fs.FileInfo) error {
	switch {
	case !isOurs(info):
		return fmt.Errorf("%s is another user's", path)
	case info.Mode().Perm()&0o077 != 0:
		return fmt.Errorf("%s is open to other users; remove it", path)
	}
	return nil
}

// openPrivate opens a plain file that is the user's alone. It follows no link, and waits for no pipe.
func openPrivate(path string) (file *os.File, size int64, err error) {
	file, err = os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || checkPrivate(path, info) != nil {
		_ = file.Close()
		return nil, 0, errDamaged
	}
	return file, info.Size(), nil
}

// prune keeps the newest files that fit the bounds. It leaves alone whatever hpcq did not name.
func prune(folder string) {
	names, _ := os.ReadDir(folder)
	var files []fs.FileInfo
	for _, name := range names {
		info, err := name.Info()
		if err == nil && ourFile().MatchString(name.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var kept int
	var size int64
	for _, file := range files {
		longest := maxAge
		if filepath.Ext(file.Name()) != "" {
			longest = maxLeftoverAge
		}
		if time.Since(file.ModTime()).Abs() > longest || kept == maxFiles || size+file.Size() > maxSize {
			_ = os.Remove(filepath.Join(folder, file.Name()))
			continue
		}
		kept++
		size += file.Size()
	}
}
