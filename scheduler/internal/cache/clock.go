package cache

import (
	"hash/crc32"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// moment is a time on two clocks: the wall's, which can be set, and the machine's uptime, which cannot.
type moment struct {
	Wall   int64 // nanoseconds since 1970
	Uptime time.Duration
	Boot   uint32 // tells one start of the machine from another, where the system does
}

var thisBoot = sync.OnceValue(func() uint32 {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return crc32.ChecksumIEEE(id)
})

var uptime = func() time.Duration {
	var up unix.Timespec
	_ = unix.ClockGettime(uptimeClock, &up)
	return time.Duration(up.Nano())
}

func momentOf(t time.Time) moment {
	return moment{Wall: t.UnixNano(), Uptime: uptime() - time.Since(t), Boot: thisBoot()}
}

// ageAt is the greater of the ages that the two clocks give, so that setting one back makes nothing look fresh.
func (m moment) ageAt(now moment) (age time.Duration, known bool) {
	byWall := time.Duration(now.Wall - m.Wall)
	if m.Boot == now.Boot && m.Uptime <= now.Uptime {
		return max(byWall, now.Uptime-m.Uptime), true
	}
	// It is from before the machine started, unless the wall clock is wrong.
	return byWall, byWall >= now.Uptime
}
