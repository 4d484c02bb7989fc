package slurm

import (
	"fmt"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/script"
)

// valueForm is what sbatch takes for an option, and that in words.
type valueForm struct {
	pattern *lazy.Regexp
	words   string
}

var (
	countForm = valueForm{lazy.Compile(`^\+?0*[1-9]\d{0,8}$`), "a whole number above 0"}
	sizeForm  = valueForm{
		lazy.Compile(`^(?i)\d{1,12}([kmgt]b?)?$`),
		"a whole number with its unit, such as 1500M",
	}
	timeForm = valueForm{
		lazy.Compile(`^(?i)(\d{1,5}-)?\d{0,8}(:\d{0,8}){0,2}$|^(-1|infinite|unlimited)$`),
		"minutes, hours:minutes:seconds or days-hours, such as 4:00:00",
	}
	nodesForm = valueForm{
		lazy.Compile(`^(?i)\d{1,8}[km]?([-,:]\d{1,8}[km]?)*$`),
		"a number, or a range such as 2-4",
	}

	valueForms = map[string]valueForm{
		"ntasks": countForm, "cpus-per-task": countForm, "ntasks-per-node": countForm, "cpus-per-gpu": countForm,
		"mem": sizeForm, "mem-per-cpu": sizeForm, "mem-per-gpu": sizeForm,
		"time": timeForm, "time-min": timeForm, "nodes": nodesForm,
	}
)

// checkValue reports whether sbatch would take the value, as far as hpcq knows.
func checkValue(option script.Option, findings *script.Findings) bool {
	form, hasForm := valueForms[option.Name]
	if hasForm && (option.Value == "" || !form.pattern.MatchString(option.Value)) {
		findings.Invalid(option.Line, "--"+option.Name+"="+option.Value, form.words)
		return false
	}
	return true
}

// warnOfValue is for an option that has won.
func warnOfValue(option script.Option, findings *script.Findings) {
	switch option.Name {
	case "comment", "wrap":
	case "output", "error", "input":
		findings.Unexpanded(option,
			"Slurm has %u for the user, %x for the job's name, %j for its id and %a for its task.")
		findings.UnexpandedHome(option)
	case "chdir":
		findings.Unexpanded(option, "")
		findings.UnexpandedHome(option)
	case "mem", "mem-per-cpu", "mem-per-gpu":
		warnOfUnit(option, findings)
	default:
		findings.Unexpanded(option, "")
	}
}

// warnOfUnit passes over a number so large that it can only have been meant as megabytes, and 0, which is all.
func warnOfUnit(option script.Option, findings *script.Findings) {
	const surelyMegabytes = 1000
	amount := text.Int(option.Value).Or(0)
	if amount > 0 && amount < surelyMegabytes && option.Line > 0 {
		findings.Warn(option.Line, model.NoUnit,
			fmt.Sprintf("--%s=%d has no unit, so it asks for %[2]d megabytes", option.Name, amount),
			fmt.Sprintf("Write %dG for gigabytes, or %[1]dM.", amount))
	}
}

// askedTime reads a value of timeForm, and rounds it up to minutes as sbatch does. It is zero for no limit.
func askedTime(value string) time.Duration {
	if value == "-1" || unlimited(value) {
		return 0
	}
	days, clock, hasDays := strings.Cut(value, "-")
	if !hasDays {
		days, clock = "", value
	}
	parts := strings.Split(clock, ":")
	units := []time.Duration{time.Hour, time.Minute, time.Second}
	if !hasDays && len(parts) < len(units) {
		units = units[1:]
	}
	const longest = 100 * 365 * 24 * time.Hour
	amount := func(digits string, unit time.Duration) time.Duration {
		return min(time.Duration(text.Int(digits).Or(0)), longest/unit) * unit
	}
	total := amount(days, 24*time.Hour)
	for i, part := range parts {
		total = min(total+amount(part, units[i]), longest)
	}
	return model.RoundUp(total, time.Minute)
}

// askedMemory reads a value of sizeForm.
func askedMemory(value string) int64 { return int64(memory(withoutB(value)).Or(0)) }

var fromNow = lazy.Compile(`^now(?:\+(\d{1,6})(?:(second|minute|hour|day|week)s?)?)?$`)

var spanUnits = map[string]time.Duration{
	"": time.Second, "second": time.Second, "minute": time.Minute, "hour": time.Hour,
	"day": 24 * time.Hour, "week": 7 * 24 * time.Hour,
}

// askedBegin reads "now+1hour", a date or a time of day. It is false for the other forms, such as "teatime".
func askedBegin(value string, now time.Time) (model.Time, bool) {
	if parts := fromNow.FindStringSubmatch(strings.ToLower(value)); parts != nil {
		seconds := model.Time(spanUnits[parts[2]] / time.Second)
		return model.TimeOf(now) + model.Time(text.Int(parts[1]).Or(0))*seconds, true
	}
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if begin, err := time.ParseInLocation(layout, value, now.Location()); err == nil {
			return model.TimeOf(begin), true
		}
	}
	if clock, err := time.Parse("15:04", value[:min(len(value), len("15:04"))]); err == nil && isClock(value) {
		begin := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), 0, 0, now.Location())
		if begin.Before(now) {
			begin = begin.AddDate(0, 0, 1)
		}
		return model.TimeOf(begin), true
	}
	return 0, false
}

var isClock = lazy.Compile(`^\d\d:\d\d(:\d\d)?$`).MatchString
