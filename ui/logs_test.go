package ui

import "testing"

func TestLastLines(t *testing.T) {
	for _, test := range []struct {
		text  string
		count int
		want  string
	}{
		{"a\nb\nc\n", 2, "b\nc\n"},
		{"a\nb\nc", 1, "c"},
		{"a\n\n\n", 2, "\n\n"},
		{"a\nb\n", 2, "a\nb\n"},
		{"a\n", 0, ""},
		{"", 3, ""},
	} {
		if got, _ := lastLines(test.text, test.count); got != test.want {
			t.Errorf("%d of %q: got %q", test.count, test.text, got)
		}
	}
}
