package cache

import (
	"sync"
	"time"
)

// OpenSimulated is for a test on the clock of testing/synctest, which must run beside no other, and be within a day
// of the real clock. Until restore is called, ages go by that clock alone. Visits take turns, since a file that one has
// only just made bears the real time, and another would take it for a leftover.
func OpenSimulated(folder string) (s *Store, restore func()) {
	actual := uptime
	uptime = func() time.Duration { return time.Duration(time.Now().UnixNano()) }
	s = Open(folder)
	s.oneAtATime = &sync.Mutex{}
	return s, func() {
		s.oneAtATime.Lock()
		defer s.oneAtATime.Unlock()
		uptime = actual
	}
}
