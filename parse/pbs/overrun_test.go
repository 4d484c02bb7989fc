package pbs

import (
	"testing"

	"hpcq/parse/model"
)

func TestVirtualMemoryIsALimitOfItsOwn(t *testing.T) {
	const (
		both        = "|Resource_List.mem = 4gb|Resource_List.vmem = 8gb"
		overVirtual = "|resources_used.mem = 1gb|resources_used.vmem = 9gb"
		overBoth    = "|resources_used.mem = 5gb|resources_used.vmem = 9gb"
	)
	for input, want := range map[string]string{
		"1 C|exit_status = -10" + both + overVirtual:                  "vmem",
		"1 C|exit_status = -10|Resource_List.vmem = 8gb":              "vmem",
		"1 C|exit_status = -10" + both + overBoth:                     "",
		"1 C|exit_status = -10|Resource_List.mem = 4gb" + overVirtual: "",
		"1 F|Exit_status = -26" + both:                                "vmem",
		"1 F|Exit_status = -27" + both + overBoth:                     "",
	} {
		if job := fromPBS(t, input); job.Cause != model.OutOfMemory || job.Overrun.Resource != want {
			t.Errorf("%s: got %s, %+v; want %q", input, job.Why, job.Overrun, want)
		}
	}
}
