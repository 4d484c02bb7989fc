// Package grace has the short waits after which hpcq goes on without something. Only a test changes them, before
// anything runs: a starved machine overruns them with nothing wrong.
package grace

import "time"

var (
	// Folder is how long a visit to the cache's folder is waited for.
	Folder = 300 * time.Millisecond
	// Claim is how long a claim in the cache outlasts a holder that has died or been stopped.
	Claim = time.Second
	// Prompt is how long a command with --max-age waits for the scheduler. A busy one takes several seconds.
	Prompt = 10 * time.Second
)
