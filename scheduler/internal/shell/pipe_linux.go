package shell

import (
	"os"

	"golang.org/x/sys/unix"
)

// widen ignores a refusal, which leaves the pipe only slower.
func widen(pipe *os.File) {
	raw, err := pipe.SyscallConn()
	if err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, widePipeSize) })
	}
}
