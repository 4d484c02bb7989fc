// Package textfile reads the files that users write by hand, in whatever encoding their editor marked.
package textfile

import (
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLarge says that the text is over the limit.
var ErrTooLarge = errors.New("the text is too large")

// Read returns at most limit bytes of text, as UTF-8 without a byte-order mark.
func Read(r io.Reader, limit int) ([]byte, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, int64(limit)+1))
	if len(text) > limit {
		return nil, ErrTooLarge
	}
	return text, err
}

// ReadFile is Read for the file with that name.
func ReadFile(name string, limit int) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return Read(file, limit)
}
