package parse

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
)

const (
	squeueHead = "$ squeue\n  JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)\n"
	sacctHead  = "$ sacct -P\nJobID|JobName|User|State|ExitCode\n"
	sinfoHead  = "$ sinfo\nPARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\n"
	geHead     = "$ qstat\njob-ID  prior   name       user         state submit/start at     queue" +
		"                          slots ja-task-ID\n" + "-----------------------------------------------------\n"
	pbsHead = "$ qstat\nJob id            Name             User              Time Use S Queue\n" +
		"----------------  ---------------- ----------------  -------- - -----\n"
)

func squeueRow(id, name, user, state, reason string) string {
	return fmt.Sprintf("%7s     debug %8s %8s %2s       0:00      1 %s\n", id, name, user, state, reason)
}

func scontrolRecord(ids, name, state string) string {
	return "$ scontrol show job\n" + ids + " JobName=" + name + "\n   UserId=erin(1001) GroupId=users(100)\n" +
		"   Priority=5 Nice=0 Account=bio QOS=normal\n   JobState=" + state + " Dependency=(null)\n" +
		"   RunTime=00:00:00 TimeLimit=01:00:00 TimeMin=N/A\n   Partition=debug AllocNode:Sid=login:1\n" +
		"   NumNodes=1 NumCPUs=8 NumTasks=1 CPUs/Task=8\n   TRES=cpu=8,mem=2G,node=1\n   WorkDir=/home/erin\n\n"
}

func geRow(id, state, tasks string) string {
	return fmt.Sprintf("%7s 0.50500 sample     erin         %-5s 03/02/2026 10:00:00 %36s %s\n", id, state, "1", tasks)
}

func geInstance(queue string, used int) string {
	return "$ qstat -f\nqueuename                      qtype resv/used/tot. load_avg arch          states\n" +
		strings.Repeat("-", 81) + fmt.Sprintf("\n%-30s BIP   0/%d/8          0.01     lx-amd64\n", queue+"@n1", used)
}

func pbsRow(id, state string) string {
	return fmt.Sprintf("%-17s STDIN            erin                     0 %s workq\n", id, state)
}

func commentedRecord(id, comment string) string {
	return "$ qstat -f\nJob Id: " + id + "\n    Job_Name = STDIN\n    Job_Owner = erin@portal\n    job_state = Q\n" +
		"    queue = workq\n    Resource_List.ncpus = 4\n    comment = " + comment + "\n    project = p\n\n"
}

func inReply(text string) string { return "> " + strings.ReplaceAll(text, "\n", "\n> ") + "\n" }

func readPicture(t *testing.T, text string) (*Picture, *model.Listing) {
	t.Helper()
	out := &model.Listing{Cluster: "mail"}
	picture, err := ReadPicture(strings.NewReader(text), time.UTC, out)
	if err != nil || out.Unreadable > 0 {
		t.Fatal(err, out.Incomplete())
	}
	return picture, out
}

func TestBlocksMergeByJob(t *testing.T) {
	const chdir = "error reason    1:          03/02/2026 11:19:28 [1002:22648]: error: can't chdir to /x: Denied\n"
	for name, c := range map[string]struct {
		text string
		jobs []string // cluster, id, name and state
		note string
	}{
		"a record fills its row": {
			text: squeueHead + squeueRow("7", "assembly", "erin", "PD", "(Priority)") +
				scontrolRecord("JobId=7", "assembly_long", "PENDING Reason=Priority"),
			jobs: []string{"mail 7 assembly_long pending"},
		},
		"a table without reasons does not undo a hold": {
			text: squeueHead + squeueRow("7", "a", "erin", "PD", "(JobHeldUser)") +
				sacctHead + "7|a|erin|PENDING|0:0\n",
			jobs: []string{"mail 7 a held"},
		},
		"an ending is later than a wait, wherever it stands": {
			text: sacctHead + "7|a|erin|FAILED|1:0\n" + squeueHead + squeueRow("7", "a", "erin", "PD", "(Priority)"),
			jobs: []string{"mail 7 a failed"},
			note: "which seems the later",
		},
		"a reply is later than what it quotes": {
			text: squeueHead + squeueRow("7", "a", "erin", "PD", "(Priority)") + "\nYou wrote:\n" +
				inReply(squeueHead+squeueRow("7", "a", "erin", "PD", "(JobHeldUser)")),
			jobs: []string{"mail 7 a pending"},
			note: "which seems the later",
		},
		"with nothing to tell, the last is taken": {
			text: squeueHead + squeueRow("7", "a", "erin", "PD", "(Priority)") +
				squeueHead + squeueRow("7", "a", "erin", "PD", "(JobHeldUser)"),
			jobs: []string{"mail 7 a held"},
			note: "nothing shows which is the later",
		},
		"a task's own number": {
			text: squeueHead + squeueRow("34", "a", "erin", "PD", "(Priority)") +
				scontrolRecord("JobId=34 ArrayJobId=30 ArrayTaskId=4", "a", "PENDING Reason=Priority"),
			jobs: []string{"mail 30_4 a pending"},
		},
		"a task leaves its range": {
			text: squeueHead + squeueRow("3_[1-4]", "a", "erin", "PD", "(Priority)") +
				sacctHead + "3_1|a|erin|FAILED|1:0\n",
			jobs: []string{"mail 3_[2-4] a pending", "mail 3_1 a failed"},
			note: "job 3_1 is pending",
		},
		"an id that was cut": {
			text: squeueHead + squeueRow("3_971", "a", "erin", "R", "n1") + sacctHead + "3_97+|a|erin|RUNNING|0:0\n",
			jobs: []string{"mail 3_971 a running"},
		},
		"a cut id that may be another task's": {
			text: squeueHead + squeueRow("3_971", "a", "erin", "R", "n1") + sacctHead + "3_97+|a|erin|FAILED|1:0\n",
			jobs: []string{"mail 3_971 a running", "mail 3_97+ a failed"},
		},
		"two jobs of one number": {
			text: squeueHead + squeueRow("7", "a", "omar", "PD", "(Priority)") + sacctHead + "7|b|erin|FAILED|1:0\n",
			jobs: []string{"mail 7 a pending", "mail/2 7 b failed"},
		},
		"a job that was renamed": {
			text: squeueHead + squeueRow("7", "a", "erin", "PD", "(Priority)") + sacctHead + "7|b|erin|PENDING|0:0\n",
			jobs: []string{"mail 7 b pending"},
			note: "takes them for one job",
		},
		"two schedulers": {
			text: squeueHead + squeueRow("7", "sample", "erin", "PD", "(Priority)") + geHead + geRow("7", "qw", ""),
			jobs: []string{"mail 7 sample pending", "mail/gridengine 7 sample pending"},
		},
		"a server that was cut": {
			text: pbsHead + pbsRow("9.head.cluster.e*", "Q") +
				commentedRecord("9.head.cluster.example", "Can Never Run: no"),
			jobs: []string{"mail 9.head.cluster.example STDIN errored"},
		},
		"two servers": {
			text: pbsHead + pbsRow("9.east", "Q") + commentedRecord("9.west", "Can Never Run: no"),
			jobs: []string{"mail 9.east STDIN pending", "mail/2 9.west STDIN errored"},
		},
		"no id, and one job fits": {
			text: geHead + geRow("5", "Eqw", "") + geRow("6", "qw", "") + "$ cat note\n" + chdir,
			jobs: []string{"mail 5 sample errored", "mail 6 sample pending"},
		},
		"no id, and two jobs fit": {
			text: geHead + geRow("5", "Eqw", "") + geRow("6", "Eqw", "") + "$ cat note\n" + chdir,
			jobs: []string{"mail 5 sample errored", "mail 6 sample errored", "mail ?  errored"},
		},
		"an array's record beside its rows": {
			text: geHead + geRow("5", "Eqw", "1") + geRow("5", "qw", "2-9:1") + "$ qstat -j 5\n" + chdir,
			jobs: []string{"mail 5.1 sample errored", "mail 5.2-9:1 sample pending"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			picture, out := readPicture(t, c.text)
			var jobs []string
			for _, job := range out.Jobs {
				jobs = append(jobs, fmt.Sprint(job.Cluster, " ", job.ID, " ", job.Name, " ", job.State))
			}
			if !slices.Equal(jobs, c.jobs) {
				t.Errorf("got %q, want %q", jobs, c.jobs)
			}
			account := strings.Join(picture.Account(), "\n")
			if !strings.Contains(account, c.note) || c.note == "" && len(picture.merged.Differences) > 0 {
				t.Errorf("want %q in the account, which is:\n%s", c.note, account)
			}
		})
	}
}

func TestARequestIsNotCarriedPastAChange(t *testing.T) {
	_, out := readPicture(t, scontrolRecord("JobId=7", "a", "PENDING Reason=PartitionTimeLimit")+
		squeueHead+squeueRow("7", "a", "erin", "R", "n1"))
	if job := out.Jobs[0]; job.State != model.Running || job.Limit.Known() || job.Reason != "" || job.Account != "bio" {
		t.Errorf("got %+v", job)
	}
}

func TestANodeCountsOnce(t *testing.T) {
	_, out := readPicture(t, "$ sinfo\nPARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\n"+
		"debug*       up   infinite      2  drain n[1-2]\nlong         up   infinite      1  drain n1\n"+
		"$ sinfo -R\nREASON               USER      TIMESTAMP           NODELIST\n"+
		"Low RealMemory       slurm     2026-03-02T10:00:00 n1\n")
	var nodes []string
	for _, node := range out.Nodes {
		nodes = append(nodes, fmt.Sprintf("%s %s %s %s", node.Name, node.State, node.Queues, node.Reason))
	}
	if want := []string{"n1 draining [debug long] Low RealMemory", "n2 draining [debug] "}; !slices.Equal(nodes, want) {
		t.Errorf("got %q, want %q", nodes, want)
	}
}

func TestAHostHasEachInstanceAsItWasLastListed(t *testing.T) {
	_, out := readPicture(t, geInstance("b", 1)+geInstance("a", 2)+geInstance("b", 3)+geInstance("c", 4))
	if len(out.Nodes) != 1 {
		t.Fatalf("got %d nodes", len(out.Nodes))
	}
	got := fmt.Sprint(out.Nodes[0].Queues)
	for _, instance := range out.Nodes[0].Instances {
		got += fmt.Sprintf(" %s=%v", instance.Queue, instance.Used)
	}
	if want := "[a b c] c=4 b=3 a=2"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAJobHasEachFieldAsItWasLastGiven(t *testing.T) {
	with := func(resource string) string { return commentedRecord("7.srv", "x\n    Resource_List."+resource) }
	_, out := readPicture(t, with("a = 1")+with("b = 2")+with("a = 3")+with("c = 4"))
	var got []string
	for _, field := range out.Details[0].Fields {
		if name := strings.TrimPrefix(field.Name, "Resource_List."); len(name) == 1 {
			got = append(got, name+"="+field.Value)
		}
	}
	if want := []string{"c=4", "a=3", "b=2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheAccountOfAMessage(t *testing.T) {
	table := squeueHead + squeueRow("7", "a", "erin", "PD", "(Priority)")
	clean, _ := readPicture(t, table)
	if account := clean.Account(); account != nil || clean.IsMessage() {
		t.Errorf("clean output has the account %q", account)
	}
	posted, _ := readPicture(t, "Hello,\n\n"+table+"\nThanks for any help,\nErin\n")
	want := []string{"read squeue (lines 4-5)", "not read: lines 1, 7-8"}
	if got := posted.Account(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	want = []string{"read squeue (lines 4-5), a log (line 7)", "not read: lines 1, 8"}
	if got := posted.Account(Reading{"a log", 7, 7}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
