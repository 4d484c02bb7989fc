package slurm

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

const sep Separator = "~SEP"

// queueOutput is what squeue prints for QueueFormat: the header, and a row for each record.
func queueOutput(records ...record) string {
	var out strings.Builder
	for _, rec := range append([]record{{fieldID: "JOBID"}}, records...) {
		for _, column := range queueColumns {
			out.WriteString(rec[column.field] + string(sep))
		}
		out.WriteString(rec[fieldComment] + string(sep) + recordEnd + "\n")
	}
	return out.String()
}

func TestANameCannotForgeARow(t *testing.T) {
	name := "a|b\x1f.\n99|x|RUNNING\n\x1b[2J"
	var out model.Listing
	input := "CLUSTER: east\n" + queueOutput(record{fieldID: "1", fieldName: name, fieldState: "PENDING"})
	err := ReadQueue(strings.NewReader(input), sep, &out)
	if err != nil || len(out.Jobs) != 1 || out.Jobs[0].Name != name {
		t.Errorf("got %v, %v", out.Jobs, err)
	}
}

func TestACommentMayHoldAnyText(t *testing.T) {
	const forged = "a|b.\n99|x|RUNNING\n\x1b[2J "
	for printed, want := range map[string]string{forged: forged, "None": "None", "N/A": "N/A", "(null)": ""} {
		var out model.Listing
		input := queueOutput(record{fieldID: "1", fieldState: "PENDING", fieldComment: printed})
		err := ReadQueue(strings.NewReader(input), sep, &out)
		if err != nil || len(out.Jobs) != 1 || out.Jobs[0].Comment != want {
			t.Errorf("%q: got %v, %v", printed, out.Jobs, err)
		}
	}
}

func TestNoTextOfAJobIsLeftInTheReadBuffer(t *testing.T) {
	rec := record{
		fieldID: "7_[1-9%2]", fieldName: "a", fieldUser: "u", fieldAccount: "b", fieldPartition: "p", fieldQOS: "q",
		fieldState: "PENDING", fieldReason: "odd", fieldPerNode: "gpu:a100:1", fieldHosts: "n1",
		fieldDependency: "afterok:1", fieldWorkDir: "/w", fieldComment: "c",
	}
	var alone, followed model.Listing
	others := slices.Repeat([]record{{fieldID: "8", fieldName: strings.Repeat("x", 999)}}, 200)
	err := errors.Join(
		ReadQueue(strings.NewReader(queueOutput(rec)), sep, &alone),
		ReadQueue(strings.NewReader(queueOutput(append([]record{rec}, others...)...)), sep, &followed),
	)
	if err != nil || *followed.Jobs[0] != *alone.Jobs[0] || alone.Jobs[0].GPUType != "a100" {
		t.Errorf("got %+v, %v", *followed.Jobs[0], err)
	}
}

func TestOnlyAHeaderProvesAnEmptyQueue(t *testing.T) {
	whole := queueOutput(record{fieldID: "1"})
	for input, want := range map[string]error{
		queueOutput():        nil,
		"":                   errNoHeader,
		whole[:len(whole)-9]: text.ErrCutOff,
	} {
		if err := ReadQueue(strings.NewReader(input), sep, &model.Listing{}); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", input, err, want)
		}
	}
}

func TestAMillionTasksCostWhatOneJobDoes(t *testing.T) {
	cost := func(id string) float64 {
		input := queueOutput(record{fieldID: id, fieldState: "PENDING"})
		return testing.AllocsPerRun(5, func() { _ = ReadQueue(strings.NewReader(input), sep, &model.Listing{}) })
	}
	if one, million := cost("7"), cost("7_[1-1000000]"); million > one+5 {
		t.Errorf("%v allocations for one job and %v for the array", one, million)
	}
}

func TestAJobThatHasNotChangedCostsFewAllocations(t *testing.T) {
	const jobs = 1000
	input := queueOutput(slices.Repeat([]record{{fieldID: "7", fieldState: "PENDING"}}, jobs)...)
	var first model.Listing
	if err := ReadQueue(strings.NewReader(input), sep, &first); err != nil {
		t.Fatal(err)
	}
	previous := map[model.Key]*model.Job{first.Jobs[0].Key(): first.Jobs[0]}
	allocations := testing.AllocsPerRun(2, func() {
		_ = ReadQueue(strings.NewReader(input), sep, &model.Listing{Previous: previous})
	})
	if allocations > 2*jobs {
		t.Errorf("%v allocations for %d jobs", allocations, jobs)
	}
}

func TestExitStatusInBothForms(t *testing.T) {
	for raw, want := range map[string]string{
		"3:0":  "exit 3",
		"768":  "exit 3",
		"0:11": "segmentation fault (signal 11)",
		"4021": "could not open its output file",
	} {
		if got := polled(t, record{fieldID: "1", fieldState: "FAILED", fieldExit: raw}).Why; got != want {
			t.Errorf("%s: got %q, want %q", raw, got, want)
		}
	}
}

func TestEveryReasonCodeIsExplained(t *testing.T) {
	codes, err := os.ReadFile("../../testdata/slurm/reason-codes.txt")
	if err != nil {
		t.Fatal(err)
	}
	judgesRequest := regexp.MustCompile(`PerJob|PerNode|^QOSMin`)
	countsUsage := regexp.MustCompile(`Grp|PerUser|PerAccount`)
	for code := range strings.FieldsSeq(string(codes)) {
		m := readReason(code)
		neverClears := judgesRequest.MatchString(code)
		clears := countsUsage.MatchString(code)
		if m.why == code || neverClears && m.state != model.Errored || clears && m.state != model.Pending {
			t.Errorf("%s reads as %s: %s", code, m.state, m.why)
		}
	}
	const odd = "Waiting for the moon"
	if m := readReason(odd); m.meaning != (meaning{model.Pending, model.UnknownReason, odd}) {
		t.Errorf("an unknown reason reads as %+v", m)
	}
}

func TestOutputPatterns(t *testing.T) {
	task := &model.Job{
		Base: "88", Task: "3", Shape: model.Task, Name: "fit", User: "bob", WorkDir: "/w", Hosts: "cn[01-02]",
	}
	for pattern, want := range map[string]string{
		"%x_%A_%3a.out": "/w/fit_88_003.out",
		"/l/%u/%j.%N%%": "/l/bob/91.cn01%",
		`a\%j`:          "/w/a%j",
	} {
		if got := outputPath(task, "91", pattern); got != want {
			t.Errorf("%s: got %s, want %s", pattern, got, want)
		}
	}
}

func TestAGuessedOutputPathIsNotBlamed(t *testing.T) {
	row := func(rec record) (line string) {
		for _, column := range accountingColumns {
			line += rec[column.field] + string(sep)
		}
		return line + "\n"
	}
	var out model.Listing
	failed := record{fieldID: "8", fieldRawID: "8", fieldState: "FAILED", fieldExit: "0:53", fieldWorkDir: "/w"}
	err := ReadAccountingDetails(strings.NewReader(row(record{})+row(failed)), sep, NoPaths, &out)
	if err != nil || out.Details[0].Stdout != "/w/slurm-8.out" || out.Jobs[0].Path != "" {
		t.Errorf("got %+v, %v", out.Details, err)
	}
}

func TestLimitsComeWithTheirUse(t *testing.T) {
	file, err := os.Open("../../testdata/slurm/assoc-mgr.txt")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	limits, err := ReadLimits(file, "bob")
	at := slices.Index(model.Names(limits), "QOS onejob allows 1 running job per user")
	if err != nil || at < 0 || limits[at].Used != model.Some[int64](1) {
		t.Errorf("got %v, %v", limits, err)
	}
}

func FuzzPolledOutput(f *testing.F) {
	f.Add(queueOutput(record{
		fieldID: "3_[4-9%2]", fieldState: "PENDING", fieldReason: "QOSMaxCpuPerJobLimit",
		fieldTRES: "cpu=1,gres/gpu:a=2", fieldHosts: "n[1-2]", fieldLimit: "1-00:00:00",
	}))
	f.Add("QOS=a(1)\n MaxJobsPU=1(1) MaxTRESPJ=cpu=4\n")
	f.Fuzz(func(t *testing.T, input string) {
		var out model.Listing
		_, _ = ReadLimits(strings.NewReader(input), "bob")
		_ = ReadQueue(strings.NewReader(input), sep, &out)
		_ = ReadNodes(strings.NewReader(input), sep, &out)
		_ = ReadAccountingDetails(strings.NewReader(input), sep, FromSubmitLine, &out)
		for _, job := range out.Jobs {
			if !text.Digits(job.Base) {
				t.Errorf("job %q was accepted", job.ID)
			}
		}
	})
}
