package ui

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"hpcq/parse/model"
)

// span is a flag for a length of time. A bare number is refused, since Slurm would read minutes and PBS seconds.
type span time.Duration

var spanForms = regexp.MustCompile(`^(?:(\d{1,4})[d-])?(?:(\d{1,5}):(\d\d):(\d\d)|((?:[\d.]+(?:h|ms|m|s))*))$`)

func (s *span) Set(text string) error {
	parts := spanForms.FindStringSubmatch(strings.ToLower(text))
	if parts != nil {
		days, _ := strconv.Atoi(parts[1])
		rest, err := time.ParseDuration("0s" + parts[5])
		if parts[2] != "" {
			rest, err = time.ParseDuration(parts[2] + "h" + parts[3] + "m" + parts[4] + "s")
		}
		if *s = span(time.Duration(days)*24*time.Hour + rest); err == nil && *s > 0 {
			return nil
		}
	}
	return errors.New("write a time such as 90m, 4h, 2d or 12:00:00")
}

func (s *span) String() string {
	if *s == 0 {
		return "0"
	}
	return model.Span(time.Duration(*s))
}

func (*span) Type() string { return "TIME" }

// size is a flag for an amount of memory.
type size model.Bytes

var sizeForm = regexp.MustCompile(`^(\d{1,9}(?:\.\d+)?) ?([kmgt])(?:i?b)?$`)

func (s *size) Set(text string) error {
	parts := sizeForm.FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return errors.New("write a size with its unit, such as 500M or 64G")
	}
	amount, err := strconv.ParseFloat(parts[1], 64)
	*s = size(min(amount*float64(model.KiB<<(10*strings.Index("kmgt", parts[2]))), 1<<60))
	return err
}

func (s *size) String() string { return strconv.FormatInt(int64(*s), 10) }
func (*size) Type() string     { return "SIZE" }
