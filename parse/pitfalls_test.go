package parse

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
)

const qstatHeader = "job-ID  prior   name       user         state submit/start at     queue                          slots ja-task-ID\n"

func qacctRecord(date string) string {
	return "qname all.q\nhostname n1\njobnumber 7\nstart_time " + date + "\nfailed 0\nexit_status 0\nmaxvmem 1G\n"
}

func pbsRecord(id, state, more string) string {
	return "Job Id: " + id + "\n    job_state = " + state + "\n    queue = q\n    mtime = 1700000000\n" + more + "\n"
}

// Each case shows some fields of every job that its input holds.
func TestJobPitfalls(t *testing.T) {
	state := func(j *model.Job) string { return j.State.String() }
	whoAndWhere := func(j *model.Job) string { return fmt.Sprint(j.Name, "/", j.User, "/", j.State, "/", j.Hosts) }
	gpus := func(j *model.Job) string { return j.GPUs.String() + j.GPUType }
	limit := func(j *model.Job) string { return fmt.Sprint(j.Limit.Known(), j.Unlimited) }
	started := func(j *model.Job) string { return fmt.Sprint(j.Started) }
	for _, c := range []struct {
		name, input string
		show        func(*model.Job) string
		want        string
	}{
		{"a CLUSTER line", "CLUSTER: east\nJOBID ST\n1 R\n\nCLUSTER: west\nJOBID ST\n1 PD\n", func(j *model.Job) string { return j.Cluster }, "east west"},
		{"no limit and an unknown one", "JOBID ST TIME_LIMIT\n1 R UNLIMITED\n2 PD NOT_SET\n3 R 1-00:00:00\n", limit, "false true false false true false"},
		{"never started, with the partition's limit", "JobID|State|Start|Timelimit\n1|CANCELLED by 5|None|Partition_Limit\n", func(j *model.Job) string { return state(j) + started(j) + limit(j) }, "cancelled0false false"},
		{"a raw limit in minutes", "JobID|State|TimelimitRaw\n1|PENDING|Partition_Limit\n2|PENDING|90\n", func(j *model.Job) string { return j.Limit.Or(0).String() }, "0s 1h30m0s"},
		{"a cut state touching an unknown time", "JOBID     STATE    TIME_LEFT \n1         COMPLETININVALID   \n", state, "running"},
		{"memory per CPU and per node", "JobID|State|ReqMem|NCPUS|NNodes\n1|RUNNING|500Mc|4|1\n2|RUNNING|2Gn|6|3\n", func(j *model.Job) string { return fmt.Sprint(int(j.Memory.Or(0) / model.MiB)) }, "2000 6144"},
		{"GPUs in every spelling", "JOBID|NODES|TRES_PER_NODE\n1|1|gpu:2\n2|1|gres:gpu:2\n3|3|gres/gpu:2\n4|1|gres/gpu:a100:1\n", gpus, "2 2 6 1a100"},
		{"typed and untyped GPUs", "JOBID|TRES_PER_NODE|TRES_ALLOC\n1|N/A|cpu=8,gres/gpu=2,gres/gpu:l40=2\n", gpus, "2l40"},
		{"a throttled range", "JOBID ST NODELIST(REASON)\n88_[5-20%4] PD (JobArrayTaskLimit)\n", func(j *model.Job) string { return j.Base + " " + j.Tasks.String() + " " + j.Why }, "88 16 runs 4 at a time"},
		{"a range that was cut", "JOBID ST\n88_[5-20,3 PD\n", func(j *model.Job) string { return fmt.Sprint(j.Tasks.Known()) }, "false"},
		{"a pipe in a name and in a folder", "JobID|JobName|State|WorkDir\n1|a|b|FAILED|/w\n2|c|FAILED|/a|b\n", func(j *model.Job) string { return j.Name + j.WorkDir }, "a|b/w c/a|b"},
		{"a newline in a submit line", "JobID|SubmitLine|State\n1|sbatch --wrap a\nb|FAILED\n2|x|COMPLETED\n", state, "failed completed"},
		{"a newline in the last column", "JobID|State|SubmitLine\n1|FAILED|sbatch --wrap a\nb\n2|COMPLETED|x\n", state, "failed completed"},
		{"a name with spaces and a blank cell", " JOBID     NAME     USER ST NODELIST\n    12 my job 2      bob PD\n    13        7      bob  R cn1\n", func(j *model.Job) string { return j.Name + "/" + j.User + "/" + string(j.Hosts) }, "my job 2/bob/ 7/bob/cn1"},
		{"reasons that were cut", "JOBID ST REASON\n1 PD DependencyNeverSatis\n2 PD QOSMaxWallDurationPe\n3 PD QOSMaxCpuPerJobLimi\n4 PD QOSMaxCpuPerUserLimi\n", state, "errored errored errored pending"},
		{"blank cells where no column has a width", "JOBID NAME USER STATE NODELIST REASON\n102 x bob PENDING  launch failed requeued held\n103 my job bob RUNNING cn1 None\n", whoAndWhere, "x/bob/errored/ my job/bob/running/cn1"},
		{"a blank cell before two of free text", "JOBID USER STATE NODELIST REASON NAME\n102 bob PENDING  Priority my job\n103 bob PENDING  job requeued in held state z\n", whoAndWhere, "my job/bob/pending/ z/bob/held/"},
		{"a blank cell before a user", "JOBID NODELIST USER NAME STATE\n102  bob my job PENDING\n", whoAndWhere, "my job/bob/pending/"},
		{"the reason in a column of its own", "  JOBID NAME USER  ST NODELIST (REASON) \n      1    a  bob   R cdr123 (None) \n      2    b  bob  PD  (JobHeldUser) \n", whoAndWhere, "a/bob/running/cdr123 b/bob/held/"},
		{"steps whose ids were cut", "JobID           JobName      State\n------------ ---------- ----------\n12345679_12       sweep     FAILED\n12345679_12+      batch     FAILED\n", state, "failed"},
		{"tasks in a column of their own", "JOBID|ARRAY_TASK_ID\n101|1-100\n", func(j *model.Job) string { return j.Tasks.String() }, "100"},
		{"resources that were cut", "JOBID     TRES_ALLOC          \n101       cpu=16,node=1,mem=64\n", func(j *model.Job) string { return fmt.Sprint(j.CPUs, j.Memory.Known(), j.GPUs.Known()) }, "16 false false"},
		{"a state that nobody knows", "JOBID STATE\n1 DREAMING\n", state, "unknown"},
		{"a header in lower case", "jobid st\n1 R\n", state, "running"},

		{"Grid Engine's letters are flags", qstatHeader + "1 0.5 a u hr 03/04/2024 10:15:30 q@n 1\n2 0.5 a u Rr 03/04/2024 10:15:30 q@n 1\n3 0.5 a u Eqw 03/04/2024 10:15:30 1\n", state, "running running errored"},
		{"both kinds of qacct date", qacctRecord("03/04/2024 10:15:30.250") + strings.Replace(qacctRecord("Mon Mar  4 10:15:30 2024"), "number 7", "number 8", 1), started, "1709547330 1709547330"},
		{"totals after the last record", qacctRecord("-/-") + "owner alice\nOWNER     WALLCLOCK         UTIME         STIME\n=====\nalice 44 0.1 0.2\n", func(j *model.Job) string { return j.User }, "alice"},
		{"a deleted job that exited 0", qacctRecord("-/-") + "deleted_by alice@login\n", state, "cancelled"},
		{"details in XML", "<detailed_job_info><djob_info><element><JB_job_number>7</JB_job_number></element></djob_info></detailed_job_info>", func(j *model.Job) string { return j.ID }, "7"},
		{"a job under two queue instances", "queuename qtype resv/used/tot. load_avg arch states\nq@a BP 0/4/8 0.1 lx\n      7 0.5 mpi        u            r     03/04/2024 10:15:30     4\nq@b BP 0/2/8 0.1 lx\n      7 0.5 mpi        u            r     03/04/2024 10:15:30     2\n",
			func(j *model.Job) string { return j.CPUs.String() + " " + string(j.Hosts) }, "6 a,b"},

		{"invalid JSON from one environment", "{\n\"Jobs\":{\n\"1.a\":{\n\"Variable_List\":{\n\"RUN\":007,\n\"X\":.5,\n\"Q\":\"it\\'s\",\n\"B\":\"c:\\\"\n},\n\"job_state\":\"R\"\n},\n\"2.a\":{\n\"job_state\":\"Q\"\n}\n}\n}\n", state, "running pending"},
		{"spaces at the ends of lines", "Job Id: 1.a  \n    job_state = R  \n    queue = q  \n  \n", state, "running"},
		{"a function in the environment", "Job Id: 1.a\n    Variable_List = F=() {  ls;\n echo hi\n}\n    job_state = R\n    queue = q\n\n", state, "running"},
		{"an id that was cut", "Job id  Name User Time Use S Queue\n------- ---- ---- -------- - -----\n412.head.clus* a u 0 Q q\n", func(j *model.Job) string { return fmt.Sprint(j.ID, j.Key()) }, "412{ 412 }"},
		{"the states of PBS and Torque", pbsRecord("1.a", "F", "    Exit_status = 0\n") + pbsRecord("2[1].a", "X", "    array_index = 1\n    Exit_status = 2\n") + pbsRecord("3.a", "U", "") + pbsRecord("4[].a", "B", "") + pbsRecord("5.a", "C", "    exit_status = 0\n"),
			state, "completed failed suspended running completed"},
		{"finished, with no word of how", "Job id Name User Time Use S Queue\n------ ---- ---- -------- - -----\n1.a    a    u    00:00:01 F q\n", state, "unknown"},
		{"chunks", pbsRecord("1.a", "Q", "    Resource_List.select = 2:ncpus=4:ngpus=1:mem=2gb+1:ncpus=2\n") + pbsRecord("2.a", "Q", "    Resource_List.nodes = 2:ppn=8:gpus=2\n"),
			func(j *model.Job) string { return fmt.Sprint(j.CPUs, "/", j.GPUs, "/", j.Memory.Or(0)) }, "10/2/4G 16/4/0B"},
	} {
		out, err := read(c.input)
		var shown []string
		for _, job := range out.Jobs {
			shown = append(shown, c.show(job))
		}
		if got := strings.Join(shown, " "); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestNodePitfalls(t *testing.T) {
	nodes := mustRead(t, "PARTITION STATE NODELIST\ncpu idle* a\ncpu mixed- b\ngpu mixed- b\n").Nodes
	if len(nodes) != 2 || nodes[0].State != model.NodeDown || nodes[1].State != model.NodeMixed || len(nodes[1].Queues) != 2 {
		t.Errorf("got %+v", nodes)
	}
	drained := mustRead(t, "NodeName=a Arch=x\n   State=IDLE+DRAIN\n   BootTime=None\n   Reason=check failed State=bad [root@2024-03-04T10:15:30]\n").Nodes[0]
	if drained.Reason != "check failed State=bad" || !drained.Since.Known() {
		t.Errorf("got %+v", drained)
	}
	host := mustRead(t, "HOSTNAME ARCH NCPU LOAD MEMTOT MEMUSE\nglobal - - - - -\nbig lx 8 0.1 2.5T 1G\n").Nodes
	if len(host) != 1 || host[0].Memory.Or(0) != 2560*model.GiB {
		t.Errorf("got %+v", host)
	}
}

func TestATimeWithoutAZoneIsInTheGivenOne(t *testing.T) {
	var out model.Listing
	err := Read(strings.NewReader("JOBID ST START_TIME\n1 R 2025-03-10T09:00:00\n2 R 1741564800\n"), time.FixedZone("", 9*3600), &out)
	if err != nil || out.Jobs[0].Started != 1741564800 || out.Jobs[1].Started != 1741564800 {
		t.Errorf("got %v, %v", out.Jobs, err)
	}
}

func TestTheLastLinesOfQstatJ(t *testing.T) {
	detail := mustRead(t, sample(t, "cases/qstat-j-chdir.txt")).Details[0]
	if !strings.HasPrefix(detail.Job.Why, "can't chdir to /datos/") || detail.Job.Depends != "afterany:4007" || detail.Notes[0] != "6 queue instances are disabled" {
		t.Errorf("got %q, %q, %q", detail.Job.Why, detail.Job.Depends, detail.Notes)
	}
}
