package export

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"hpcq/parse/model"
)

// CSV writes a header and a line for each record.
func CSV[T any](w io.Writer, fields []Field[T], records []T) error {
	out := csv.NewWriter(w) // it keeps the first error for Error
	_ = out.Write(Names(fields))
	cells := make([]string, len(fields))
	for _, record := range records {
		for i, field := range fields {
			cells[i] = field.Value(record).cell()
		}
		_ = out.Write(cells)
	}
	out.Flush()
	return out.Error()
}

func (v Value) cell() string {
	switch v.kind {
	case textKind:
		return textCell(v.text)
	case rawJSONKind:
		return v.text
	case integerKind:
		return strconv.FormatInt(v.integer, 10)
	case timeKind:
		return v.time().Format(time.RFC3339)
	case listKind:
		return textCell(strings.Join(v.items, " "))
	}
	return ""
}

// textCell keeps text from being run as a formula by a spreadsheet.
func textCell(text string) string {
	cell := model.Printable(text)
	trimmed := strings.TrimSpace(cell)
	if startsFormula := trimmed != "" && strings.ContainsRune("=+-@", rune(trimmed[0])); startsFormula {
		return "'" + cell
	}
	return cell
}
