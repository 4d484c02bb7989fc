package slurm

import (
	"cmp"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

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

func (g gpus) times(n int) gpus { return gpus{g.count * n, g.kind} }

// or takes from other whichever of the count and the kind g lacks.
func (g gpus) or(other gpus) gpus {
	return gpus{cmp.Or(g.count, other.count), cmp.Or(g.kind, other.kind)}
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
			n = text.Int(parts[last]).Or(0)
			parts = parts[:last]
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
