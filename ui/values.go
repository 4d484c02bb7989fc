package ui

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"hpcq/parse/model"
)

const day = 24 * time.Hour

// timeFlag is a length of time. A bare number is refused, since schedulers disagree on its unit.
type timeFlag time.Duration

// timeForm is some days, and then either a clock or amounts with their units: "2d", "1-12:00:00", "1h30m".
var timeForm = regexp.MustCompile(`^(?:(\d{1,4})[d-])?(?:(\d{1,5}):(\d\d):(\d\d)|((?:[\d.]+(?:h|ms|m|s))*))$`)

var errNotATime = errors.New("write a time such as 90m, 4h, 2d or 12:00:00")

func (f *timeFlag) Set(text string) error {
	match := timeForm.FindStringSubmatch(strings.ToLower(text))
	if match == nil {
		return errNotATime
	}
	days, _ := strconv.Atoi(match[1]) // none is 0
	hours, minutes, seconds, amounts := match[2], match[3], match[4], match[5]
	if hours != "" {
		amounts = hours + "h" + minutes + "m" + seconds + "s"
	}
	afterDays, err := time.ParseDuration("0s" + amounts)
	total := time.Duration(days)*day + afterDays
	if err != nil || total <= 0 {
		return errNotATime
	}
	*f = timeFlag(total)
	return nil
}

func (f *timeFlag) String() string {
	if *f == 0 {
		return "0"
	}
	return model.Span(time.Duration(*f))
}

func (*timeFlag) Type() string { return "TIME" }

// sizeFlag is an amount of memory.
type sizeFlag model.Bytes

// maxSize is more than any cluster has, and keeps the amount from overflowing.
const maxSize = 1 << 60

var (
	sizeForm  = regexp.MustCompile(`^(\d{1,9}(?:\.\d+)?) ?([kmgt])(?:i?b)?$`)
	sizeUnits = map[string]float64{"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}
)

func (f *sizeFlag) Set(text string) error {
	match := sizeForm.FindStringSubmatch(strings.ToLower(text))
	if match == nil {
		return errors.New("write a size with its unit, such as 500M or 64G")
	}
	amount, err := strconv.ParseFloat(match[1], 64)
	if err != nil {
		return err
	}
	*f = sizeFlag(min(amount*sizeUnits[match[2]], maxSize))
	return nil
}

func (f *sizeFlag) String() string { return strconv.FormatInt(int64(*f), 10) }

func (*sizeFlag) Type() string { return "SIZE" }
