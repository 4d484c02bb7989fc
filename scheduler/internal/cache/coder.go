package cache

import (
	"encoding/binary"
	"hash/maphash"
	"math"

	"hpcq/parse/model"
)

// coder writes records, or reads them, so that one list of fields serves both ways. It is about three times as fast as
// encoding/gob, and the jobs that it reads share their text.
//
// A record is a bit for each field that differs from the record before, and then those fields.
type coder struct {
	data     []byte // what has been written, or what is left to read
	decoding bool
	failed   bool

	field     uint   // of the record, counted from 1
	changed   uint64 // the bits of the record that is being read
	changedAt int    // where in data are those of the record that is being written

	lastNumbers [maxFields]int64
	lastTexts   [maxFields]string
	// A text that is still in its slot is written as the slot's number.
	slots [textSlots]string
}

const (
	maxFields = 64
	textSlots = 1 << 12

	leastRecordSize = maxFields / 8
)

var slotSeed = maphash.MakeSeed()

const lengthSize = 4

// appendSection adds records that can be read without those before them.
func appendSection(data []byte, write func(*coder)) []byte {
	start := len(data)
	c := &coder{data: byteOrder.AppendUint32(data, 0)}
	write(c)
	byteOrder.PutUint32(c.data[start:], uint32(len(c.data)-start-lengthSize))
	return c.data
}

// cutSection takes the first section off the data, and gives its reader.
func cutSection(data *[]byte) *coder {
	if len(*data) < lengthSize || int64(byteOrder.Uint32(*data)) > int64(len(*data)-lengthSize) {
		return &coder{decoding: true, failed: true}
	}
	end := lengthSize + int(byteOrder.Uint32(*data))
	c := &coder{data: (*data)[lengthSize:end], decoding: true}
	*data = (*data)[end:]
	return c
}

func (c *coder) beginRecord() {
	c.field = 0
	switch {
	case !c.decoding:
		c.changedAt = len(c.data)
		c.data = byteOrder.AppendUint64(c.data, 0)
	case len(c.data) < leastRecordSize:
		c.failed, c.changed = true, 0
	default:
		c.changed = byteOrder.Uint64(c.data)
		c.data = c.data[leastRecordSize:]
	}
}

func (c *coder) markChanged() { c.data[c.changedAt+int(c.field/8)] |= 1 << (c.field % 8) }

// nextField reports false for a field that is read, and is as in the record before.
func (c *coder) nextField() bool {
	c.field++
	return !c.decoding || c.changed>>(c.field%maxFields)&1 != 0
}

func (c *coder) readNumber() int64 {
	value, size := binary.Varint(c.data)
	c.failed = c.failed || size <= 0
	c.data = c.data[max(0, size):]
	return value
}

// passNumber writes the value, or reads one in its place.
func (c *coder) passNumber(value int64) int64 {
	last := &c.lastNumbers[c.field]
	switch {
	case c.decoding:
		*last += c.readNumber()
	case value != *last:
		c.markChanged()
		c.data = binary.AppendVarint(c.data, value-*last)
		*last = value
	}
	return *last
}

// writeText gives a slot's number, which is inverted if the slot's new text follows.
func (c *coder) writeText(value string) {
	slot := int64(maphash.String(slotSeed, value) % textSlots)
	if c.slots[slot] == value {
		c.data = binary.AppendVarint(c.data, slot)
		return
	}
	c.slots[slot] = value
	c.data = binary.AppendVarint(c.data, ^slot)
	c.data = binary.AppendVarint(c.data, int64(len(value)))
	c.data = append(c.data, value...)
}

func (c *coder) readText() string {
	slot := c.readNumber()
	if slot >= 0 {
		return c.slots[slot%textSlots]
	}
	size := c.readNumber()
	if size < 0 || size > int64(len(c.data)) {
		c.failed = true
		return ""
	}
	value := string(c.data[:size])
	c.data = c.data[size:]
	c.slots[^slot%textSlots] = value
	return value
}

// These take a field's address. They write to it only when decoding, since a job is shared between goroutines, and
// then only if it has changed: each record must be read over the one before.

func texts(c *coder, fields ...*string) {
	for _, field := range fields {
		switch {
		case !c.nextField():
		case c.decoding:
			*field = c.readText()
		case *field != c.lastTexts[c.field]:
			c.markChanged()
			c.writeText(*field)
			c.lastTexts[c.field] = *field
		}
	}
}

func numbers[T ~int | ~int32 | ~int64 | ~uint8](c *coder, fields ...*T) {
	for _, field := range fields {
		if !c.nextField() {
			continue
		}
		value := c.passNumber(int64(*field))
		if c.decoding {
			*field = T(value)
		}
	}
}

func fraction(c *coder, field *float64) {
	bits := int64(math.Float64bits(*field))
	numbers(c, &bits)
	if c.decoding {
		*field = math.Float64frombits(uint64(bits))
	}
}

func optionals[T ~int | ~int64](c *coder, fields ...*model.Opt[T]) {
	for _, field := range fields {
		if !c.nextField() {
			continue
		}
		// Zero stands for unknown, so the values from zero up are one more.
		plain := int64(field.Or(-1))
		if plain >= 0 || !field.Known() {
			plain++
		}
		plain = c.passNumber(plain)
		switch {
		case !c.decoding:
		case plain == 0:
			*field = model.Opt[T]{}
		case plain < 0:
			*field = model.Some(T(plain))
		default:
			*field = model.Some(T(plain - 1))
		}
	}
}

func flags(c *coder, fields ...*bool) {
	if !c.nextField() {
		return
	}
	var bits int64
	for i, field := range fields {
		if *field {
			bits |= 1 << i
		}
	}
	bits = c.passNumber(bits)
	for i, field := range fields {
		if c.decoding {
			*field = bits&(1<<i) != 0
		}
	}
}
