package pbs

import (
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
)

func TestAJobIsHeldBetweenTheTwoCommandsOfAnEdit(t *testing.T) {
	rewrite := rules.Rewrite{Commands: [][]string{{"qmove", "long"}, {"qalter", "-A", "bio"}}}
	jobs := []*model.Job{{ID: "7.s", Base: "7", State: model.Pending}, {ID: "8.s", Base: "8", State: model.Held}}
	var commands []string
	for _, step := range New(backend.Runner{}, model.PBS).EditSteps(rewrite, jobs) {
		commands = append(commands, strings.Join(step.Args, " "))
		if step.Regardless != (step.Args[0] == "qrls") {
			t.Errorf("%v: only the release runs after a refusal", step.Args)
		}
	}
	const want = "qhold 7.s; qmove long 7.s; qalter -A bio 7.s; qrls 7.s; qmove long 8.s; qalter -A bio 8.s"
	if got := strings.Join(commands, "; "); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
