package script

import (
	"strings"

	"hpcq/parse/model"
)

// checkBytes finds what is wrong with how a script was saved. It reports whether it is text at all.
func (d Dialect) checkBytes(text string, findings *Findings) bool {
	if at := strings.IndexByte(text, 0); at >= 0 {
		findings.Fail(lineAt(text, at), model.BadEncoding,
			"the file holds NUL bytes: it is a program, or saved as UTF-16",
			"Save the script as UTF-8, with no byte-order mark.")
		return false
	}
	text, marked := strings.CutPrefix(text, byteOrderMark)
	if marked {
		d.findMark(findings)
	}
	const toUnix = "Save it with Unix (LF) line ends"
	if at := strings.Index(text, "\r\n"); at >= 0 {
		findings.Fail(lineAt(text, at), model.BadLineEnds, "the script has Windows (CRLF) line ends",
			toUnix+", or run dos2unix on it.")
	} else if strings.Contains(text, "\r") && !strings.Contains(text, "\n") {
		findings.Fail(1, model.BadLineEnds, "the script has old Mac (CR) line ends", toUnix+".")
	}
	if d == sbatch && !strings.HasPrefix(text, "#!") {
		findings.Fail(1, model.BadInterpreter, "sbatch refuses a script that does not start with #!",
			"Make #!/bin/bash its very first line.")
	}
	return true
}

func (d Dialect) findMark(findings *Findings) {
	const words, next = "the script starts with a byte-order mark, ", "Save it as UTF-8 without one."
	switch {
	case d == sbatch:
		findings.Fail(1, model.BadEncoding, words+"so sbatch finds no #! line and refuses it", next)
	case d.anywhere:
		findings.Warn(1, model.BadEncoding, words+"which hides its #! line", next)
	default:
		findings.Fail(1, model.BadEncoding, words+"which qsub takes for a command, so it reads no directive", next)
	}
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
