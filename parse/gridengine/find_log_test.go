package gridengine_test

import (
	"strings"
	"testing"
	"time"

	"hpcq/parse"
	"hpcq/parse/model"
)

func TestQmastersMessagesTellOnlyOfAJobThatTheyPutInError(t *testing.T) {
	const stamp = "03/02/2026 10:00:00|worker|head|W|"
	failure := func(id, words string) string {
		return stamp + "job " + id + " failed on host n1 general " + words + "\n" +
			stamp + "rescheduling job " + id + "\n"
	}
	const noFolder = "changing into working directory because: 03/02/2026 10:00:00 [1:2]: " +
		"error: can't chdir to /gone: No such file or directory"
	for message, want := range map[string]string{
		failure("7.1", noFolder):                                       "7 errored: can't chdir to /gone",
		failure("7.1", noFolder) + failure("7.2", noFolder):            "7 errored: can't chdir to /gone",
		failure("7.1", "in prolog because: exit_status of prolog = 1"): "",
	} {
		out := &model.Listing{}
		_, err := parse.ReadPicture(strings.NewReader(message), time.UTC, out)
		var jobs []string
		for _, job := range out.Jobs {
			jobs = append(jobs, job.ID+" "+job.State.String()+": "+job.Why)
		}
		if got := strings.Join(jobs, " | "); got != want {
			t.Errorf("%q:\n got %q, %v\nwant %q", message, got, err, want)
		}
	}
}
