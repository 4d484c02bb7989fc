// Package gridengine reads the output of qstat, qhost, qacct and qconf, in the Sun, Son of, Univa and Altair variants.
package gridengine

import (
	"cmp"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// depends takes the jobs of -hold_jid and those of -hold_jid_ad.
func depends(whole, taskwise []string) model.Depends {
	return andAfter(andAfter("", afterWhole, whole), model.AfterAnyCorresponding, taskwise)
}

const afterWhole = "afterany"

// andAfter adds dependencies of one kind.
func andAfter(earlier model.Depends, kind string, ids []string) model.Depends {
	if len(ids) == 0 {
		return earlier
	}
	if earlier != "" {
		earlier += ","
	}
	return earlier + model.Depends(kind+":"+strings.Join(ids, ":"))
}

// memory reads "2.5T". Capital suffixes are powers of 1024, and small ones of 1000.
func memory(s string) model.Opt[model.Bytes] {
	s = strings.TrimSuffix(s, "B")
	if s != strings.ToUpper(s) {
		return text.Scaled(s, 1000, 1)
	}
	return text.Scaled(s, 1024, 1)
}

// duration reads seconds or "h:m:s", where a part may be left empty.
func duration(s string) model.Opt[time.Duration] {
	parts := strings.Split(strings.TrimSuffix(s, "s"), ":")
	for i := range parts {
		if len(parts) > 1 {
			parts[i] = cmp.Or(parts[i], "0")
		}
	}
	return text.Duration(strings.Join(parts, ":"))
}

func isGPU(resource string) bool {
	switch strings.ToLower(resource) {
	case "gpu", "gpus", "ngpus", "ngpu", "num_gpu", "gpu_card", "cuda", "nvidia_gpu":
		return true
	}
	return false
}

// count reads a number of CPUs or GPUs, which may be written "2.000000".
func count(s string) model.Opt[int] {
	if n, ok := text.Float(s); ok && n < 1e6 {
		return model.Some(int(n))
	}
	return model.Opt[int]{}
}
