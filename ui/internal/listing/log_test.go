package listing

import (
	"strings"
	"testing"
)

func TestLogsKeepColourAndLoseOtherEscapes(t *testing.T) {
	for text, want := range map[string]string{
		"10%\r50%\r100%\ndone\r\n":                   "100%|done",
		"\x1b[32mok\x1b[0m\x1b[2J\x1b]0;title\a\a\n": "\x1b[32mok\x1b[0m\x1b[m",
		"\x1b]52;c;never closed\nnext\n":             "|next",
		"a\tb\xff\u202e":                             "a       b\ufffd",
	} {
		if got := strings.Join(LogLines(text, 80), "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
