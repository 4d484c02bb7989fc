package backendtest

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// WriteFile makes a file, with its folders, that was last written at a time in epoch seconds.
func WriteFile(t *testing.T, file, text string, written int64) {
	t.Helper()
	at := time.Unix(written, 0)
	err := errors.Join(
		os.MkdirAll(filepath.Dir(file), 0o700),
		os.WriteFile(file, []byte(text), 0o600),
		os.Chtimes(file, at, at),
	)
	if err != nil {
		t.Fatal(err)
	}
}
