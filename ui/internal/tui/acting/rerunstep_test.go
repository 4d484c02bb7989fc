package acting

import (
	"context"
	"testing"

	"hpcq/ui/internal/tui/part"
)

func TestARerunThatIsGivenUpAsksNothing(t *testing.T) {
	question := part.Inform("the question")
	for givenUp, want := range map[bool]part.Request{false: question, true: nil} {
		c := New(nil)
		work := func(context.Context) part.Finish { return part.Always(question) }
		task, _ := c.rerunStep.start("reading…", work).(part.Task)
		if got := c.Progress(part.State{}); got != "reading…" {
			t.Errorf("meanwhile it says %q", got)
		}
		if givenUp {
			c.DropRerun()
		}
		if got := task.Run(t.Context()).Deliver(part.State{}); got != want || c.PreparingRerun() {
			t.Errorf("given up %t: got %v, still preparing %t", givenUp, got, c.PreparingRerun())
		}
	}
}
