package parse

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"hpcq/parse/model"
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
			if refusal := expectedRefusal(command, records); refusal != "" {
				if err == nil || !strings.Contains(err.Error(), refusal) {
					t.Fatalf("got error %v, want %q", err, refusal)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			got, total := countRawStates(out, kind)
			statesDiffer := states != "-" && !maps.Equal(got, parseCounts(states))
			if strconv.Itoa(total) != records || statesDiffer {
				t.Errorf("got %d records, %v; want %s, %s", total, got, records, states)
			}
		})
	}
}

func expectedRefusal(command, records string) string {
	for phrase, refusal := range refusals {
		if strings.Contains(command, phrase) {
			return refusal
		}
	}
	if records == "0" {
		return "does not exist"
	}
	return ""
}

func countRawStates(out *model.Listing, kind string) (counts map[string]int, total int) {
	counts = map[string]int{}
	if kind == "nodes" {
		for _, node := range out.Nodes {
			counts[strings.ReplaceAll(node.RawState, ",", "+")]++
		}
		return counts, len(out.Nodes)
	}
	for _, job := range out.Jobs {
		counts[job.RawState]++
	}
	return counts, len(out.Jobs)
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
