package text

import (
	"math"
	"strconv"
	"strings"
	"time"

	"hpcq/parse/model"
)

// IsDigit reports whether the byte is a decimal digit.
func IsDigit(b byte) bool { return '0' <= b && b <= '9' }

// Digits reports whether s is one or more decimal digits.
func Digits(s string) bool {
	for i := range len(s) {
		if !IsDigit(s[i]) {
			return false
		}
	}
	return s != ""
}

// Int reads a whole number. Anything else is unknown.
func Int(s string) model.Opt[int] {
	if !Digits(strings.TrimPrefix(s, "-")) {
		return model.Opt[int]{}
	}
	n, err := strconv.ParseInt(s, 10, 40)
	if err != nil {
		return model.Opt[int]{}
	}
	return model.Some(int(n))
}

// Float reads a finite number that is not negative.
func Float(s string) (float64, bool) {
	if s == "" || !IsDigit(s[0]) && s[0] != '.' {
		return 0, false
	}
	f, err := strconv.ParseFloat(s, 64)
	return f, err == nil && !math.IsInf(f, 0)
}

// Hundredths reads a load average.
func Hundredths(s string) model.Opt[int] {
	if f, ok := Float(s); ok && f < 1e9 {
		return model.Some(int(math.Round(f * 100)))
	}
	return model.Opt[int]{}
}

// Scaled reads "2.5T" or "512". A suffix of k, m, g, t or p, in either case, is a power of base.
// Without one the unit applies.
func Scaled(s string, base float64, unit model.Bytes) model.Opt[model.Bytes] {
	scale := float64(unit)
	if s != "" {
		const lowerCaseBit = 0x20
		if power := strings.IndexByte("kmgtp", s[len(s)-1]|lowerCaseBit); power >= 0 {
			s = s[:len(s)-1]
			scale = math.Pow(base, float64(power+1))
		}
	}
	if f, ok := Float(s); ok && f*scale < 1<<62 {
		return model.Some(model.Bytes(math.Round(f * scale)))
	}
	return model.Opt[model.Bytes]{}
}

const maxDurationSeconds = 200 * 365 * 86400

// Duration reads "[[[days:]hours:]minutes:]seconds". Seconds may have a fraction, which is dropped.
func Duration(s string) model.Opt[time.Duration] {
	s, fraction, hasFraction := strings.Cut(s, ".")
	if hasFraction && !Digits(fraction) {
		return model.Opt[time.Duration]{}
	}
	seconds := 0
	for _, unit := range [...]int{1, 60, 3600, 86400} {
		at := strings.LastIndexByte(s, ':')
		n := Int(s[at+1:]).Or(-1)
		seconds += n * unit
		if n < 0 || seconds > maxDurationSeconds {
			break
		}
		if at < 0 {
			return model.Some(time.Duration(seconds) * time.Second)
		}
		s = s[:at]
	}
	return model.Opt[time.Duration]{}
}

var timeLayouts = [...]string{"2006-01-02T15:04:05", "01/02/2006 15:04:05", time.ANSIC, "2006-01-02 15:04:05"}

// Time reads epoch seconds, milliseconds or microseconds,
// or a date in one of the schedulers' layouts on the clocks of zone.
func Time(s string, zone *time.Location) model.Time {
	if Digits(s) {
		epoch, err := strconv.ParseInt(s, 10, 64)
		for epoch > 1e11 {
			epoch /= 1000
		}
		if err != nil {
			return 0
		}
		return model.Time(epoch)
	}
	if len(s) < len(timeLayouts[0]) {
		return 0
	}
	for _, layout := range timeLayouts {
		if t, err := time.ParseInLocation(layout, s, zone); err == nil {
			return max(0, model.TimeOf(t))
		}
	}
	return 0
}
