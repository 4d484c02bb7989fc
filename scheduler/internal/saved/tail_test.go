package saved

import (
	"strings"
	"testing"
	"testing/iotest"
)

func TestATailHasTheEndOfAnyLength(t *testing.T) {
	const size, letters = 4, "abcdefghijklmnopqrstuvwxyz"
	for length := range len(letters) {
		tail := NewTail(iotest.OneByteReader(strings.NewReader(letters[:length])), size)
		got, err := tail.End()
		if want := letters[max(0, length-size):length]; got != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}
