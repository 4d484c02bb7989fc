package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const ticketsFolder = "testdata/tickets"

// ticket is a row of the folder's cases.tsv.
type ticket struct{ file, args, wanted, unwanted, kind string }

func readTickets(t *testing.T) []ticket {
	table, err := os.ReadFile(filepath.Join(ticketsFolder, "cases.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	var tickets []ticket
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		cells := strings.Split(line, "\t")
		tickets = append(tickets, ticket{cells[0], cells[1], cells[2], cells[3], cells[4]})
	}
	return tickets
}

func (c ticket) answer(t *testing.T) string {
	args := strings.Fields(strings.ReplaceAll(c.args, "{}", filepath.Join(ticketsFolder, c.file)))
	command := exec.CommandContext(t.Context(), "hpcq", args...)
	command.Env = append(os.Environ(), "XDG_CONFIG_HOME="+t.TempDir(), "HPCQ_CACHE=off")
	var complaint strings.Builder
	command.Stderr = &complaint
	answer, err := command.Output()
	if err != nil {
		t.Logf("%v: %s", err, &complaint)
	}
	return string(answer)
}

// The cases say "unless it is denied" by looking behind, which Go's patterns cannot. denials hides such words instead.
const unlessDenied = `(?<!not )(?<!never )(?<!n't )`

var denials = strings.NewReplacer("not start", "not", "never start", "never", "n't start", "n't")

func TestTickets(t *testing.T) {
	matches := func(pattern, text string) bool { return regexp.MustCompile("(?i)" + pattern).MatchString(text) }
	for _, c := range readTickets(t) {
		t.Run(c.kind+"/"+c.file, func(t *testing.T) {
			t.Parallel()
			answer := c.answer(t)
			if !matches(c.wanted, answer) {
				t.Errorf("the answer lacks %s:\n%s", c.wanted, answer)
			}
			if c.unwanted != "-" && matches(strings.ReplaceAll(c.unwanted, unlessDenied, ""), denials.Replace(answer)) {
				t.Errorf("the answer has %s:\n%s", c.unwanted, answer)
			}
		})
	}
}

// verdict is what must be the same for a message and for the output in it.
type verdict struct {
	Summary, Outlook string
	Next             []string
	Job              *struct{ State string }
}

// verdicts has one for each job that why explains when it is given no id.
func verdicts(t *testing.T, file string) []verdict {
	var answer struct {
		verdict
		Diagnoses []verdict
	}
	text := ticket{file: file, args: "why --json --from {}"}.answer(t)
	if err := json.Unmarshal([]byte(text), &answer); err != nil {
		t.Fatalf("%s: %v in %q", file, err, text)
	}
	if answer.Diagnoses != nil {
		return answer.Diagnoses
	}
	return []verdict{answer.verdict}
}

func TestAPostedTicketGivesItsTwinsVerdictOrNamesWhatIsMissing(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(ticketsFolder, "*-posted.txt"))
	if len(files) == 0 {
		t.Fatal("there are no posted tickets")
	}
	for _, file := range files {
		name := filepath.Base(file)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			posted := verdicts(t, name)[0]
			clean := verdicts(t, strings.Replace(name, "-posted", "", 1))[0]
			asks := func(step string) bool { return strings.Contains(step, "Ask the sender for the output of: ") }
			isSame := posted.Summary == clean.Summary && posted.Outlook == clean.Outlook
			if !isSame && !slices.ContainsFunc(posted.Next, asks) {
				t.Errorf("as posted: %+v\nclean: %+v", posted, clean)
			}
			if clean.Job != nil && posted.Job.State != clean.Job.State && posted.Job.State != "unknown" {
				t.Errorf("it is %s as posted, and %s in the clean output", posted.Job.State, clean.Job.State)
			}
		})
	}
}
