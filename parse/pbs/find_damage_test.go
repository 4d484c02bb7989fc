package pbs_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"hpcq/parse/model"
)

func TestAHostWhoseVnodesDifferIsNotIdle(t *testing.T) {
	const host = "n1\n     Mom = n1\n     state = <various>\n     resources_available.ncpus = 5\n" +
		"     resources_assigned.ncpus = 0\n"
	checkTold(t, [][2]string{
		{host, "n1 unknown 0/5"},
		{host + "     comment = node down: communication closed\n", "n1 down 0/5 node down: communication closed"},
		{
			"$ pbsnodes -a\n" + host + "\nn2\n     Mom = n2\n     state = initializing\n",
			"n1 unknown 0/5 | n2 unknown /",
		},
	})
}

func TestRowsAsAForumShowsThem(t *testing.T) {
	clean := recording(t, "qstat-s.txt")
	posted := strings.NewReplacer(" -- ", " – ", "'", "’").Replace(clean)
	for _, message := range []string{posted, damages["collapsed spaces"](posted)} {
		checkTold(t, [][2]string{{message, told(clean)}})
	}
	checkTold(t, [][2]string{
		{"77.head was my job 0 Q today\n", ""},
		{"77.head fit dana 0 Q workq\n", "77.head pending: waits to be scheduled"},
	})
}

func TestTheHostsUnderARowAreItsOwn(t *testing.T) {
	const rows = "8.head          carol    workq    fit           812   3   6    --  08:00 R 00:02\n" +
		"   n1/0*2+n2/0*2\n   +n3/0-1\n" +
		"9.head          carol    workq    fit           813   1   1    --  08:00 R 00:02\n" +
		"   n4/1\n" + longRow + "    -- \n"
	for _, message := range []string{longHead + rows, rows, damages["lost indents"](longHead + rows)} {
		out, _, err := readMessage(message)
		var hosts []string
		for _, job := range out.Jobs {
			hosts = append(hosts, strings.Join(job.Hosts.Names(), ","))
		}
		if err != nil || !slices.Equal(hosts, []string{"n1,n2,n3", "n4", ""}) {
			t.Errorf("%q: got %q, %v", message, hosts, err)
		}
	}
}

func TestAnArchivesOwnerIsAUser(t *testing.T) {
	out, _, err := readMessage("Job Id: 4.a\n    Job_Owner = dana at login1\n    job_state = R\n")
	if err != nil || out.Jobs[0].User != "dana" {
		t.Errorf("got %+v, %v", out.Jobs, err)
	}
}

func TestAMailShowsThatItIsTorques(t *testing.T) {
	out, _, err := readMessage("PBS Job Id: 5[2].a\nExec host:  n1/0\nJob cannot be executed\n")
	if err != nil || out.Jobs[0].Scheduler != model.Torque {
		t.Errorf("got %+v, %v", out.Jobs, err)
	}
}

func TestOtherProgramsLines(t *testing.T) {
	const logged = "03/02/2026 10:00:00;0008;PBS_Server.41;Job;5.a;"
	checkTold(t, [][2]string{
		{logged + "Job deleted at request of root@a\n", "5.a cancelled: deleted by root@a"},
		{logged + "Job Queued at request of dana@a\n", ""},
	})
	_, _, err := readMessage("checking job 55\n\nState: Idle\n")
	if err == nil || !strings.Contains(err.Error(), "checkjob") || !strings.Contains(err.Error(), "qstat -f 55") {
		t.Errorf("got %v", err)
	}
}

func TestAForeignLineSplitsNoRecord(t *testing.T) {
	for _, name := range []string{"qstat-f.txt", "pbsnodes-av.txt"} {
		lines := strings.SplitAfter(recording(t, name), "\n")
		want, _, _ := readMessage(strings.Join(lines, ""))
		for at := 2; at < 15; at++ {
			message := strings.Join(slices.Insert(slices.Clone(lines), at, "Connection to head was lost.\n"), "")
			got, picture, err := readMessage(message)
			if err != nil || !reflect.DeepEqual(got.Jobs, want.Jobs) || !reflect.DeepEqual(got.Nodes, want.Nodes) {
				t.Fatalf("%s, line %d: %v\n%s", name, at+1, err, told(message))
			}
			if unread := picture.Message.Unread; len(unread) != 1 || unread[0].First != at+1 {
				t.Errorf("%s, line %d: told %v as not read", name, at+1, unread)
			}
		}
	}
	checkTold(t, [][2]string{{
		"Job Id: 4.a\n    job_state = R\nand of another one\n    job_state = H\n    Hold_Types = u\n",
		"4.a running: | ? held: held by its owner or an admin",
	}})
}

func TestOutputThatIsCutOffIsRefused(t *testing.T) {
	job, _, _ := strings.Cut(recording(t, "qstat-f.txt"), "\n\n")
	_, attributes, _ := strings.Cut(job, "\n")
	const node = "     Mom = n\n     state = free\n     resources_available.arch = linux\n" +
		"     resources_available.ncpus = 16\n     resources_assigned.ncpus = 12\n     sharing = default_shared"
	for _, c := range []struct{ heading, body, closing string }{
		{"Job Id: %d.head\n", attributes, "Submit_arguments = "}, {"n%d\n", node, "sharing = "},
	} {
		for _, count := range []int{1, 3} {
			var whole string
			for id := range count {
				whole += fmt.Sprintf(c.heading, id) + c.body + "\n\n"
			}
			last := fmt.Sprintf(c.heading, count) + c.body
			closed := strings.Index(last, c.closing) + len(c.closing)
			for end := closed; end >= len(c.heading)-2; end -= 1 + closed/100 {
				if _, _, err := readMessage(whole + last[:end]); err == nil {
					t.Errorf("%d records and %q passed for whole", count, last[max(0, end-30):end])
				}
			}
		}
	}
}

func TestALongOutputThatIsCutOffIsRefused(t *testing.T) {
	job, _, _ := strings.Cut(recording(t, "qstat-f.txt"), "\n\n")
	_, attributes, _ := strings.Cut(job, "\n")
	var whole strings.Builder
	for id := range 2000 {
		fmt.Fprintf(&whole, "Job Id: %d.head\n%s\n\n", id, attributes)
	}
	for _, length := range []int{0, 18, 400} {
		if _, _, err := readMessage(whole.String() + "Job Id: 2000.head\n" + attributes[:length]); err == nil {
			t.Errorf("a last record of %q passed for whole", attributes[:length])
		}
	}
}
