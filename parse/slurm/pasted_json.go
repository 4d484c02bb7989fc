package slurm

import (
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
)

var jsonStart = lazy.Compile(`^\s*\{\s*"(meta|jobs"\s*:\s*\[|nodes"\s*:\s*\[|sinfo|errors|last_update)`)

// findJSON takes the output of --json, to say why it is not read.
func findJSON(passage saved.Passage) (saved.Block, bool) {
	const linesToProve = 4
	lines := passage.Lines
	if !strings.HasPrefix(strings.TrimSpace(lines[0]), "{") ||
		!jsonStart.MatchString(strings.Join(lines[:min(len(lines), linesToProve)], "\n")) {
		return saved.Block{}, false
	}
	end := 1
	for end < len(lines) && (lines[end] == "" || strings.ContainsAny(lines[end][:1], " \t{}[]\"")) {
		end++
	}
	refusal := saved.Refuse("hpcq does not read Slurm's --json, which changes between versions; " +
		"save the output of squeue, sinfo or sacct -P instead")
	return saved.Block{Lines: end, Name: "Slurm's --json", Text: strings.Join(lines[:end], "\n"), Read: refusal}, true
}
