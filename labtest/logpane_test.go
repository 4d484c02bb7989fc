//go:build lab

package labtest

import (
	"os"
	"testing"
)

func TestTheLogIsShownWithNoKeyPressed(t *testing.T) {
	alice, folder := as(t, "alice"), scratch(t)
	writer := script(t, `echo "$1 has begun"; until [ -e "$2" ]; do sleep 0.2; done; echo "$1 goes on"; sleep 300`)
	goOn := folder + "/go-on"
	jobs := []job{
		alice.sbatch("-J", "logged_s", "-t", "5", "--mem", "10M", "-D", folder, writer, "logged_s", goOn),
		alice.qsub("-N", "logged_g", "-wd", folder, writer, "logged_g", goOn),
	}
	screens := map[*terminal]job{}
	for _, here := range jobs {
		remote := here.reaches(map[string]string{"slurm": "R", "gridengine": "r"}[here.scheduler])
		remote.owner = as(t, "root")
		screens[here.on().sees(here.name+" has begun")] = here
		screens[remote.on("-F", labConfig, "-H", "lab").sees(here.name+" has begun")] = here
	}
	must(t, os.WriteFile(goOn, nil, 0o644))
	for screen, job := range screens {
		screen.sees(job.name+" has begun", job.name+" goes on")
	}
	for _, job := range jobs {
		want := job.name + " has begun\n" + job.name + " goes on\n"
		if got := alice.hpcq("logs", job.name).exits(0).stdout; got != want {
			t.Errorf("logs %s printed %q, want %q", job.name, got, want)
		}
	}
}
