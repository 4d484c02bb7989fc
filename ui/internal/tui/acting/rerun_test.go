package acting

import (
	"reflect"
	"testing"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/tui/part"
)

func TestWhatIsOnTheLineAnswersARerunsQuestion(t *testing.T) {
	type question = scheduler.RerunQuestion
	type options = scheduler.RerunOptions
	script := question{Missing: scheduler.MissingScript}
	folder := question{Missing: scheduler.MissingWorkDir, Likely: []string{"/work"}}
	args := question{Missing: scheduler.MissingArgs, Likely: []string{"a b", "c"}}
	for name, c := range map[string]struct {
		question  question
		erased    bool
		typed     string
		want      options
		asksAgain bool
	}{
		"a script":             {question: script, typed: "/my job.sh", want: options{Script: "/my job.sh"}},
		"no script":            {question: script, asksAgain: true},
		"the likely folder":    {question: folder, want: options{WorkDir: "/work"}},
		"an erased folder":     {question: folder, erased: true, asksAgain: true},
		"the likely arguments": {question: args, want: options{Args: []string{"a b", "c"}}},
		"erased arguments":     {question: args, erased: true, want: options{Args: []string{}}},
		"an open quote":        {question: args, typed: " 'd", asksAgain: true},
	} {
		job := &rerunJob{Rerun: &scheduler.Rerun{Job: &model.Job{ID: "1"}}, typed: map[scheduler.Missing]string{}}
		r := &rerunning{changes: New(nil)}
		ask, _ := r.askFor(job, &c.question, "").(part.Ask)
		if c.erased {
			ask.Dialog.Handle(part.State{}, tea.KeyPressMsg{Code: 'u', Mod: tea.ModCtrl})
		}
		ask.Dialog.Handle(part.State{}, tea.PasteMsg{Content: c.typed})
		next, _ := ask.Dialog.Handle(part.State{}, tea.KeyPressMsg{Code: tea.KeyEnter})
		if _, asksAgain := next.(part.Ask); asksAgain != c.asksAgain || !reflect.DeepEqual(job.options, c.want) {
			t.Errorf("%s: asks again %t, with %+v", name, asksAgain, job.options)
		}
	}
}
