package diagnose

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

func TestAdviceThatTakesACommandSaysWhereToRunIt(t *testing.T) {
	takesCommand := regexp.MustCompile(`(?i)\bsubmit\b|module avail| --[a-z]`)
	faults := []*shell.PathReport{nil, {Fault: shell.PathMissing}, {Fault: shell.PathClosed}, {Fault: shell.PathFine}}
	for cause := range model.Vanished {
		for _, state := range []model.State{model.Errored, model.Pending, model.Held, model.Failed} {
			for _, path := range faults {
				c := Case{Job: newJob("1", state, cause), Path: path, Stderr: "Unable to locate a modulefile"}
				c.Place = backend.Place{Host: "login1"}
				diagnosis := Explain(&c)
				for _, line := range slices.Concat(diagnosis.Evidence, diagnosis.Next) {
					if takesCommand.MatchString(line) && !strings.Contains(line, "on login1") {
						t.Errorf("%s, cause %d: %s", state, cause, line)
					}
				}
			}
		}
	}
}
