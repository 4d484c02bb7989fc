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

// SplitID fills in a job's ID, Base, Task, Shape and Tasks from an id such as "812", "812_7", "812_[1-9%2]" or "15+0".
func SplitID(id string, job *model.Job) bool {
	job.ID, job.Base, job.Task, job.Shape, job.Tasks = id, id, "", model.Single, model.Some(1)
	at := strings.IndexAny(id, "_+")
	if at < 0 {
		return text.Digits(id)
	}
	job.Base, job.Task = id[:at], id[at+1:]
	switch {
	case id[at] == '+':
		job.Shape = model.Component
	case strings.HasPrefix(job.Task, "["):
		splitRange(job)
		return text.Digits(job.Base) && strings.Trim(job.Task, "0123456789,-:.") == ""
	default:
		job.Shape = model.Task
	}
	return text.Digits(job.Base) && text.Digits(job.Task)
}

func splitRange(job *model.Job) {
	inside, closed := strings.CutSuffix(job.Task[1:], "]")
	indexes, _, throttled := strings.Cut(inside, "%")
	job.Shape, job.Task, job.Tasks = model.Unstarted, strings.TrimSuffix(indexes, "+"), model.Opt[int]{}
	// A range that a narrow column cut short has an unknown count, unless the cut fell in the throttle.
	if set, ok := model.ParseTasks(indexes); ok && (closed || throttled) {
		job.ID, job.Tasks = job.Base+"_["+indexes+"]", model.Some(set.Count())
	}
}

// duration reads "[days-]hours:minutes:seconds", "minutes:seconds" or "days-hours[:minutes]".
func duration(s string) model.Opt[time.Duration] {
	if s == "" {
		return model.Opt[time.Duration]{}
	}
	days, clock, hasDays := strings.Cut(s, "-")
	if !hasDays {
		if !strings.Contains(s, ":") {
			return text.Duration(s + ":00")
		}
		return text.Duration(s)
	}
	return text.Duration(days + ":" + clock + strings.Repeat(":00", max(0, 2-strings.Count(clock, ":"))))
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

// tres is a parsed list of trackable resources, "cpu=8,mem=4G,node=1,gres/gpu=2".
type tres struct {
	cpus, nodes model.Opt[int]
	memory      model.Opt[model.Bytes]
	gpus        gpus
}

func readTRES(s string) tres {
	t := tres{gpus: readGPUs(s)}
	for entry := range strings.SplitSeq(s, ",") {
		switch name, value, _ := strings.Cut(entry, "="); name {
		case "cpu":
			t.cpus = count(value)
		case "node":
			t.nodes = count(value)
		case "mem":
			t.memory = memory(value)
		}
	}
	return t
}

type gpus struct {
	count int
	kind  string
}

// readGPUs counts the GPUs in a TRES or GRES list of any version:
// "gpu:2", "gres:gpu:v100:2", "gres/gpu=2,gres/gpu:l40=2" or "gpu:a100:2(IDX:0,3)".
func readGPUs(s string) gpus {
	if !strings.Contains(s, "gpu") {
		return gpus{}
	}
	var sum, total int
	var kinds []string
	for entry := range strings.SplitSeq(withoutParentheses(s), ",") {
		entry = strings.TrimPrefix(strings.TrimPrefix(entry, "gres/"), "gres:")
		parts := strings.FieldsFunc(entry, func(r rune) bool { return r == ':' || r == '=' })
		if len(parts) == 0 || parts[0] != "gpu" {
			continue
		}
		n := 1
		if last := len(parts) - 1; last > 0 && text.Digits(parts[last]) {
			n, parts = text.Int(parts[last]).Or(0), parts[:last]
		}
		if len(parts) > 1 {
			kinds = append(kinds, parts[1])
		}
		// In a TRES list the untyped entry already includes the typed ones.
		if len(parts) == 1 && strings.Contains(entry, "=") {
			total = n
		} else {
			sum += n
		}
	}
	return gpus{max(sum, total), strings.Join(kinds, ",")}
}

func withoutParentheses(s string) string {
	var kept strings.Builder
	for s != "" {
		before, inside, _ := strings.Cut(s, "(")
		kept.WriteString(before)
		_, s, _ = strings.Cut(inside, ")")
	}
	return kept.String()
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
