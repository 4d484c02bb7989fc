// Package amend reads the values of a request as users type them, for flags and for the screen's form.
package amend

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"hpcq/parse/model"
)

// MaxCount keeps sums and products of a request's counts from overflowing.
const MaxCount = 100_000_000

const maxNameLength = 256

var examples = map[model.Aspect]string{
	model.TimeAspect:    "such as 90m, 4h or 2d",
	model.MemoryAspect:  "in total, such as 64G",
	model.CPUsAspect:    "in total",
	model.GPUsAspect:    "in total",
	model.QueueAspect:   "by name",
	model.QOSAspect:     "by name",
	model.AccountAspect: "by name",
}

// Example says, in a few words, what to type for an aspect.
func Example(aspect model.Aspect) string { return examples[aspect] }

// Set reads one value into an amendment.
func Set(to *model.Amendment, aspect model.Aspect, text string) error {
	var err error
	switch aspect {
	case model.TimeAspect:
		to.Time, err = Time(text)
	case model.MemoryAspect:
		to.Memory, err = someMemory(text)
	case model.CPUsAspect:
		to.CPUs, err = count(text, 1)
	case model.GPUsAspect:
		var gpus int
		gpus, err = count(text, 0)
		to.GPUs = model.Some(gpus)
	case model.QueueAspect:
		to.Queue, err = name(text)
	case model.QOSAspect:
		to.QOS, err = name(text)
	case model.AccountAspect:
		to.Account, err = name(text)
	}
	return err
}

func someMemory(text string) (model.Bytes, error) {
	size, err := Size(text)
	if err == nil && size == 0 {
		return 0, errors.New("write a size above zero")
	}
	return size, err
}

func count(text string, least int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > MaxCount {
		return 0, fmt.Errorf("write a whole number from %d to 100,000,000", least)
	}
	return n, nil
}

// name refuses what a scheduler's command would take for a flag, or for more than one word.
func name(text string) (string, error) {
	isOdd := func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }
	if text == "" || len(text) > maxNameLength || text[0] == '-' || strings.ContainsFunc(text, isOdd) {
		return "", errors.New("write a name of up to 256 characters, with no spaces, that does not start with -")
	}
	return text, nil
}

const day = 24 * time.Hour

// timeForm is some days, and then either a clock or amounts with their units: "2d", "1-12:00:00", "1h30m".
var timeForm = regexp.MustCompile(`^(?:(\d{1,4})[d-])?(?:(\d{1,5}):(\d\d):(\d\d)|((?:[\d.]+(?:h|ms|m|s))*))$`)

var errNotATime = errors.New("write a time such as 90m, 4h, 2d or 12:00:00")

// Time reads a length of time. A bare number is refused, since schedulers disagree on its unit.
func Time(text string) (time.Duration, error) {
	match := timeForm.FindStringSubmatch(strings.ToLower(text))
	if match == nil {
		return 0, errNotATime
	}
	days, _ := strconv.Atoi(match[1]) // none is 0
	hours, minutes, seconds, amounts := match[2], match[3], match[4], match[5]
	if hours != "" {
		amounts = hours + "h" + minutes + "m" + seconds + "s"
	}
	afterDays, err := time.ParseDuration("0s" + amounts)
	total := time.Duration(days)*day + afterDays
	// A limit is rounded up to a scheduler's unit, which must not overflow.
	if err != nil || total <= 0 || total+time.Minute < 0 {
		return 0, errNotATime
	}
	return total, nil
}

// maxSize is more than any cluster has, and keeps the amount from overflowing.
const maxSize = 1 << 60

var (
	sizeForm  = regexp.MustCompile(`^(\d{1,9}(?:\.\d+)?) ?([kmgt])(?:i?b)?$`)
	sizeUnits = map[string]float64{"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}
)

// Size reads an amount of memory.
func Size(text string) (model.Bytes, error) {
	match := sizeForm.FindStringSubmatch(strings.ToLower(text))
	if match == nil {
		return 0, errors.New("write a size with its unit, such as 500M or 64G")
	}
	amount, err := strconv.ParseFloat(match[1], 64)
	return model.Bytes(min(amount*sizeUnits[match[2]], maxSize)), err
}
