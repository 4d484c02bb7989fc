package faulttest

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const localesFile = "locales"

// noteLocales has each run of the programs add a line to localesFile: its LC_ALL, and the command.
func (c *cluster) noteLocales(programs ...string) {
	const wrapper = "#!/bin/sh\necho \"$LC_ALL ${0##*/} $*\" >>\"$HOME/%s\"\nexec '%s' \"$@\"\n"
	for _, program := range programs {
		standIn, err := exec.LookPath(program)
		must(c.t, err)
		must(c.t, os.WriteFile(c.path("bin/"+program), fmt.Appendf(nil, wrapper, localesFile, standIn), 0o700))
	}
}

// It is not parallel, since a script cannot be run while another test's new process still has it open for writing.
func TestCommandsRunInTheCLocaleWhateverTheUsersIs(t *testing.T) {
	for _, place := range []string{"here", "over SSH"} {
		t.Run(place, func(t *testing.T) {
			c := slurmCluster(t, threeJobs()...)
			c.flags = nil // so that qstat is asked whose it is
			c.env = append(c.env, "LC_ALL=de_DE.UTF-8")
			c.noteLocales("squeue", "qstat")
			if place == "over SSH" {
				c.overSSH()
			}
			c.hpcq("list").exitCode()
			noted := textOf(c.path(localesFile))
			if !strings.Contains(noted, "squeue --all") || !strings.Contains(noted, "qstat -") {
				t.Fatalf("the listing or the question to qstat is missing:\n%s", noted)
			}
			for line := range strings.Lines(noted) {
				if !strings.HasPrefix(line, "C ") {
					t.Errorf("not in the C locale: %s", line)
				}
			}
		})
	}
}
