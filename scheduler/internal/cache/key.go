package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"regexp"
	"sync"
)

// Key names an entry. No other user, machine or build of hpcq makes the same one.
type Key struct{ digest [sha256.Size]byte }

// NewKey takes everything that the answer depends on.
func NewKey(parts ...string) Key { return Key{}.With(append([]string{writer()}, parts...)...) }

// With is the key of something that depends on more.
func (k Key) With(parts ...string) Key {
	return Key{sha256.Sum256(fmt.Appendf(k.digest[:], "%q", parts))}
}

func (k Key) fileName() string { return hex.EncodeToString(k.digest[:16]) }

func (k Key) claimName() string { return k.fileName() + ".claim" }

// ourFile matches the names of entries, and of their claims and unfinished copies.
var ourFile = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9a-f]{32}(\.claim|\.part\d+)?$`) })

// writer tells this user, machine and build from others. Homes are shared between machines, and any change to a
// parser may change what a listing means.
var writer = sync.OnceValue(func() string {
	machine, _ := os.Hostname()
	return fmt.Sprintf("%d %q %s", os.Geteuid(), machine, build())
})

func build() string {
	// Unlike its path, this is still the running program once another has been installed over it.
	program, err := os.Stat("/proc/self/exe")
	if err != nil {
		path, _ := os.Executable()
		program, err = os.Stat(path)
	}
	if err != nil {
		return fmt.Sprint("unknown ", os.Getpid())
	}
	return fmt.Sprint(program.Size(), program.ModTime().UnixNano(), statOf(program).Ino)
}
