package refusal

import (
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/model"
)

// opensQuote is a quotation mark, and the few words that may stand between it and a known message.
var opensQuote = lazy.Compile(`(?:^|[\s(])\**["'\x60“‘]\**(?:[^\s"\x60”]+ ){0,3}$`)

// QuotedIn finds a message of Grid Engine's that prose has in quotation marks, without the words that would prove
// that no job was made. Both results are empty if there is none.
func QuotedIn(prose string) (words, why string) {
	// A short message may be anyone's words.
	const farthest, fewestWords = 16 << 10, 5
	for line := range strings.Lines(prose[:min(len(prose), farthest)]) {
		if len(line) > longestLine || !strings.ContainsAny(line, "\"'`“‘") {
			continue
		}
		found, ok := lookUp(line, qsub)
		if !ok || found.scheduler() != model.GridEngine || found.Unsure {
			continue
		}
		words = line[found.start:found.end]
		if len(strings.Fields(words)) >= fewestWords && opensQuote.MatchString(line[:found.start]) {
			refusal := model.Refusal{Program: qsub}
			found.explain(&refusal)
			return words, refusal.Why
		}
	}
	return "", ""
}
