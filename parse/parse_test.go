package parse

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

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

func recording(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("../testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	for input, want := range map[string]string{
		"":                                    "it is empty",
		"Dear admin,\nplease help\n":          "not scheduler output",
		"\x00\x01\x02PK\x03\x04":              "not scheduler output",
		"  12  bob  a  cpu  PD  0:01  1  4\n": "without its header",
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
		"Job Id: 1.a\n    job_state = Q\n    queue = q\n" +
			"    Variable_List = A=1,\n\tTOKEN=hunter2\n    Submit_arguments = -v TOKEN=hunter2 a.sh\n\n",
		`{"Jobs":{"1.a":{"job_state":"Q","Variable_List":{"TOKEN":"hunter2"}}}}`,
		"<Data><Job><Job_Id>1.a</Job_Id><job_state>Q</job_state>" +
			"<Variable_List>TOKEN=hunter2</Variable_List></Job></Data>",
		"job_number: 1\nenv_list: A=1,B=two\nlines: hunter2\nsubmit_cmd: qsub -v TOKEN=hunter2\nscript_file: a.sh\n",
		"JobId=1 JobName=a UserId=u(1) GroupId=g(1) JobState=PENDING " +
			"SubmitLine=sbatch --export=A=1,TOKEN=hunter2 a.sh WorkDir=/w\n",
	} {
		out := mustRead(t, input)
		if kept := fmt.Sprint(out.Details, *out.Jobs[0]); strings.Contains(kept, "hunter2") {
			t.Errorf("a secret was kept: %s", kept)
		}
	}
}
