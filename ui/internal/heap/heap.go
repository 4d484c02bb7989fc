// Package heap paces the garbage collector, unless the user has set GOGC. Nearly all that a listing allocates stays,
// so collecting while it is read only takes a core from the scheduler's command.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"time"
)

// Until the first collection, 100 percent stands for a heap of 4 MB.
const (
	atLaunch     = 500
	whileListing = 1900 // room for 100,000 jobs
	usual        = 100
	eagerest     = 6
)

// Once the size of the queue is known, the room until the first collection is no more than that queue needs.
const jobsToAPercent = 50

// From this size on most of the heap is jobs that stay, so the room for garbage stops growing with it.
const bigQueue = 6000

// A change of pace starts a collection, which should not hold up the listing's first frame.
const timeToDraw = 300 * time.Millisecond

var pace = struct {
	sync.Mutex
	isDeferred bool
	percent    int // once it is not
}{percent: usual}

// Defer puts the first collection off, and with it the several that a heap growing from nothing would take.
func Defer() {
	pace.Lock()
	defer pace.Unlock()
	pace.isDeferred = true
	setPercent(atLaunch)
	garbage := new([32]byte) // the first collection frees this
	runtime.AddCleanup(garbage, func(struct{}) { resume() }, struct{}{})
}

// ExpectListing puts it off further, if it is still to come.
func ExpectListing() {
	pace.Lock()
	defer pace.Unlock()
	if pace.isDeferred {
		setPercent(whileListing)
	}
}

// Hold sets the pace for a screen that has so many jobs.
func Hold(jobs int) {
	pace.Lock()
	defer pace.Unlock()
	pace.percent = max(eagerest, usual*bigQueue/max(bigQueue, jobs))
	if pace.isDeferred {
		setPercent(min(whileListing, atLaunch+jobs/jobsToAPercent))
		time.AfterFunc(timeToDraw, resume)
	} else {
		setPercent(pace.percent)
	}
}

func resume() {
	pace.Lock()
	defer pace.Unlock()
	pace.isDeferred = false
	setPercent(pace.percent)
}

func setPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
