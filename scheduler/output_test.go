package scheduler

import (
	"os"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
	"hpcq/scheduler/internal/slurm"
)

func TestReadingOnInALogThatChanges(t *testing.T) {
	c := &Cluster{backend: slurm.New(backend.Runner{Files: shell.Files{Shell: &shell.Local{}}}, "")}
	detail := model.Detail{Job: &model.Job{}, Stdout: t.TempDir() + "/log"}
	long := strings.Repeat("line\n", 300)
	var output Output
	for _, step := range []struct {
		what, holds, want string
		replaced          bool
	}{
		{"new", "old\n", "old\n", false},
		{"untouched", "old\n", "", false},
		{"grown", "old\nmore\n", "more\n", false},
		{"written anew, at the same size", "new\nmore\n", "new\nmore\n", true},
		{"written anew, and longer", long, long, true},
		{"grown again", long + "end\n", "end\n", false},
		{"cut short", "line\n", "line\n", true},
		{"emptied", "", "", true},
	} {
		if err := os.WriteFile(detail.Stdout, []byte(step.holds), 0o600); err != nil {
			t.Fatal(err)
		}
		var err error
		output, err = c.OutputAfter(t.Context(), detail, false, output, 4096)
		if err != nil || output.Text != step.want || output.Replaced != step.replaced {
			t.Errorf("%s: got %q, replaced %v, %v", step.what, output.Text, output.Replaced, err)
		}
	}
}
