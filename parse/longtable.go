package parse

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"time"

	"hpcq/parse/model"
)

const (
	// sampleSize is how much of a text is parsed to learn whether each of its rows is a record.
	sampleSize = 128 << 10
	// maxHeldBack is how much of a pipe is kept while its rows are counted.
	maxHeldBack = 256 << 20
)

// RefuseLongTable fails for a table of too many rows, which are counted much faster than they are parsed.
// Otherwise it returns the whole input again. Whatever it cannot count meets the same limit as it is parsed.
func RefuseLongTable(input io.Reader) (io.Reader, error) { return refuseOver(model.MaxRecords, input) }

func refuseOver(maxRows int, input io.Reader) (io.Reader, error) {
	if file, isFile := input.(io.ReaderAt); isFile {
		if _, err := file.ReadAt(make([]byte, 1), 0); err == nil { // it fails for a pipe
			size := sizeOf(input)
			return input, countRows(io.NewSectionReader(file, 0, size), maxRows, size)
		}
	}
	pipe := &heldBack{input: input}
	err := countRows(io.LimitReader(pipe, maxHeldBack), maxRows, maxHeldBack)
	return pipe.again(), err
}

// sizeOf is the most that the input can hold.
func sizeOf(input io.Reader) int64 {
	if file, isFile := input.(fs.File); isFile {
		info, err := file.Stat()
		if err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return math.MaxInt64
}

// countRows gives up early if too many rows would not fit in room bytes.
func countRows(input io.Reader, maxRows int, room int64) error {
	lines := bufio.NewReaderSize(input, sampleSize)
	sample, err := lines.Peek(sampleSize)
	if err != nil {
		return nil //nolint:nilerr // it is short, or its parser will meet the fault
	}
	sample = sample[:bytes.LastIndexByte(sample, '\n')+1]
	rows := rowsIn(sample)
	if rows == 0 || int64(sampleSize/rows)*int64(maxRows) > room || !areRecords(sample, rows) {
		return nil
	}
	// The head of the table, and a message around it, have lines that are no records.
	const spareRows = 1000
	for rows, err = 0, nil; err == nil; {
		var line []byte
		line, err = lines.ReadSlice('\n')
		if isRow(line) {
			rows++
		}
		if rows > maxRows+spareRows {
			return model.ErrTooManyRecords
		}
	}
	return nil
}

func rowsIn(sample []byte) int {
	rows := 0
	for line := range bytes.Lines(sample) {
		if isRow(line) {
			rows++
		}
	}
	return rows
}

// areRecords reports whether nearly all of the sample's rows are.
func areRecords(sample []byte, rows int) bool {
	found, _ := readMessage(bytes.NewReader(sample), time.UTC, "")
	records := 0
	for _, part := range found.Parts {
		records += len(part.Listing.Jobs) + len(part.Listing.Nodes)
	}
	const nearlyAll = 0.9
	return float64(records) >= nearlyAll*float64(rows)
}

// isRow takes any line with a digit, unless it is a step of a job in sacct.
func isRow(line []byte) bool {
	cells := bytes.TrimLeft(line, " \t>")
	first := cells
	if end := bytes.IndexAny(cells, " \t|"); end >= 0 {
		first = cells[:end]
	}
	return bytes.ContainsAny(cells, "0123456789") && !isStep(first)
}

func isStep(id []byte) bool {
	job, step, hasDot := bytes.Cut(id, []byte("."))
	if !hasDot || len(bytes.Trim(job, "0123456789_+")) > 0 {
		return false
	}
	step = bytes.TrimSuffix(step, []byte("+")) // sacct cuts a long id
	isNumbered := len(bytes.Trim(step, "0123456789")) == 0
	isStartOf := func(name string) bool { return bytes.HasPrefix([]byte(name), step) }
	return isNumbered || isStartOf("batch") || isStartOf("extern")
}

// heldBack keeps what is read of a pipe, in pieces that are freed one by one as they are read again.
type heldBack struct {
	input    io.Reader
	pieces   []io.Reader
	hasEnded bool
}

func (h *heldBack) Read(p []byte) (int, error) {
	n, err := h.input.Read(p)
	h.pieces = append(h.pieces, bytes.NewReader(bytes.Clone(p[:n])))
	h.hasEnded = errors.Is(err, io.EOF)
	return n, err
}

// again is the input from its start. A terminal that has ended would wait for more, so it is not asked.
func (h *heldBack) again() io.Reader {
	if h.hasEnded {
		return io.MultiReader(h.pieces...)
	}
	return io.MultiReader(append(h.pieces, h.input)...)
}
