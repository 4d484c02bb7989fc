// Package faulttest drives the whole program through what goes wrong at real sites: jobs that change at the worst
// moment, late records, slow controllers and bad links. Its schedulers are stand-ins that answer from a table.
package faulttest

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"hpcq/internal/await"
	"hpcq/internal/grace"
	"hpcq/ui"
)

// allocatedVariable names a file to which hpcq writes how many bytes it has allocated, as it exits.
const allocatedVariable = "FAULTTEST_ALLOCATED"

// TestMain puts this binary first on PATH, as hpcq and as each scheduler command.
func TestMain(m *testing.M) {
	programs := map[string]func(){"hpcq": runHpcq, replayProgram: replay}
	for _, name := range standInPrograms {
		programs[name] = func() { relay(name) }
	}
	// The tests mostly wait, so more of them can run at once than there are cores. -parallel still wins.
	exitOn(flag.Set("test.parallel", "16"))
	testscript.Main(m, programs)
}

// Unless a test sets these, a prompt waits as long as a test does, and a claim lapses as soon as it does for users.
const (
	hastyPromptsVariable  = "FAULTTEST_HASTY_PROMPTS"
	lastingClaimsVariable = "FAULTTEST_LASTING_CLAIMS"
)

// allowForLoad keeps a starved machine from passing for a hung folder, a hung scheduler or a dead window.
func allowForLoad() {
	grace.Folder = await.Patience
	grace.Prompt = await.Patience
	if os.Getenv(hastyPromptsVariable) != "" {
		grace.Prompt = time.Second
	}
	if os.Getenv(lastingClaimsVariable) != "" {
		grace.Claim = await.Patience
	}
}

func runHpcq() {
	allowForLoad()
	code := ui.Main(os.Args[1:])
	if file := os.Getenv(allocatedVariable); file != "" {
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		exitOn(os.WriteFile(file, strconv.AppendUint(nil, memory.TotalAlloc, 10), 0o600))
	}
	os.Exit(code)
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
