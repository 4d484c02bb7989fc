// Package await waits for a condition, for tests that drive other processes.
package await

import (
	"testing"
	"time"
)

// Patience is how long a condition may take. It is long, since only a failing test uses it up.
var Patience = time.Minute

// Within reports whether the condition came to hold in that time.
func Within(limit time.Duration, holds func() bool) bool {
	deadline := time.Now().Add(limit)
	for !holds() {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(20 * time.Millisecond)
	}
	return true
}

// Until ends the test if the condition never holds.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	if !Within(Patience, holds) {
		t.Fatal("gave up waiting until " + what)
	}
}
