//go:build lab

package labtest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"hpcq/internal/await"
)

const labScript = "../testdata/lab/lab"

var (
	labDir = cmp.Or(os.Getenv("LAB"), "/var/tmp/hpcq-lab")
	binary string
)

func TestMain(m *testing.M) {
	await.Patience = 3 * time.Minute
	folder, err := os.MkdirTemp("", "hpcq-labtest")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	binary = filepath.Join(folder, "hpcq")
	code := 1
	if out, err := exec.Command("sh", "prepare.sh", folder, labDir, labScript).CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "preparing the lab: %v\n%s", err, out)
	} else {
		code = m.Run()
	}
	_ = os.RemoveAll(folder)
	os.Exit(code)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	await.Until(t, what, holds)
}

// scratch is a folder that every user may write to.
func scratch(t testing.TB) string {
	folder, err := os.MkdirTemp("", "hpcq-scratch")
	must(t, err)
	must(t, os.Chmod(folder, 0o777))
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	return folder
}

func countIn(file, phrase string) int {
	text, _ := os.ReadFile(file)
	return strings.Count(string(text), phrase)
}

func script(t testing.TB, text string) string {
	file := scratch(t) + "/script"
	must(t, os.WriteFile(file, []byte("#!/bin/sh\n"+text+"\n"), 0o755))
	return file
}

// atRest takes our reading between two of the scheduler's own, until those two agree.
func atRest(ours, theirs func() string) (got, want string) {
	for {
		want = theirs()
		got = ours()
		if theirs() == want {
			return got, want
		}
	}
}

// flood adds held jobs to Slurm.
func flood(t testing.TB, jobs int) {
	cmd := as(t, "root").command("bash", labScript, "flood", strconv.Itoa(jobs))
	cmd.Dir = "."
	must(t, cmd.Run())
}
