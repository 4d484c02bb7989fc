package script

import (
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// QsubTime reads the [[[[CC]YY]MM]DD]hhmm[.SS] of qsub -a. It is zero for anything else.
// What is left out is that of now or, with rollsOver and if that time has passed, of the next day, month or year.
func QsubTime(value string, now time.Time, rollsOver bool) model.Time {
	const layout = "200601021504"
	digits, _, _ := strings.Cut(value, ".")
	if !text.Digits(digits) || len(digits) > len(layout) {
		return 0
	}
	begin, err := time.ParseInLocation(layout, now.Format(layout)[:len(layout)-len(digits)]+digits, now.Location())
	if err != nil {
		return 0
	}
	if rollsOver && begin.Before(now) {
		switch len(digits) {
		case len("hhmm"):
			begin = begin.AddDate(0, 0, 1)
		case len("DDhhmm"):
			begin = begin.AddDate(0, 1, 0)
		case len("MMDDhhmm"):
			begin = begin.AddDate(1, 0, 0)
		}
	}
	return model.TimeOf(begin)
}
