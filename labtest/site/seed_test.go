//go:build lab

package site

import (
	"regexp"
	"strings"
	"testing"
)

// obstacles is a pattern for what each seeded job that waits must be told.
var obstacles = map[string]string{
	"a100-pair":         `2 a100 GPUs on a node, and the most free on any in queue gpu is 1; .* held by job \d+, until`,
	"matlab-next":       `both matlab licences are held by job \d+, until`,
	"dept-full":         `account dept allows 4 CPUs, and lab1 is using them`,
	"into-maintenance":  `would run into maintenance upgrade, on g02 .*; under 4h5\dm it could start now`,
	"reserved-node":     `reservation course \(for carol\) has c04 until`,
	"qos-lifts-account": `^it is set to start no sooner than [^;]*$`,
	"qos-lifts-queue":   `^it is set to start no sooner than [^;]*$`,
	"time-min":          `^it is set to start no sooner than [^;]*$`,
	"spread":            `^it is set to start no sooner than [^;]*$`,
	"qos-barred":        `queue narrow takes only QOS normal or high, and this job's is long`,
	"account-barred":    `queue bigmem takes only account physics, and this job's is bio`,
	"over-qos":          `QOS small allows 4 CPUs per job, and this job asks for 8`,
	"over-account":      `account bio, for carol, allows 1h per job, and this job asks for 1h40m`,
	"over-budget":       `account chem allows 100 CPU-minutes in total, and this job asks for 480`,
	"over-parent":       `account dept allows 4 CPUs in total, and this job asks for 8`,
}

func TestEachSeededJobGetsItsFateAndObstacle(t *testing.T) {
	seed(t)
	t.Run("problems", checkSeededWaits)
	outlooks := map[string]string{"waits": "starts", "never": "stuck"}
	var seen int
	for _, line := range as(t, "root", `squeue -h -t PD -o '%i %u %j %k' | grep -v throttled`) {
		cells := strings.Fields(line)
		seeded := &job{id: cells[0], user: cells[1], options: cells[2]}
		name, fate := cells[2], cells[3]
		got := why(t, []*job{seeded})[seeded]
		names := regexp.MustCompile(obstacles[name]).MatchString(strings.Join(got.Obstacles, "; "))
		if got.Outlook != outlooks[fate] || !names {
			t.Errorf("%s %s, for %s; hpcq says %s", seeded, fate, obstacles[name], got)
		}
		if fate == "waits" && got.Fix != "" {
			t.Errorf("%s would run, and is offered a fix: %s", seeded, got.Fix)
		}
		seen++
	}
	if seen != len(obstacles) {
		t.Errorf("%d seeded jobs wait, want %d", seen, len(obstacles))
	}

	array := as(t, "alice", "squeue -h -n throttled -o %F")[0]
	held, next := &job{id: array + "_50", user: "alice"}, &job{id: array + "_51", user: "alice"}
	if got := why(t, []*job{held, next}); got[held].Outlook != "stuck" || got[next].Outlook != "starts" {
		t.Errorf("the held task is %s, and the next %s", got[held], got[next])
	}
	t.Run("reservations and limits", checkReservationsAndLimits)
}
