package parse

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
)

const qstatHeader = "job-ID  prior   name       user         state submit/start at     " +
	"queue                          slots ja-task-ID\n"

func qacctRecord(date string) string {
	return "qname all.q\nhostname n1\njobnumber 7\nstart_time " + date + "\nfailed 0\nexit_status 0\nmaxvmem 1G\n"
}

func pbsRecord(id, state, more string) string {
	return "Job Id: " + id + "\n    job_state = " + state + "\n    queue = q\n    mtime = 1700000000\n" + more + "\n"
}

// pitfall shows some fields of every job that its input holds.
type pitfall struct {
	name, input string
	show        func(*model.Job) string
	want        string
}

func state(j *model.Job) string { return j.State.String() }
func whoAndWhere(j *model.Job) string {
	return fmt.Sprint(j.Name, "/", j.User, "/", j.State, "/", j.Hosts)
}
func gpus(j *model.Job) string    { return j.GPUs.String() + j.GPUType }
func limit(j *model.Job) string   { return fmt.Sprint(j.Limit.Known(), j.Unlimited) }
func started(j *model.Job) string { return fmt.Sprint(j.Started) }

func checkPitfalls(t *testing.T, pitfalls []pitfall) {
	t.Helper()
	for _, c := range pitfalls {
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

func TestSlurmPitfalls(t *testing.T) {
	checkPitfalls(t, []pitfall{
		{
			name:  "a CLUSTER line",
			input: "CLUSTER: east\nJOBID ST\n1 R\n\nCLUSTER: west\nJOBID ST\n1 PD\n",
			show:  func(j *model.Job) string { return j.Cluster },
			want:  "east west",
		},
		{
			name:  "no limit and an unknown one",
			input: "JOBID ST TIME_LIMIT\n1 R UNLIMITED\n2 PD NOT_SET\n3 R 1-00:00:00\n",
			show:  limit,
			want:  "false true false false true false",
		},
		{
			name:  "never started, with the partition's limit",
			input: "JobID|State|Start|Timelimit\n1|CANCELLED by 5|None|Partition_Limit\n",
			show:  func(j *model.Job) string { return state(j) + started(j) + limit(j) },
			want:  "cancelled0false false",
		},
		{
			name:  "a raw limit in minutes",
			input: "JobID|State|TimelimitRaw\n1|PENDING|Partition_Limit\n2|PENDING|90\n",
			show:  func(j *model.Job) string { return j.Limit.Or(0).String() },
			want:  "0s 1h30m0s",
		},
		{
			name:  "a cut state touching an unknown time",
			input: "JOBID     STATE    TIME_LEFT \n1         COMPLETININVALID   \n",
			show:  state,
			want:  "running",
		},
		{
			name:  "memory per CPU and per node",
			input: "JobID|State|ReqMem|NCPUS|NNodes\n1|RUNNING|500Mc|4|1\n2|RUNNING|2Gn|6|3\n",
			show:  func(j *model.Job) string { return fmt.Sprint(int(j.Memory.Or(0) / model.MiB)) },
			want:  "2000 6144",
		},
		{
			name:  "GPUs in every spelling",
			input: "JOBID|NODES|TRES_PER_NODE\n1|1|gpu:2\n2|1|gres:gpu:2\n3|3|gres/gpu:2\n4|1|gres/gpu:a100:1\n",
			show:  gpus,
			want:  "2 2 6 1a100",
		},
		{
			name:  "typed and untyped GPUs",
			input: "JOBID|TRES_PER_NODE|TRES_ALLOC\n1|N/A|cpu=8,gres/gpu=2,gres/gpu:l40=2\n",
			show:  gpus,
			want:  "2l40",
		},
		{
			name:  "a throttled range",
			input: "JOBID ST NODELIST(REASON)\n88_[5-20%4] PD (JobArrayTaskLimit)\n",
			show:  func(j *model.Job) string { return j.Base + " " + j.Tasks.String() + " " + j.Why },
			want:  "88 16 runs 4 at a time",
		},
		{
			name:  "a range that was cut",
			input: "JOBID ST\n88_[5-20,3 PD\n",
			show:  func(j *model.Job) string { return fmt.Sprint(j.Tasks.Known()) },
			want:  "false",
		},
		{
			name:  "a pipe in a name and in a folder",
			input: "JobID|JobName|State|WorkDir\n1|a|b|FAILED|/w\n2|c|FAILED|/a|b\n",
			show:  func(j *model.Job) string { return j.Name + j.WorkDir },
			want:  "a|b/w c/a|b",
		},
		{
			name:  "a newline in a submit line",
			input: "JobID|SubmitLine|State\n1|sbatch --wrap a\nb|FAILED\n2|x|COMPLETED\n",
			show:  state,
			want:  "failed completed",
		},
		{
			name:  "a newline in the last column",
			input: "JobID|State|SubmitLine\n1|FAILED|sbatch --wrap a\nb\n2|COMPLETED|x\n",
			show:  state,
			want:  "failed completed",
		},
		{
			name: "a name with spaces and a blank cell",
			input: " JOBID     NAME     USER ST NODELIST\n" +
				"    12 my job 2      bob PD\n" +
				"    13        7      bob  R cn1\n",
			show: func(j *model.Job) string { return j.Name + "/" + j.User + "/" + string(j.Hosts) },
			want: "my job 2/bob/ 7/bob/cn1",
		},
		{
			name: "reasons that were cut",
			input: "JOBID ST REASON\n" +
				"1 PD DependencyNeverSatis\n" +
				"2 PD QOSMaxWallDurationPe\n" +
				"3 PD QOSMaxCpuPerJobLimi\n" +
				"4 PD QOSMaxCpuPerUserLimi\n",
			show: state,
			want: "errored errored errored pending",
		},
		{
			name: "blank cells where no column has a width",
			input: "JOBID NAME USER STATE NODELIST REASON\n" +
				"102 x bob PENDING  launch failed requeued held\n" +
				"103 my job bob RUNNING cn1 None\n",
			show: whoAndWhere,
			want: "x/bob/errored/ my job/bob/running/cn1",
		},
		{
			name: "a blank cell before two of free text",
			input: "JOBID USER STATE NODELIST REASON NAME\n" +
				"102 bob PENDING  Priority my job\n" +
				"103 bob PENDING  job requeued in held state z\n",
			show: whoAndWhere,
			want: "my job/bob/pending/ z/bob/held/",
		},
		{
			name:  "a blank cell before a user",
			input: "JOBID NODELIST USER NAME STATE\n102  bob my job PENDING\n",
			show:  whoAndWhere,
			want:  "my job/bob/pending/",
		},
		{
			name: "the reason in a column of its own",
			input: "  JOBID NAME USER  ST NODELIST (REASON) \n" +
				"      1    a  bob   R cdr123 (None) \n" +
				"      2    b  bob  PD  (JobHeldUser) \n",
			show: whoAndWhere,
			want: "a/bob/running/cdr123 b/bob/held/",
		},
		{
			name: "steps whose ids were cut",
			input: "JobID           JobName      State\n" +
				"------------ ---------- ----------\n" +
				"12345679_12       sweep     FAILED\n" +
				"12345679_12+      batch     FAILED\n",
			show: state,
			want: "failed",
		},
		{
			name:  "tasks in a column of their own",
			input: "JOBID|ARRAY_TASK_ID\n101|1-100\n",
			show:  func(j *model.Job) string { return j.Tasks.String() },
			want:  "100",
		},
		{
			name:  "resources that were cut",
			input: "JOBID     TRES_ALLOC          \n101       cpu=16,node=1,mem=64\n",
			show:  func(j *model.Job) string { return fmt.Sprint(j.CPUs, j.Memory.Known(), j.GPUs.Known()) },
			want:  "16 false false",
		},
		{
			name:  "a state that nobody knows",
			input: "JOBID STATE\n1 DREAMING\n",
			show:  state,
			want:  "unknown",
		},
		{
			name:  "a header in lower case",
			input: "jobid st\n1 R\n",
			show:  state,
			want:  "running",
		},
	})
}

func TestGridEnginePitfalls(t *testing.T) {
	checkPitfalls(t, []pitfall{
		{
			name: "Grid Engine's letters are flags",
			input: qstatHeader +
				"1 0.5 a u hr 03/04/2024 10:15:30 q@n 1\n" +
				"2 0.5 a u Rr 03/04/2024 10:15:30 q@n 1\n" +
				"3 0.5 a u Eqw 03/04/2024 10:15:30 1\n",
			show: state,
			want: "running running errored",
		},
		{
			name: "both kinds of qacct date",
			input: qacctRecord("03/04/2024 10:15:30.250") +
				strings.Replace(qacctRecord("Mon Mar  4 10:15:30 2024"), "number 7", "number 8", 1),
			show: started,
			want: "1709547330 1709547330",
		},
		{
			name: "totals after the last record",
			input: qacctRecord("-/-") +
				"owner alice\n" +
				"OWNER     WALLCLOCK         UTIME         STIME\n" +
				"=====\n" +
				"alice 44 0.1 0.2\n",
			show: func(j *model.Job) string { return j.User },
			want: "alice",
		},
		{
			name:  "a deleted job that exited 0",
			input: qacctRecord("-/-") + "deleted_by alice@login\n",
			show:  state,
			want:  "cancelled",
		},
		{
			name: "details in XML",
			input: "<detailed_job_info><djob_info>" +
				"<element><JB_job_number>7</JB_job_number></element>" +
				"</djob_info></detailed_job_info>",
			show: func(j *model.Job) string { return j.ID },
			want: "7",
		},
		{
			name: "a job under two queue instances",
			input: "queuename qtype resv/used/tot. load_avg arch states\n" +
				"q@a BP 0/4/8 0.1 lx\n" +
				"      7 0.5 mpi        u            r     03/04/2024 10:15:30     4\n" +
				"q@b BP 0/2/8 0.1 lx\n" +
				"      7 0.5 mpi        u            r     03/04/2024 10:15:30     2\n",
			show: func(j *model.Job) string { return j.CPUs.String() + " " + string(j.Hosts) },
			want: "6 a,b",
		},
	})
}

func TestPBSPitfalls(t *testing.T) {
	checkPitfalls(t, []pitfall{
		{
			name: "invalid JSON from one environment",
			input: `{
"Jobs":{
"1.a":{
"Variable_List":{
"RUN":007,
"X":.5,
"Q":"it\'s",
"B":"c:\"
},
"job_state":"R"
},
"2.a":{
"job_state":"Q"
}
}
}
`,
			show: state,
			want: "running pending",
		},
		{
			name:  "spaces at the ends of lines",
			input: "Job Id: 1.a  \n    job_state = R  \n    queue = q  \n  \n",
			show:  state,
			want:  "running",
		},
		{
			name:  "a function in the environment",
			input: "Job Id: 1.a\n    Variable_List = F=() {  ls;\n echo hi\n}\n    job_state = R\n    queue = q\n\n",
			show:  state,
			want:  "running",
		},
		{
			name:  "an id that was cut",
			input: "Job id  Name User Time Use S Queue\n------- ---- ---- -------- - -----\n412.head.clus* a u 0 Q q\n",
			show:  func(j *model.Job) string { return fmt.Sprint(j.ID, j.Key()) },
			want:  "412{ 412 }",
		},
		{
			name: "the states of PBS and Torque",
			input: pbsRecord("1.a", "F", "    Exit_status = 0\n") +
				pbsRecord("2[1].a", "X", "    array_index = 1\n    Exit_status = 2\n") +
				pbsRecord("3.a", "U", "") +
				pbsRecord("4[].a", "B", "") +
				pbsRecord("5.a", "C", "    exit_status = 0\n"),
			show: state,
			want: "completed failed suspended running completed",
		},
		{
			name: "finished, with no word of how",
			input: "Job id Name User Time Use S Queue\n" +
				"------ ---- ---- -------- - -----\n" +
				"1.a    a    u    00:00:01 F q\n",
			show: state,
			want: "unknown",
		},
		{
			name: "chunks",
			input: pbsRecord("1.a", "Q", "    Resource_List.select = 2:ncpus=4:ngpus=1:mem=2gb+1:ncpus=2\n") +
				pbsRecord("2.a", "Q", "    Resource_List.nodes = 2:ppn=8:gpus=2\n"),
			show: func(j *model.Job) string { return fmt.Sprint(j.CPUs, "/", j.GPUs, "/", j.Memory.Or(0)) },
			want: "10/2/4G 16/4/0B",
		},
	})
}

func TestNodePitfalls(t *testing.T) {
	nodes := mustRead(t, "PARTITION STATE NODELIST\ncpu idle* a\ncpu mixed- b\ngpu mixed- b\n").Nodes
	if len(nodes) != 2 {
		t.Fatalf("got %+v", nodes)
	}
	if nodes[0].State != model.NodeDown || nodes[1].State != model.NodeMixed || len(nodes[1].Queues) != 2 {
		t.Errorf("got %+v", nodes)
	}
	drained := mustRead(t, "NodeName=a Arch=x\n   State=IDLE+DRAIN\n   BootTime=None\n"+
		"   Reason=check failed State=bad [root@2024-03-04T10:15:30]\n").Nodes[0]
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
	const table = "JOBID ST START_TIME\n1 R 2025-03-10T09:00:00\n2 R 1741564800\n"
	err := Read(strings.NewReader(table), time.FixedZone("", 9*3600), &out)
	if err != nil || out.Jobs[0].Started != 1741564800 || out.Jobs[1].Started != 1741564800 {
		t.Errorf("got %v, %v", out.Jobs, err)
	}
}

func TestTheLastLinesOfQstatJ(t *testing.T) {
	detail := mustRead(t, recording(t, "cases/qstat-j-chdir.txt")).Details[0]
	if !strings.HasPrefix(detail.Job.Why, "can't chdir to /datos/") || detail.Job.Depends != "afterany:4007" {
		t.Errorf("got %q, %q", detail.Job.Why, detail.Job.Depends)
	}
	if detail.Notes[0] != "6 queue instances are disabled" {
		t.Errorf("got the notes %q", detail.Notes)
	}
}
