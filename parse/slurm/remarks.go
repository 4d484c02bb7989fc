package slurm

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
)

var stateAndTime = lazy.Compile(`\s[A-Z_]+\s+` + timeUsed + `(\s|$)`)

// isShifted reports whether words that were added to a row have pushed its cells into other columns.
func isShifted(rec *record, fields []field) bool {
	state := rec[fieldState]
	isNoState := state != "" && readState(state) == meaning{} && !stateShape.MatchString(state)
	lacksTime := rec[fieldElapsed] == "" && slices.Contains(fields, fieldElapsed)
	return isNoState || lacksTime && stateAndTime.MatchString(rec[fieldName])
}

// isRemark tells words such as "25 more" or "200 jobs pending", which may fit a table's first columns, from a row.
// Slurm leaves neither a state nor an exit code blank.
func isRemark(rec *record, fields []field) bool {
	lacks := func(f field) bool { return rec[f] == "" && slices.Contains(fields, f) }
	return lacks(fieldState) || lacks(fieldExit)
}

// withoutRemark ends a reason at the bracket that closes it.
func withoutRemark(cell string) string {
	if !strings.HasPrefix(cell, "(") {
		return cell
	}
	for at := range len(cell) {
		if strings.HasPrefix(cell[at:], ") ") && !hasOpenBracket(cell[:at+1]) {
			return cell[:at+1]
		}
	}
	return cell
}
