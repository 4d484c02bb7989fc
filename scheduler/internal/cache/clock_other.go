//go:build !linux

package cache

import "golang.org/x/sys/unix"

// uptimeClock runs on while the machine sleeps, on macOS.
const uptimeClock = unix.CLOCK_MONOTONIC
