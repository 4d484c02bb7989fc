package parse

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hpcq/parse/model"
)

// fewRows stands in for the limit. So many short rows still fill the sample.
const fewRows = 20_000

// tableInputs gives a text as a file and as a pipe.
func tableInputs(text string) map[string]io.Reader {
	return map[string]io.Reader{
		"file": strings.NewReader(text),
		"pipe": struct{ io.Reader }{strings.NewReader(text)},
	}
}

func numberedRows(head, row string, count int) string {
	var table strings.Builder
	_, _ = io.Copy(&table, synthetic(head, row, "", count))
	return table.String()
}

func TestATableOfTooManyRowsIsRefusedBeforeItIsParsed(t *testing.T) {
	for name, input := range tableInputs(numberedRows("Hello,\n\nJOBID ST\n", "# R\n", fewRows+2000)) {
		if _, err := refuseOver(fewRows, input); !errors.Is(err, model.ErrTooManyRecords) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestWhatIsNotRefusedComesBackWhole(t *testing.T) {
	for kind, text := range map[string]string{
		"nothing":           "",
		"a short table":     "JOBID ST\n1 R",
		"the longest table": numberedRows("JOBID ST\n", "# R\n", fewRows),
		"steps":             numberedRows("JobID|State\n", "#|FAILED\n#.batch|FAILED\n#.0|FAILED\n", fewRows/2),
		"a log":             strings.Repeat("step 1\n", 2*fewRows),
	} {
		for name, input := range tableInputs(text) {
			again, err := refuseOver(fewRows, input)
			whole, _ := io.ReadAll(again)
			if err != nil || !bytes.Equal(whole, []byte(text)) {
				t.Errorf("%s in a %s: got %d of %d bytes, %v", kind, name, len(whole), len(text), err)
			}
		}
	}
}

// countedFile counts the bytes that are read of it ahead of time.
type countedFile struct {
	*os.File
	read int
}

func (f *countedFile) ReadAt(p []byte, at int64) (int, error) {
	n, err := f.File.ReadAt(p, at)
	f.read += n
	return n, err
}

func TestOnlyAFileThatMayPassTheLimitIsCounted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "squeue.txt")
	if err := os.WriteFile(path, []byte(numberedRows("JOBID ST\n", "# R\n", 3*fewRows)), 0o600); err != nil {
		t.Fatal(err)
	}
	opened, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = opened.Close() }()
	file := &countedFile{File: opened}
	if _, err := RefuseLongTable(file); err != nil || file.read > sampleSize+1 {
		t.Errorf("it read %d bytes: %v", file.read, err)
	}
	if _, err := refuseOver(2*fewRows, file); !errors.Is(err, model.ErrTooManyRecords) {
		t.Errorf("past the limit, got %v", err)
	}
}

func BenchmarkRefusal(b *testing.B) {
	const head = "             JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)\n"
	table := numberedRows(head, "           #       cpu    align    alice PD       0:00      1 (Priority)\n", 2_100_000)
	for _, name := range []string{"file", "pipe"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := RefuseLongTable(tableInputs(table)[name]); err == nil {
					b.Fatal("it was not refused")
				}
			}
		})
	}
}
