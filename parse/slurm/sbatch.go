package slurm

import (
	"iter"
	"slices"
	"strings"
)

// sbatchSwitches are the common options that take no value.
var sbatchSwitches = []string{
	"-Q", "-H", "-W", "-v", "-O", "-s", "-k", "--parsable", "--quiet", "--hold", "--wait", "--verbose",
	"--exclusive", "--requeue", "--no-requeue", "--contiguous", "--overcommit", "--oversubscribe",
}

// sbatchOptions yields the options, with their values, that follow the first word of a command line or a directive.
// What follows the script belongs to the script.
func sbatchOptions(words []string) iter.Seq2[string, string] {
	return func(yield func(option, value string) bool) {
		for i := 1; i < len(words); i++ {
			startsScript := words[i][0] != '-' || isWrap(words[i])
			if startsScript {
				return
			}
			option, value, joined := splitOption(words[i])
			awaitsValue := !joined && !slices.Contains(sbatchSwitches, option)
			if awaitsValue && i+1 < len(words) && words[i+1][0] != '-' {
				i++
				value = words[i]
			}
			if !yield(option, value) {
				return
			}
		}
	}
}

func isWrap(word string) bool { return strings.HasPrefix(word, "--wrap") }

// splitOption parts an option from a value in the same word, as in "--output=log" and "-olog".
func splitOption(word string) (option, value string, joined bool) {
	if !strings.HasPrefix(word, "--") && len(word) > 2 {
		return word[:2], word[2:], true
	}
	return strings.Cut(word, "=")
}
