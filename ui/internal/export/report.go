package export

import (
	"io"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

// WaitGroups are the fields of the jobs that wait for one thing.
var WaitGroups = []Field[*model.WaitGroup]{
	{"cluster", func(g *model.WaitGroup) Value { return text(g.Cluster) }},
	{"group", func(g *model.WaitGroup) Value { return text(g.ID) }},
	{"kind", func(g *model.WaitGroup) Value { return text(string(g.Kind)) }},
	{"name", func(g *model.WaitGroup) Value { return text(g.Name) }},
	{"summary", func(g *model.WaitGroup) Value { return text(g.Summary) }},
	{"outlook", func(g *model.WaitGroup) Value { return text(string(g.Outlook)) }},
	{"tasks", func(g *model.WaitGroup) Value { return count(g.Tasks) }},
	{"users", func(g *model.WaitGroup) Value { return list(g.Users) }},
	{"oldest_submitted", func(g *model.WaitGroup) Value { return moment(g.Oldest) }},
	{"oldest_wait_seconds", func(g *model.WaitGroup) Value { return seconds(g.Waited) }},
	{"nodes", func(g *model.WaitGroup) Value { return list(g.Nodes) }},
	{"jobs", func(g *model.WaitGroup) Value { return list(idsOf(g.Jobs)) }},
}

// IdleGroups are the fields of the room that is idle for one reason.
var IdleGroups = []Field[*model.IdleGroup]{
	{"cluster", func(g *model.IdleGroup) Value { return text(g.Cluster) }},
	{"group", func(g *model.IdleGroup) Value { return text(g.ID) }},
	{"kind", func(g *model.IdleGroup) Value { return text(string(g.Kind)) }},
	{"name", func(g *model.IdleGroup) Value { return text(g.Name) }},
	{"summary", func(g *model.IdleGroup) Value { return text(g.Summary) }},
	{"cpus", func(g *model.IdleGroup) Value { return count(g.Free.CPUs) }},
	{"gpus", func(g *model.IdleGroup) Value { return count(g.Free.GPUs) }},
	{"nodes", func(g *model.IdleGroup) Value { return list(g.Nodes) }},
}

func idsOf(jobs []*model.Job) []string {
	ids := make([]string, len(jobs))
	for i, job := range jobs {
		ids[i] = job.ID
	}
	return ids
}

// Report writes what is broken as "problems", so that a script which alerts on those hears nothing of "waiting" and
// "idle".
func Report(w io.Writer, report listing.Report, failures []Failure, hidden ...scheduler.Hidden) error {
	out := openJSON(w, "problems", Problems, report.Broken, failures)
	_, _ = out.WriteString(",\n \"waiting\": ")
	writeArray(out, WaitGroups, report.Waiting)
	_, _ = out.WriteString(",\n \"idle\": ")
	writeArray(out, IdleGroups, report.Idle)
	return closeJSON(out, hidden)
}
