package backend

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestALookAtANodeSucceedsWhateverItsToolsDo(t *testing.T) {
	if _, err := exec.LookPath("timeout"); err != nil {
		t.Skip("compute nodes have timeout, and this machine does not")
	}
	folder := t.TempDir()
	broken := []byte("#!/bin/sh\necho no driver >&2\nexit 9\n")
	if err := os.WriteFile(filepath.Join(folder, "nvidia-smi"), broken, 0o755); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{folder + ":" + os.Getenv("PATH"): "no driver", "/none": "no nvidia-smi"} {
		command := exec.Command("/bin/sh", "-c", LookScript)
		command.Env = []string{"PATH=" + path}
		out, err := command.Output()
		if err != nil || !strings.HasPrefix(string(out), lookMark) || !strings.Contains(string(out), want) {
			t.Errorf("with PATH=%s: %v\n%s", path, err, out)
		}
	}
}
