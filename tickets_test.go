package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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

func TestTickets(t *testing.T) {
	matches := func(pattern, text string) bool { return regexp.MustCompile("(?i)" + pattern).MatchString(text) }
	for _, c := range readTickets(t) {
		t.Run(c.kind+"/"+c.file, func(t *testing.T) {
			if c.kind == "paste" {
				t.Skip("hpcq does not answer this kind yet")
			}
			answer := c.answer(t)
			if !matches(c.wanted, answer) {
				t.Errorf("the answer lacks %s:\n%s", c.wanted, answer)
			}
			if c.unwanted != "-" && matches(c.unwanted, answer) {
				t.Errorf("the answer has %s:\n%s", c.unwanted, answer)
			}
		})
	}
}
