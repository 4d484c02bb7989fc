package cache

import "golang.org/x/sys/unix"

// uptimeClock runs on while the machine sleeps.
const uptimeClock = unix.CLOCK_BOOTTIME
