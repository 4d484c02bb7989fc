package export

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"sync"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
)

// Failure is an entry of "errors".
type Failure struct{ Cluster, Message string }

var failureFields = []Field[Failure]{
	{"cluster", func(f Failure) Value { return text(f.Cluster) }},
	{"message", func(f Failure) Value { return text(f.Message) }},
}

// JSON writes {"name": [records], "errors": [failures]}, a record on each line, and then what is "hidden", if anything.
func JSON[T any](
	w io.Writer, name string, fields []Field[T], records []T, failures []Failure, hidden ...scheduler.Hidden,
) error {
	return closeJSON(openJSON(w, name, fields, records, failures), hidden)
}

// closeJSON ends the object that openJSON began.
func closeJSON(out *bufio.Writer, hidden []scheduler.Hidden) error {
	if len(hidden) > 0 {
		_, _ = out.WriteString(",\n \"hidden\": ")
		_, _ = out.Write(HiddenJSON(hidden))
	}
	_, _ = out.WriteString("}\n")
	return out.Flush()
}

// openJSON leaves the object open for more keys.
func openJSON[T any](w io.Writer, name string, fields []Field[T], records []T, failures []Failure) *bufio.Writer {
	out := bufio.NewWriterSize(w, 64<<10) // it keeps the first error for Flush
	_, _ = out.WriteString(`{"` + name + `": `)
	writeArray(out, fields, records)
	_, _ = out.WriteString(",\n \"errors\": ")
	writeArray(out, failureFields, failures)
	return out
}

// Line is one record as a JSON object, with a line end.
func Line[T any](fields []Field[T], record T) []byte {
	return append(appendObject(nil, fields, record), '\n')
}

const (
	maxEncoders     = 4
	recordsPerBlock = 500
)

// writeArray has a few cores encode a block each, since nothing else is left for them to do.
func writeArray[T any](out *bufio.Writer, fields []Field[T], records []T) {
	_ = out.WriteByte('[')
	blocks := make([][]byte, min(runtime.GOMAXPROCS(0), maxEncoders))
	for done := 0; done < len(records); done += recordsPerBlock * len(blocks) {
		var encoders sync.WaitGroup
		for i := range blocks {
			start := done + i*recordsPerBlock
			encoders.Go(func() { blocks[i] = appendBlock(blocks[i][:0], fields, records, start) })
		}
		encoders.Wait()
		for _, block := range blocks {
			_, _ = out.Write(block)
		}
	}
	_ = out.WriteByte(']')
}

// appendBlock encodes the block of records that begins at start, which may lie past their end.
func appendBlock[T any](out []byte, fields []Field[T], records []T, start int) []byte {
	end := min(start+recordsPerBlock, len(records))
	keys := keysOf(fields)
	for i := start; i < end; i++ {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, "\n  "...)
		out = appendFields(out, keys, fields, records[i])
	}
	return out
}

// keysOf is what stands before each value of an object.
func keysOf[T any](fields []Field[T]) []string {
	keys := make([]string, len(fields))
	for i, field := range fields {
		keys[i] = pick.If(i == 0, `"`, `, "`) + field.Name + `": `
	}
	return keys
}

func appendObject[T any](out []byte, fields []Field[T], record T) []byte {
	return appendFields(out, keysOf(fields), fields, record)
}

func appendFields[T any](out []byte, keys []string, fields []Field[T], record T) []byte {
	out = append(out, '{')
	for i, field := range fields {
		out = append(out, keys[i]...)
		value := field.Value(record)
		out = value.appendJSON(out)
	}
	return append(out, '}')
}

func (v *Value) appendJSON(out []byte) []byte {
	switch v.kind {
	case textKind:
		return appendString(out, v.text)
	case rawJSONKind:
		return append(out, v.text...)
	case integerKind:
		return strconv.AppendInt(out, v.integer, 10)
	case timeKind:
		out = append(out, '"')
		out = v.time().AppendFormat(out, time.RFC3339)
		return append(out, '"')
	case listKind:
		return appendStrings(out, v.items)
	}
	return append(out, "null"...)
}

func (v *Value) time() time.Time { return time.Unix(v.integer, 0).UTC() }

func appendStrings(out []byte, items []string) []byte {
	out = append(out, '[')
	for i, item := range items {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = appendString(out, item)
	}
	return append(out, ']')
}

func appendString(out []byte, s string) []byte {
	for i := range len(s) {
		if needsNoEscape := s[i] >= ' ' && s[i] <= '~' && s[i] != '"' && s[i] != '\\'; !needsNoEscape {
			return appendEscaped(out, s)
		}
	}
	return appendQuoted(out, s)
}

// appendQuoted is for text that needs no escapes.
func appendQuoted(out []byte, s string) []byte {
	out = append(out, '"')
	out = append(out, s...)
	return append(out, '"')
}

func appendEscaped(out []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // a string always marshals
	for _, r := range string(quoted) {
		// JSON allows these controls as they are, and a terminal would obey them.
		isControl := r >= 0x7f && r <= 0xffff && model.Printable(string(r)) != string(r)
		if isControl {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = append(out, string(r)...)
		}
	}
	return out
}
