package parse

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// firstRecord is that of a recording, with its rule.
func firstRecord(t *testing.T, name string) string {
	t.Helper()
	first, _, _ := strings.Cut(recording(t, "gridengine/"+name+".txt"), "\n====")
	return strings.TrimRight(first, "\n") + "\n"
}

func TestAValueOfGridEngineThatIsCutIsNotRead(t *testing.T) {
	const accounted = "qname        all.q\njobnumber    4711\nfailed       0\nexit_status  137\nmaxvmem      1.5G"
	described := strings.Repeat("=", 62) + "\njob_number:   4711\nowner:        erin"
	for whole, tails := range map[string][]string{accounted: {"47", "13", "1.5"}, described: {"47", " er"}} {
		for _, tail := range tails {
			got, _, err := gridEngineMessage(whole[:strings.Index(whole, tail)+len(tail)])
			if err == nil && got.Unreadable == 0 {
				t.Errorf("a cut after %q is not told", tail)
			}
			for _, job := range got.Jobs {
				if job.ID != "4711" || job.ExitCode == model.Some(13) || job.PeakMemory.Known() || job.User != "" {
					t.Errorf("a cut after %q: got %+v", tail, job)
				}
			}
		}
	}
	got, _, err := gridEngineMessage("failed       0\nexit_status  3")
	if err != nil || gridEngineJobs(got) != "? failed exit 3" {
		t.Errorf("fields picked by hand: got %q, %v", gridEngineJobs(got), err)
	}
}

func TestWholeRecordsOfGridEngineAndACutOneAreDamage(t *testing.T) {
	for name, number := range map[string]string{"qacct": "jobnumber    1", "qstat-j": "job_number:                 9"} {
		record := firstRecord(t, name)
		for _, count := range []int{1, 5, 800} {
			var whole strings.Builder
			for i := range count {
				whole.WriteString(strings.Replace(record, number, fmt.Sprint(number, i), 1))
			}
			for _, cut := range []int{100, 131, 300, 333, 500} {
				got, _, err := gridEngineMessage(whole.String() + record[:cut])
				if !errors.Is(err, text.ErrCutOff) || len(got.Jobs) != count {
					t.Errorf("%s, %d records and %d bytes: got %d jobs, %v", name, count, cut, len(got.Jobs), err)
				}
			}
		}
	}
}

func TestAStrayLineDoesNotSplitARecordOfGridEngine(t *testing.T) {
	for _, name := range []string{"qacct", "qstat-j"} {
		record := firstRecord(t, name)
		clean, _, _ := gridEngineMessage(record)
		lines := strings.SplitAfter(record, "\n")
		for at := 2; at < len(lines)-1; at++ {
			for _, stray := range []string{"garbage here\n", "error: commlib error: got select error\n"} {
				got, _, err := gridEngineMessage(strings.Join(lines[:at], "") + stray + strings.Join(lines[at:], ""))
				isInEnvironment := strings.HasPrefix(lines[at-1], "env_list")
				if err != nil || !reflect.DeepEqual(got.Jobs, clean.Jobs) || got.Warning == "" && !isInEnvironment {
					t.Errorf("%s, %q above line %d: got %q, %q, %v",
						name, stray, at, gridEngineJobs(got), got.Warning, err)
				}
			}
		}
	}
}

func TestAnArchivesAtIsReadAsTheSign(t *testing.T) {
	for _, name := range []string{"qstat", "qstat-f", "qstat-g-t", "qstat-f-g-t", "qhost-j", "qstat-j-waiting"} {
		sent := recording(t, "gridengine/"+name+".txt")
		clean, _, _ := gridEngineMessage(sent)
		got, unread, err := gridEngineMessage(strings.ReplaceAll(sent, "@", " at "))
		if err != nil || len(unread) > 0 || gridEngineJobs(got) != gridEngineJobs(clean) {
			t.Errorf("%s: got %q, %v, and left %q", name, gridEngineJobs(got), err, unread)
		}
	}
}

func TestProseWithGridEnginesLabelsIsNoJob(t *testing.T) {
	for _, prose := range []string{
		"scheduling info: we talk on Friday\nerror reason 1: nobody reads the manual\n",
		"usage 2: for teaching\n", "job_state 1: not so good\n",
	} {
		if got, _, err := gridEngineMessage(prose); err == nil {
			t.Errorf("%q was read as %q", prose, gridEngineJobs(got))
		}
	}
}

func TestTwoValuesOfFailedDisagree(t *testing.T) {
	const sent = "I expected\n\nfailed: 37 : qmaster enforced h_rt, h_cpu, or h_vmem limit\n\nbut it has\n\n" +
		"failed: 100 : assumedly after job\nexit_status: 140\n"
	var out model.Listing
	picture, err := ReadPicture(strings.NewReader(sent), time.UTC, &out)
	if err != nil || len(out.Jobs) != 1 || out.Jobs[0].RawState != "failed:100" ||
		len(picture.merged.Differences) != 1 {
		t.Errorf("got %q, %q, %v", gridEngineJobs(&out), picture.merged.Differences, err)
	}
}

func TestTheUsageOfARunningJobIsRead(t *testing.T) {
	got, _, err := gridEngineMessage("usage    1:   cpu=00:02:00, mem=9.5 GB s, vmem=1.000G, maxvmem=2.000G\n")
	if err != nil || len(got.Jobs) != 1 {
		t.Fatalf("got %q, %v", gridEngineJobs(got), err)
	}
	if job := got.Jobs[0]; job.CPUTime.Or(0) != 2*time.Minute || job.PeakMemory.Or(0) != 2<<30 {
		t.Errorf("got %v and %v", job.CPUTime, job.PeakMemory)
	}
}

func TestTheLoadOfGridEnginesHosts(t *testing.T) {
	const header = "queuename qtype resv/used/tot. %s arch states\nall.q@n1 BIP 0/0/4 9.50 lx-amd64 a\n"
	for sent, want := range map[string]string{
		fmt.Sprintf(header, "load_avg"):              "n1 full 950 all.q overloaded",
		fmt.Sprintf(header, "np_load"):               "n1 full all.q overloaded",
		"n1 lx26-amd64 8 2.25 31.3G 1.2G 2.0G 0.0\n": "n1 unknown 225",
	} {
		got, _, err := gridEngineMessage(sent)
		if err != nil || gridEngineJobs(got) != want || got.Nodes[0].Free("").CPUs != 0 {
			t.Errorf("got %q, %v; want %q", gridEngineJobs(got), err, want)
		}
	}
}
