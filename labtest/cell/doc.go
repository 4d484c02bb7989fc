// Package cell tests hpcq's outlooks against the lab's Grid Engine, which is their judge.
// Its tests build only with the tag lab, and need root. They leave other jobs alone, and take their rules away again.
// After a run that was killed, "rules.sh remove" does that.
package cell
