package slurm

import (
	"strings"
	"testing"
)

func TestFreeTextEndsWhereTheNextAttributeBegins(t *testing.T) {
	for _, want := range [][]string{
		{"JobState=PENDING", "Reason=BadConstraints", "FailedNode=spot-dy-1", "Dependency=(null)"},
		{"JobState=NODE_FAIL", "Reason=NodeDown", "FailedNode=c01", "Dependency=(null)"},
		{"Reason=disk full, Used=99% [root@100]", "InstanceType=large"},
		// A job of srun or salloc has no StdErr.
		{"WorkDir=/data/run Size=2", "CpusPerTres=gres/gpu:4", "MemPerTres=gres/gpu:1024", "TresPerNode=gres/gpu:1"},
		{"WorkDir=/data", "BurstBuffer=capacity=1G", "MailUser=alice"},
		{"Comment=try Rate=3", "MemPerTres=gres/gpu:1024", "TresPerJob=gres/gpu:2"},
		{"Comment=try Rate=3", "Switches=1@00:05:00"},
		{"Comment=rack Row=4", "ReservationName=course"},
	} {
		for _, gap := range []string{" ", "\n   "} {
			var got []string
			for _, field := range splitAttributes(strings.Join(want, gap)) {
				got = append(got, field.Name+"="+field.Value)
			}
			if strings.Join(got, "|") != strings.Join(want, "|") {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}
