package logcause

import (
	"slices"
	"strings"
	"testing"
)

func causesIn(message string) []string {
	var causes []string
	for _, excerpt := range Excerpts(Stretch{Lines: strings.Split(message, "\n")}) {
		if excerpt.Cause != "" {
			causes = append(causes, excerpt.Cause)
		}
	}
	return causes
}

func TestNoLogIsTakenForProse(t *testing.T) {
	for _, known := range signatures() {
		if HasProse(known.Sample) {
			t.Errorf("%s: %q", known.Name, known.Sample)
		}
	}
	for _, c := range recordedFailures(t) {
		if HasProse(c.stderr) || HasProse(c.stdout) {
			t.Errorf("%s", c.name)
		}
	}
}

func TestALogHasTheSameCauseWithinAMessage(t *testing.T) {
	for i, c := range recordedFailures(t) {
		alone, _ := Find(c.stderr, "")
		log := c.stderr
		if i%2 == 0 {
			log = "    " + strings.ReplaceAll(log, "\n", "\n    ")
		}
		got := strings.Join(causesIn("Hi all,\n\nthis is the log:\n\n"+log+"\n\nAny ideas?\nErin"), "; ")
		if got != alone.Cause {
			t.Errorf("%s: the cause is %q, not %q", c.name, got, alone.Cause)
		}
	}
}

func TestProseThatMentionsAnErrorGivesNoCause(t *testing.T) {
	for _, prose := range []string{
		"I don't think it ran out of memory",
		"It is not a CUDA out of memory problem.",
		"Note: the disk quota exceeded message went away.",
		"Subject: No space left on device",
		"Maybe too many open files",
		"Disk quota exceeded is what a colleague had.",
		"I never saw `RuntimeError: CUDA out of memory` in the log.",
		"Could it be No space left on device?",
	} {
		if causes := causesIn(prose); len(causes) > 0 || !HasProse(prose) {
			t.Errorf("%s: got %q", prose, causes)
		}
	}
}

func TestALineThatIsQuotedOrWrappedIsRead(t *testing.T) {
	for message, want := range map[string]string{
		"I get \"ModuleNotFoundError: No module named 'scanpy'\" every time.":     "no module named scanpy",
		"I see this:\n" + strings.Replace(timeLimit, " DUE", "\nDUE", 1):          "out of time",
		"The log ends with `job.sh: line 4: bwa: command not found` on one node.": "no command bwa",
	} {
		if got := causesIn(message); !slices.Equal(got, []string{want}) {
			t.Errorf("%s: got %q", message, got)
		}
	}
}
