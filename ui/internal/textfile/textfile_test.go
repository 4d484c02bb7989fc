package textfile

import (
	"errors"
	"strings"
	"testing"
)

func TestTheLimitIsOnTheDecodedText(t *testing.T) {
	for _, saved := range []string{"abc", "\ufeffabc", "\xff\xfea\x00b\x00c\x00", "\xfe\xff\x00a\x00b\x00c"} {
		if text, err := Read(strings.NewReader(saved), 3); err != nil || string(text) != "abc" {
			t.Errorf("%q: got %q, %v", saved, text, err)
		}
		if text, err := Read(strings.NewReader(saved), 2); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%q over the limit: got %q, %v", saved, text, err)
		}
	}
}
