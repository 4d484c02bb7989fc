package listing

import (
	"strings"
	"testing"

	"hpcq/parse/model"
)

func spacedJobs() []*model.Job {
	return []*model.Job{
		job("1", "my sweep", "alice", model.Held), job("2", "my sweep 2", "alice", model.Running),
		job("3", "my", "alice", model.Held), job("4", "a,b", "alice", model.Held),
	}
}

func TestANameMayHoldSpaces(t *testing.T) {
	for args, want := range map[string]string{ // | parts the arguments
		`name:my sweep*`:              "1 2",
		`name:my sweep`:               "1",
		`name:my sweep*|state:held`:   "1",
		`name:my sweep,my`:            "1 3",
		`!name:my sweep*`:             "3 4",
		`name:my*|sweep`:              "1 2",
		`name:my* state:held`:         "1 3",
		`state:held name:"my sweep*"`: "1",
		`NAME:"my sweep"* 2`:          "2",
		`name:"a,b",my`:               "3 4",
		NameWord("my sweep"):          "1",
		NameWord("a,b"):               "4",
	} {
		filter, err := ParseFilter(FilterText(strings.Split(args, "|")))
		if err == nil {
			err = filter.Confirm(spacedJobs(), nil)
		}
		if got := idsOf(filter.Apply(spacedJobs())); got != want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", args, got, err, want)
		}
	}
}

func TestANameThatMayGoOnIsRefused(t *testing.T) {
	for text, why := range map[string]string{
		`name:my sweep*`:            `write name:"my sweep*"; for a name and a word, sweep* name:my`,
		`!name:my sweep state:held`: `write !name:"my sweep"`,
		`name:'my sweep 2'`:         `write name:"my sweep 2"`,
		`name:"my sweep`:            "close the quotes",
		`name:""`:                   "needs a value",
		`name: my`:                  "needs a value",
	} {
		if _, err := ParseFilter(text); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%s: got %v, want %q", text, err, why)
		}
	}
}
