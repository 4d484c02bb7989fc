package parse

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"hpcq/internal/pick"
)

// The corpus is other people's data, so it stays outside the project.
const corpus = "../../shared/corpus"

// refusals holds the files that are not of a format that hpcq reads, with what it must say of each.
var refusals = map[string]string{
	"--json": "Slurm's --json", "--noheader": "without its header", "show partition": "partitions",
	"-g c": "summary of queues", "-f -Q": "describes queues", "accounting log": "not scheduler output",
}

func TestCorpus(t *testing.T) {
	index, err := os.ReadFile(filepath.Join(corpus, "INDEX.tsv"))
	if err != nil {
		t.Skip("there is no corpus beside the project")
	}
	for _, line := range strings.Split(strings.TrimSpace(string(index)), "\n")[1:] {
		entry := strings.Split(line, "\t")
		file, command, kind, records, states := entry[0], entry[2], entry[3], entry[4], entry[5]
		t.Run(file, func(t *testing.T) {
			out, err := read(corpusText(t, file))
			refusal := pick.If(records == "0", "does not exist", "")
			for phrase, words := range refusals {
				if strings.Contains(command, phrase) {
					refusal = words
				}
			}
			if refusal != "" || err != nil {
				if refusal == "" || err == nil || !strings.Contains(err.Error(), refusal) {
					t.Fatalf("got error %v, want %q", err, refusal)
				}
				return
			}
			got, total := map[string]int{}, len(out.Jobs)
			for _, job := range out.Jobs {
				got[job.RawState]++
			}
			if kind == "nodes" {
				got, total = map[string]int{}, len(out.Nodes)
				for _, node := range out.Nodes {
					got[strings.ReplaceAll(node.RawState, ",", "+")]++
				}
			}
			if strconv.Itoa(total) != records || states != "-" && !maps.Equal(got, parseCounts(states)) {
				t.Errorf("got %d records, %v; want %s, %s", total, got, records, states)
			}
		})
	}
}

func corpusText(t *testing.T, file string) string {
	text, err := os.ReadFile(filepath.Join(corpus, file))
	if err != nil {
		t.Fatal(err)
	}
	if !strings.HasSuffix(file, ".wrapped.json") {
		return string(text)
	}
	var wrapped struct{ Stdout string }
	if err := json.Unmarshal(text, &wrapped); err != nil {
		t.Fatal(err)
	}
	return wrapped.Stdout
}

func parseCounts(list string) map[string]int {
	counts := map[string]int{}
	for entry := range strings.SplitSeq(list, ",") {
		state, n, _ := strings.Cut(entry, "=")
		counts[state], _ = strconv.Atoi(n)
	}
	return counts
}
