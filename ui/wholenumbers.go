package ui

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// maxExactFloat is the last of the whole numbers that a float holds without a gap.
const maxExactFloat = 1 << 53

// withWholeNumbers writes 64 for each 64.0 or 6.4e1 in JSON, which is how pandas and R save a count.
func withWholeNumbers(text []byte) []byte {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var rewritten []byte
	copied := 0
	for {
		token, err := decoder.Token()
		if err != nil {
			// A mistake is left for the real decoding to tell.
			return append(rewritten, text[copied:]...)
		}
		number, _ := token.(json.Number)
		if !strings.ContainsAny(number.String(), ".eE") {
			continue
		}
		value, err := number.Float64()
		if err != nil || value != math.Trunc(value) || math.Abs(value) > maxExactFloat {
			continue
		}
		end := int(decoder.InputOffset())
		rewritten = append(rewritten, text[copied:end-len(number)]...)
		rewritten = strconv.AppendInt(rewritten, int64(value), 10)
		copied = end
	}
}
