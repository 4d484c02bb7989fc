package broken

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/warn"
)

const now model.Time = 100_000

func summaries(faults []model.Fault) string {
	var all []string
	for _, fault := range faults {
		all = append(all, fault.Summary)
	}
	return strings.Join(all, "; ")
}

func TestOnlyAJobThatDoesNotLeaveIsStuck(t *testing.T) {
	lost := warn.Lost{"dead": {}}
	for name, c := range map[string]struct {
		since model.Time
		hosts model.HostList
		want  string
	}{
		"for seconds":            {now - 20, "n1", ""},
		"for seconds, node lost": {now - 20, "dead", ""},
		"for long":               {now - 600, "n1", "1 job of bob stuck completing for 10m, on n1"},
		"for long, one node lost": {
			now - 600, "n1,dead", "1 job of bob stuck completing for 10m, on dead, which is down",
		},
		"since unknown":            {0, "n1", ""},
		"since unknown, node lost": {0, "dead", "1 job of bob stuck completing, on dead, which is down"},
	} {
		leaving := &model.Job{
			User: "bob", State: model.Running, Cause: model.Leaving, LeavingSince: c.since, Hosts: c.hosts,
		}
		running := &model.Job{User: "bob", State: model.Running, Hosts: c.hosts}
		if got := summaries(Completing([]*model.Job{leaving, running}, lost, now)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// history reads "5 bob fails n1, 3 bob completes n2", in the order in which the jobs started.
func history(story string) (ended, queued []*model.Job) {
	started := now
	for line := range strings.SplitSeq(story, ", ") {
		words := strings.Fields(line)
		count, _ := strconv.Atoi(words[0])
		for i := range count {
			started++
			job := &model.Job{
				User: words[1], Name: "run" + strconv.Itoa(i), Hosts: model.HostList(words[3]), Started: started,
				State: model.Failed, Cause: model.BadExit, Why: "exit 1",
			}
			switch words[2] {
			case "completes":
				job.State = model.Completed
			case "overruns":
				job.Cause = model.OutOfTime
			case "runs":
				job.State = model.Running
				job.Elapsed = model.Some(time.Hour)
				queued = append(queued, job)
				continue
			}
			ended = append(ended, job)
		}
	}
	return ended, queued
}

func TestANodeIsBlamedOnlyForWhatGoesWellElsewhere(t *testing.T) {
	nodes := []model.Node{
		{Name: "n1", State: model.NodeIdle}, {Name: "n2", State: model.NodeIdle}, {Name: "n3", State: model.NodeIdle},
		{Name: "out", State: model.NodeDraining},
	}
	for story, want := range map[string]string{
		"5 bob fails n1, 3 bob completes n2":                                        "n1",
		"5 bob fails n1, 3 bob runs n2":                                             "n1",
		"9 bob completes n1, 5 bob fails n1, 3 bob completes n2":                    "n1",
		"3 bob fails n1, 2 eve fails n1, 1 ann completes n2":                        "n1",
		"5 bob fails n1, 6 bob fails n3, 3 bob completes n2":                        "n3 n1",
		"4 bob fails n1, 9 bob completes n2":                                        "",
		"9 bob fails n1, 1 eve completes n1, 9 bob completes n2":                    "",
		"9 bob fails n1, 9 bob fails n2, 9 eve completes n3":                        "",
		"9 bob fails n1, 9 eve completes n2":                                        "",
		"9 bob fails n1, 1 ann fails n1, 9 eve completes n2":                        "",
		"9 bob fails n2, 9 bob completes n2, 9 bob fails n1":                        "",
		"9 bob completes n1, 9 bob fails n1, 9 eve fails n1":                        "",
		"9 bob fails n1, 9 eve fails n1, 9 bob fails n2, 9 eve fails n2":            "",
		"9 bob overruns n1, 9 bob completes n2":                                     "",
		"9 bob fails n[1,3], 9 bob completes n2":                                    "",
		"9 bob fails out, 9 bob completes n2":                                       "",
		"9 bob completes n2, 5 bob fails n1, 5 bob fails n3, 5 bob fails elsewhere": "",
	} {
		ended, queued := history(story)
		var blamed []string
		for _, fault := range FailingNodes(ended, queued, nodes) {
			blamed = append(blamed, fault.Nodes...)
		}
		if got := strings.Join(blamed, " "); got != want {
			t.Errorf("%s: blamed %q, want %q", story, got, want)
		}
	}
}

func TestAVnodeIsBlamedAndNotTheHostOfItsDaemon(t *testing.T) {
	for _, c := range []struct {
		headCPUs    int
		story, want string
	}{
		{0, "5 bob fails n1, 3 bob completes n2", "n1"},
		{8, "5 bob fails n1, 3 bob completes n2", ""}, // the jobs may have had a part of head too
		{8, "5 bob fails socket1, 3 bob completes socket2", ""},
	} {
		nodes := []model.Node{
			{Name: "head", State: model.NodeIdle, CPUs: model.Some(c.headCPUs)},
			{Name: "n1", State: model.NodeIdle}, {Name: "n2", State: model.NodeIdle},
		}
		ended, _ := history(c.story)
		for _, job := range ended {
			job.Hosts, job.Vnodes = "head", job.Hosts
		}
		var blamed []string
		for _, fault := range FailingNodes(ended, nil, nodes) {
			blamed = append(blamed, fault.Nodes...)
		}
		if got := strings.Join(blamed, " "); got != c.want {
			t.Errorf("%v: blamed %q", c, got)
		}
	}
}
