package slurm

import "testing"

func TestTheReasonOfAWaitIsPastOnceTheJobHasRun(t *testing.T) {
	for input, want := range map[string]bool{
		"FAILED|JobArrayTaskLimit|1:0":    true,
		"COMPLETED|Dependency|0:0":        true,
		"TIMEOUT|BeginTime":               true,
		"FAILED|QOSMaxJobsPerUserLimit|2": true,
		"FAILED|NonZeroExitCode|1:0":      false,
		"TIMEOUT|QOSGrpCPUMinutesLimit":   false,
		"CANCELLED|Dependency":            false,
		"PENDING|JobArrayTaskLimit":       false,
	} {
		if got := described(t, input).ReasonIsPast; got != want {
			t.Errorf("%s: got %v", input, got)
		}
	}
}
