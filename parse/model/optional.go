package model

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"time"
)

// Opt is a whole number that may be unknown. The zero Opt is unknown.
type Opt[T ~int | ~int64] struct {
	// Values from 0 up are stored plus one, which halves the size of a job's numbers.
	biased T
}

// Some returns a known value.
func Some[T ~int | ~int64](value T) Opt[T] {
	if value >= 0 && value+1 > 0 {
		value++
	}
	return Opt[T]{value}
}

// Known reports whether there is a value.
func (o Opt[T]) Known() bool { return o.biased != 0 }

// Get returns the value and whether there is one.
func (o Opt[T]) Get() (T, bool) { return o.Or(0), o.Known() }

// Or returns the value, or fallback when it is unknown.
func (o Opt[T]) Or(fallback T) T {
	switch {
	case o.biased > 0:
		return o.biased - 1
	case o.biased == 0:
		return fallback
	}
	return o.biased
}

// Plus adds two values. The sum is unknown only if both are.
func (o Opt[T]) Plus(other Opt[T]) Opt[T] {
	if !o.Known() && !other.Known() {
		return o
	}
	return Some(o.Or(0) + other.Or(0))
}

// Times scales a known value.
func (o Opt[T]) Times(factor int) Opt[T] {
	if !o.Known() {
		return o
	}
	return Some(o.Or(0) * T(factor))
}

// String is the value in decimal, or empty when it is unknown.
func (o Opt[T]) String() string {
	if !o.Known() {
		return ""
	}
	return strconv.FormatInt(int64(o.Or(0)), 10)
}

// MarshalJSON writes an unknown value as null.
func (o Opt[T]) MarshalJSON() ([]byte, error) {
	if !o.Known() {
		return []byte("null"), nil
	}
	return []byte(o.String()), nil
}

// GobEncode lets encoding/gob keep the value.
func (o Opt[T]) GobEncode() ([]byte, error) { return binary.AppendVarint(nil, int64(o.biased)), nil }

// GobDecode reads what GobEncode wrote.
func (o *Opt[T]) GobDecode(data []byte) error {
	biased, err := binary.ReadVarint(bytes.NewReader(data))
	o.biased = T(biased)
	return err
}

// Time is a moment in seconds since 1970. Zero is unknown.
type Time int64

// TimeOf converts a time.Time.
func TimeOf(t time.Time) Time { return Time(t.Unix()) }

// Known reports whether the moment is set.
func (t Time) Known() bool { return t != 0 }

// In is the moment on the clocks of a zone.
func (t Time) In(zone *time.Location) time.Time { return time.Unix(int64(t), 0).In(zone) }

// Since is the time from earlier to t. It is unknown if either is, or if they are out of order.
func (t Time) Since(earlier Time) Opt[time.Duration] {
	if !t.Known() || !earlier.Known() || t < earlier {
		return Opt[time.Duration]{}
	}
	return Some(time.Duration(t-earlier) * time.Second)
}
