// Package slurm reads the output of squeue, sinfo, sacct, scontrol and sshare.
package slurm

import (
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// present returns s, or "" if it is one of Slurm's words for no value.
func present(s string) string {
	switch s {
	case "(null)", "N/A", "n/a", "None", "none", "Unknown", "None assigned":
		return ""
	}
	return s
}

// duration reads "[days-]hours:minutes:seconds", "minutes:seconds" or "days-hours[:minutes]".
func duration(s string) model.Opt[time.Duration] {
	if s == "" {
		return model.Opt[time.Duration]{}
	}
	days, clock, hasDays := strings.Cut(s, "-")
	switch {
	case hasDays:
		missing := max(0, 2-strings.Count(clock, ":"))
		return text.Duration(days + ":" + clock + strings.Repeat(":00", missing))
	case strings.Contains(s, ":"):
		return text.Duration(s)
	}
	return text.Duration(s + ":00") // a bare number is minutes
}

func unlimited(s string) bool {
	return strings.EqualFold(s, "UNLIMITED") || strings.EqualFold(s, "infinite")
}

// memory reads "500M" or "2.5G". A bare number is in MiB.
func memory(s string) model.Opt[model.Bytes] { return text.Scaled(s, 1024, model.MiB) }

// count reads "4", "2K", or the lower bound of "2-4".
func count(s string) model.Opt[int] {
	s, _, _ = strings.Cut(s, "-")
	if n, ok := text.Scaled(s, 1024, 1).Get(); ok && n < 1<<31 {
		return model.Some(int(n))
	}
	return model.Opt[int]{}
}

// exitStatus reads "code:signal", or the raw wait status that squeue printed before 23.02.
func exitStatus(s string) (code, signal model.Opt[int]) {
	if left, right, ok := strings.Cut(s, ":"); ok {
		code, signal = text.Int(left), text.Int(right)
	} else if status, ok := text.Int(s).Get(); ok && status >= 0 && status <= 0xffff {
		code, signal = model.Some(status>>8), model.Some(status&0x7f)
	}
	if signal.Or(0) != 0 {
		return model.Opt[int]{}, signal
	}
	return code, model.Opt[int]{}
}
