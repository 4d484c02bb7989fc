package parse

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"hpcq/parse/model"
)

func read(input string) (*model.Listing, error) {
	out := &model.Listing{}
	err := Read(strings.NewReader(input), time.UTC, out)
	return out, errors.Join(err, out.Incomplete())
}

func mustRead(t *testing.T, input string) *model.Listing {
	t.Helper()
	out, err := read(input)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func sample(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("../testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// tally reads "2 errored, 1 held; 6 down".
func tally(out *model.Listing) string {
	var counts model.Counts
	for _, job := range out.Jobs {
		counts.Add(job)
	}
	parts := []string{counts.String()}
	for state := range model.NodeDown + 1 {
		n := 0
		for _, node := range out.Nodes {
			if node.State == state {
				n++
			}
		}
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", state))
		}
	}
	return strings.TrimPrefix(strings.Join(parts, "; "), "; ")
}

const (
	slurmQueue      = "3 errored, 2 failed, 6 running, 501 pending, 3 held"
	gridEngineQueue = "2 errored, 4 running, 18 pending, 2 held"
	pbsQueue        = "2 errored, 8 running, 1 suspended, 8 pending, 7 held"
	pbsTable        = "7 running, 1 suspended, 7 pending, 8 held"
)

var samples = map[string]string{
	"slurm/squeue.txt": slurmQueue, "slurm/squeue-l.txt": slurmQueue, "slurm/squeue-all.txt": slurmQueue,
	"slurm/squeue-unpadded.txt": slurmQueue, "slurm/squeue-O.txt": slurmQueue,
	"slurm/sacct.txt": "2 failed, 5 running, 2 pending", "slurm/sacct-P.txt": "2 failed, 5 running, 2 pending",
	"slurm/scontrol-job.txt": "3 errored, 2 failed, 5 running, 498 pending, 1 held",
	"slurm/sinfo.txt":        "1 mixed; 6 down", "slurm/sinfo-N-l.txt": "1 mixed; 6 down", "slurm/scontrol-node.txt": "1 mixed; 6 down",
	"slurm/sinfo-R.txt": "6 unknown",

	"gridengine/qstat.txt": gridEngineQueue, "gridengine/qstat-r.txt": gridEngineQueue, "gridengine/qstat-ext.txt": gridEngineQueue,
	"gridengine/qstat-r.xml": gridEngineQueue, "gridengine/qstat-f.txt": gridEngineQueue + "; 1 mixed",
	"gridengine/qstat-resources.txt": gridEngineQueue + "; 1 mixed", "gridengine/qstat-f.xml": gridEngineQueue + "; 1 mixed",
	"gridengine/qstat-j.txt": "1 errored", "gridengine/qstat-j.xml": "1 errored", "gridengine/qacct.txt": "6 failed, 4 cancelled",
	"gridengine/qhost.txt": "1 unknown", "gridengine/qhost-q.txt": "1 mixed", "gridengine/qhost.xml": "1 mixed",
	"cases/qstat-ragged.txt": "1 errored, 1 running, 1 held", "cases/qstat-j-chdir.txt": "1 errored",

	"openpbs/qstat-f.txt": pbsQueue, "openpbs/qstat-f-w.txt": pbsQueue, "openpbs/qstat-f-json.txt": pbsQueue,
	"openpbs/qstat.txt": pbsTable, "openpbs/qstat-a.txt": pbsTable, "openpbs/qstat-w-a.txt": pbsTable,
	"openpbs/qstat-n-1.txt": pbsTable, "openpbs/qstat-T.txt": pbsTable, "openpbs/qstat-x.txt": pbsTable + ", 8 unknown",
	"openpbs/qstat-s.txt": "2 errored, 7 running, 1 suspended, 6 pending, 7 held",
	"openpbs/odd-f-w.txt": "3 held", "openpbs/odd-json-number.txt": "1 held", "openpbs/odd-json-backslash.txt": "1 held",
	"openpbs/qstat-f-w-t-array.txt": "1 failed, 2 running, 2 pending, 1 completed",
	"openpbs/pbsnodes-av.txt":       "2 mixed; 1 full; 1 draining; 1 down",
}

func TestRecordedOutput(t *testing.T) {
	for name, want := range samples {
		if out, err := read(sample(t, name)); err != nil || tally(out) != want {
			t.Errorf("%s: got %q, %v; want %q", name, tally(out), err, want)
		}
	}
}

func TestHowTextWasSavedChangesNothing(t *testing.T) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	ways := map[string]func(string) string{
		"CRLF":             crlf,
		"byte-order mark":  func(text string) string { return "\ufeff" + crlf(text) },
		"blank lines":      func(text string) string { return "\n\n" + strings.ReplaceAll(text, "\n", "\n\n") },
		"no final newline": func(text string) string { return strings.TrimRight(text, "\n") },
		"prompts": func(text string) string {
			return "[alice@login1 ~]$ squeue -o 'JOBID NAME'\n" + text + "[alice@login1 ~]$ "
		},
		"ticket": func(text string) string {
			return "Hello, my jobs are stuck (caf\xe9):\n\nQuota: 81% used\n```\n" + text + "```\n"
		},
		"no-break spaces": func(text string) string { return strings.ReplaceAll(text, "  ", "\u00a0 ") },
		"colours":         func(text string) string { return "\x1b[1;32m" + strings.ReplaceAll(text, "\n", "\x1b[m\x1b[K\n") },
		"UTF-16": func(text string) string {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text))
			return wide
		},
	}
	for name := range samples {
		text := sample(t, name)
		clean := mustRead(t, text)
		for way, save := range ways {
			if way == "UTF-16" && strings.ToValidUTF8(text, "") != text {
				continue // the encoder would have to change the text
			}
			if got, err := read(save(text)); err != nil || !reflect.DeepEqual(got.Jobs, clean.Jobs) || !reflect.DeepEqual(got.Nodes, clean.Nodes) {
				t.Errorf("%s with %s: got %q, %v; want the same as %q", name, way, tally(got), err, tally(clean))
			}
		}
	}
}

// A cut between two records cannot be seen. Any other must be reported, or at least leave every job in its true state.
func TestCutOutputIsNeverAnEmptyQueueOrAWrongState(t *testing.T) {
	for name := range samples {
		text := sample(t, name)
		// In these, a later line revises what an earlier, whole one said.
		revised, states := name == "gridengine/qacct.txt" || name == "openpbs/qstat-s.txt", map[string]model.State{}
		for _, job := range mustRead(t, text).Jobs {
			states[job.Base+"/"+job.Task] = job.State
		}
		for cut := 1; cut < len(text); cut += 1 + len(text)/37 {
			got, err := read(text[:cut])
			if err != nil || text[cut-1] == '\n' {
				continue
			}
			if len(got.Jobs)+len(got.Nodes) == 0 {
				t.Errorf("%s cut at %d reads as empty", name, cut)
			}
			for _, job := range got.Jobs {
				if want, known := states[job.Base+"/"+job.Task]; known && job.State != want && !revised {
					t.Errorf("%s cut at %d: job %s is %s, not %s", name, cut, job.ID, job.State, want)
				}
			}
		}
	}
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	for input, want := range map[string]string{
		"":                                    "it is empty",
		"Dear admin,\nplease help\n":          "not scheduler output",
		"\x00\x01\x02PK\x03\x04":              "not scheduler output",
		"  12  cpu  a  bob  R  0:01  1 cn1\n": "without its header",
		"JOBID ST\r1 R\r":                     "carriage return",
		"12|a|bob|COMPLETED|0:0\n":            "without its header",
		`{"meta": {}, "jobs": []}`:            "Slurm's --json",
		"<?xml version='1.0'?>\n<job_info><queue_info><job_list>":          "cut off",
		"{\n \"pbs_version\":\"23\",\n \"Jobs\":{\n \"1.a\":{\n":           "cut off",
		"JOBID ST NAME\n12 R a\nslurm_load_jobs error: Socket timed out\n": "1 record could not be read",
		"PARTITION NODES STATE NODELIST\ncpu 40 idle cn[01-2\n":            "could not be read",
	} {
		if _, err := read(input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", input, err, want)
		}
	}
}

// endless repeats its text for ever, and counts what was taken.
type endless struct {
	text  string
	taken int
}

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = e.text[(e.taken+i)%len(e.text)]
	}
	e.taken += len(p)
	return len(p), nil
}

func TestEndlessInputIsRefusedAfterALittleOfIt(t *testing.T) {
	for _, c := range []struct{ start, forEver string }{
		{"JOBID ST NAME\n1 R ", "x"},
		{"JobId=1 JobName=a\n", "   Comment=x\n"},
		{"<job_info>", "<a>"},
		{"<job_info><a>", "x"},
		{"<Data><Job><Job_Id b='", "x"},
		{"Job Id: 1.a\n    a = b\n", "\tmore\n"},
		{`{"Jobs":{"1.a":`, `{"a":`},
		{`{"Jobs":{"1.a":{"a":"`, "x"},
		{"PARTITION STATE NODELIST\ncpu idle n[1-999999999]\n", "\n"},
	} {
		rest := &endless{text: c.forEver}
		err := Read(io.MultiReader(strings.NewReader(c.start), rest), time.UTC, &model.Listing{})
		if _, ok := errors.AsType[*model.LimitError](err); !ok || rest.taken > 4<<20 {
			t.Errorf("%q then %q: %v after %d bytes", c.start, c.forEver, err, rest.taken)
		}
	}
}

func TestTheEnvironmentIsNeverKept(t *testing.T) {
	for _, input := range []string{
		"Job Id: 1.a\n    job_state = Q\n    queue = q\n    Variable_List = A=1,\n\tTOKEN=hunter2\n    Submit_arguments = -v TOKEN=hunter2 a.sh\n\n",
		`{"Jobs":{"1.a":{"job_state":"Q","Variable_List":{"TOKEN":"hunter2"}}}}`,
		"<Data><Job><Job_Id>1.a</Job_Id><job_state>Q</job_state><Variable_List>TOKEN=hunter2</Variable_List></Job></Data>",
		"job_number: 1\nenv_list: A=1,B=two\nlines: hunter2\nsubmit_cmd: qsub -v TOKEN=hunter2\nscript_file: a.sh\n",
		"JobId=1 JobName=a UserId=u(1) GroupId=g(1) JobState=PENDING SubmitLine=sbatch --export=A=1,TOKEN=hunter2 a.sh WorkDir=/w\n",
	} {
		out := mustRead(t, input)
		if kept := fmt.Sprint(out.Details, *out.Jobs[0]); strings.Contains(kept, "hunter2") {
			t.Errorf("a secret was kept: %s", kept)
		}
	}
}

func fuzz(f *testing.F, prefixes ...string) {
	for name := range samples {
		for _, prefix := range prefixes {
			if text := sample(f, name); strings.HasPrefix(name, prefix) {
				f.Add([]byte(text[:min(len(text), 5000)]))
			}
		}
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		var out model.Listing
		if Read(bytes.NewReader(input), time.UTC, &out) != nil {
			return
		}
		for _, job := range out.Jobs {
			if _, err := job.Hosts.Count(); err != nil || job.Tasks.Or(0) < 0 || model.BaseOf(job.ID) != job.Base {
				t.Errorf("an unsound job was accepted: %+v", *job)
			}
		}
	})
}

func FuzzSlurmTables(f *testing.F)  { fuzz(f, "slurm/squeue", "slurm/sacct", "slurm/sinfo") }
func FuzzSlurmRecords(f *testing.F) { fuzz(f, "slurm/scontrol") }
func FuzzGridEngineQueue(f *testing.F) {
	fuzz(f, "gridengine/qstat.", "gridengine/qstat-r", "gridengine/qstat-f", "gridengine/qhost")
}
func FuzzGridEngineRecords(f *testing.F) { fuzz(f, "gridengine/qstat-j", "gridengine/qacct", "cases/") }

func FuzzPBS(f *testing.F) {
	f.Add([]byte("<Data><Job><Job_Id>1[2].a</Job_Id><job_state>C</job_state><Resource_List><nodes>2:ppn=4</nodes></Resource_List></Job><Node><name>n</name><state>free</state><np>2</np></Node></Data>"))
	fuzz(f, "openpbs/")
}
