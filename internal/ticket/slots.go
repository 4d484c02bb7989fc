package ticket

import (
	"slices"
	"strconv"
	"time"

	"hpcq/parse/model"
)

// slot ties a label to a field, so that one list of them serves the writer and the reader.
type slot struct {
	label string
	// values is empty for a field that is not set.
	values func() []string
	// take reports whether the value is one that the field can have.
	take func(value string) bool
	// exact says that a part of the value would be a wrong one, so it is left out where it cannot be whole.
	exact bool
}

// single is the slot of a field that is left out while it is zero.
func single[T comparable](label string, field *T, format func(T) string, parse func(string) (T, bool)) slot {
	return slot{
		label: label,
		values: func() []string {
			var zero T
			if *field == zero {
				return nil
			}
			return []string{format(*field)}
		},
		take: func(value string) (ok bool) {
			*field, ok = parse(value)
			return ok
		},
	}
}

func text[T ~string](label string, field *T) slot {
	return single(label, field, func(t T) string { return string(t) }, func(s string) (T, bool) { return T(s), true })
}

func exactly(s slot) slot {
	s.exact = true
	return s
}

func texts(label string, field *[]string) slot {
	return slot{
		label:  label,
		values: func() []string { return *field },
		take: func(value string) bool {
			*field = append(*field, value)
			return true
		},
	}
}

func flag(label string, field *bool) slot {
	const yes = "yes"
	return single(label, field, func(bool) string { return yes }, func(s string) (bool, bool) { return true, s == yes })
}

// code is the slot of one of the model's constants, to which later releases only add.
func code[T ~uint8](label string, field *T, highest T) slot {
	parse := func(s string) (T, bool) {
		n, err := strconv.ParseUint(s, 10, 8)
		return T(n), err == nil && T(n) <= highest
	}
	return single(label, field, func(n T) string { return strconv.Itoa(int(n)) }, parse)
}

func number(label string, field *model.Opt[int]) slot {
	parse := func(s string) (model.Opt[int], bool) {
		n, err := strconv.Atoi(s)
		return model.Some(n), err == nil
	}
	return single(label, field, model.Opt[int].String, parse)
}

const sizeUnits = "BKMGT"

// size is written in the largest unit that loses nothing.
func size(label string, field *model.Opt[model.Bytes]) slot {
	format := func(size model.Opt[model.Bytes]) string {
		n, unit := int64(size.Or(0)), 0
		for ; n != 0 && n%1024 == 0 && unit < len(sizeUnits)-1; unit++ {
			n /= 1024
		}
		return strconv.FormatInt(n, 10) + sizeUnits[unit:unit+1]
	}
	parse := func(s string) (model.Opt[model.Bytes], bool) {
		last := max(0, len(s)-1)
		n, err := strconv.ParseInt(s[:last], 10, 64)
		if err != nil {
			return model.Opt[model.Bytes]{}, false
		}
		unit := slices.Index([]byte(sizeUnits), s[last])
		return model.Some(model.Bytes(n << (10 * max(0, unit)))), unit >= 0
	}
	return single(label, field, format, parse)
}

func parseDuration(s string) (time.Duration, bool) {
	d, err := time.ParseDuration(s)
	return d, err == nil
}

func span(label string, field *model.Opt[time.Duration]) slot {
	parse := func(s string) (model.Opt[time.Duration], bool) {
		d, ok := parseDuration(s)
		return model.Some(d), ok
	}
	return single(label, field, func(d model.Opt[time.Duration]) string { return d.Or(0).String() }, parse)
}

const timeLayout = "2006-01-02 15:04:05 -0700"

func formatTime(t time.Time) string { return t.Format(timeLayout) }

func parseTime(s string) (time.Time, bool) {
	t, err := time.ParseInLocation(timeLayout, s, time.UTC)
	return t, err == nil
}

func moment(label string, field *model.Time, zone *time.Location) slot {
	parse := func(s string) (model.Time, bool) {
		t, ok := parseTime(s)
		return model.TimeOf(t), ok
	}
	return single(label, field, func(t model.Time) string { return formatTime(t.In(zone)) }, parse)
}

func tasks(label string, field *model.TaskSet) slot {
	return slot{
		label:  label,
		values: func() []string { return []string{field.String()} },
		take: func(value string) (ok bool) {
			*field, ok = model.ParseTasks(value)
			return ok
		},
	}
}

func parseWarningKind(name string) (model.WarningKind, bool) {
	at := slices.Index(model.Names(model.WarningKinds()), name)
	return model.WarningKind(at), at >= 0
}
