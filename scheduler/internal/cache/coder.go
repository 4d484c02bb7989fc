package cache

import (
	"encoding/binary"
	"hash/maphash"
	"math"

	"hpcq/parse/model"
)

// coder writes records, or reads them, so that one list of fields serves both ways. It is several times as fast as
// encoding/gob, and jobs that it reads share their text.
//
// A record is a bit for each field that differs from the record before, and then those fields.
type coder struct {
	data     []byte // what has been written, or what is left to read
	decoding bool
	failed   bool

	field     int    // of the record, counted from 0
	changed   uint64 // the bits of the record that is being read
	changedAt int    // where in data are those of the record that is being written

	lastNumbers [maxFields]int64
	lastTexts   [maxFields]string
	// A text that is still in its slot is written as the slot's number.
	slots [textSlots]string
}

const (
	maxFields = 64
	textSlots = 1 << 13
)

var slotSeed = maphash.MakeSeed()

func (c *coder) beginRecord() {
	const size = maxFields / 8
	c.field = -1
	switch {
	case !c.decoding:
		c.changedAt = len(c.data)
		c.data = byteOrder.AppendUint64(c.data, 0)
	case len(c.data) < size:
		c.failed, c.changed = true, 0
	default:
		c.changed = byteOrder.Uint64(c.data)
		c.data = c.data[size:]
	}
}

func (c *coder) markChanged()    { c.data[c.changedAt+c.field/8] |= 1 << (c.field % 8) }
func (c *coder) isChanged() bool { return c.changed&(1<<c.field) != 0 }

func (c *coder) readNumber() int64 {
	value, size := binary.Varint(c.data)
	c.failed = c.failed || size <= 0
	c.data = c.data[max(0, size):]
	return value
}

// nextNumber writes the value, or reads one in its place.
func (c *coder) nextNumber(value int64) int64 {
	c.field++
	last := &c.lastNumbers[c.field]
	switch {
	case c.decoding && c.isChanged():
		*last += c.readNumber()
	case !c.decoding && value != *last:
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

// These take a field's address. They write to it only when decoding: a job is shared between goroutines.

func text(c *coder, field *string) {
	c.field++
	last := &c.lastTexts[c.field]
	switch {
	case c.decoding:
		if c.isChanged() {
			*last = c.readText()
		}
		*field = *last
	case *field != *last:
		c.markChanged()
		c.writeText(*field)
		*last = *field
	}
}

func number[T ~int | ~int32 | ~int64 | ~uint8](c *coder, field *T) {
	value := c.nextNumber(int64(*field))
	if c.decoding {
		*field = T(value)
	}
}

func fraction(c *coder, field *float64) {
	bits := c.nextNumber(int64(math.Float64bits(*field)))
	if c.decoding {
		*field = math.Float64frombits(uint64(bits))
	}
}

func optionals[T ~int | ~int64](c *coder, fields ...*model.Opt[T]) {
	for _, field := range fields {
		// Zero stands for unknown, so the values from zero up are one more.
		plain := int64(field.Or(-1))
		if plain >= 0 || !field.Known() {
			plain++
		}
		plain = c.nextNumber(plain)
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
	var bits int64
	for i, field := range fields {
		if *field {
			bits |= 1 << i
		}
	}
	bits = c.nextNumber(bits)
	for i, field := range fields {
		if c.decoding {
			*field = bits&(1<<i) != 0
		}
	}
}
