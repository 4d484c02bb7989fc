package listing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// TableContext is what a table of jobs needs to know beyond the jobs.
type TableContext struct {
	Now time.Time
	// AsOf is the time of each cluster's listing on its own clock. Waits are not shown without it.
	AsOf         map[string]model.Time
	ShowUsers    bool // the jobs may be anyone's
	ShowClusters bool // there are several
	Chosen       []string
}

// ClusterColumn names each row's cluster. It is empty, and so left out, where there is only one.
func ClusterColumn[T any](s TableContext, of func(T) string) Column[T] {
	label := func(row T) string {
		if !s.ShowClusters {
			return ""
		}
		return s.clusterLabel(of(row))
	}
	return Column[T]{
		Key: "cluster", Title: "CLUSTER", BriefTitle: "ON", Drop: 2, Min: 10, Text: label,
		Brief: func(row T) string { return strings.Replace(label(row), model.GridEngine.String(), "GE", 1) },
	}
}

// clusterLabel shortens a cluster's name by the host, where all the clusters share it.
func (s TableContext) clusterLabel(name string) string {
	host, rest, split := strings.Cut(name, "/")
	for other := range s.AsOf {
		split = split && strings.HasPrefix(other, host+"/")
	}
	if split {
		return rest
	}
	return name
}

func ofJob(text func(*model.Job) string) func(Row) string {
	return func(row Row) string { return text(row.Job) }
}

func positive(n model.Opt[int]) string {
	if n.Or(0) == 0 {
		return ""
	}
	return n.String()
}

func bytesText(b model.Opt[model.Bytes]) string {
	if !b.Known() {
		return ""
	}
	return b.Or(0).String()
}

func spanText(d model.Opt[time.Duration]) string {
	if !d.Known() {
		return ""
	}
	return model.Span(d.Or(0))
}

func (s TableContext) allJobColumns() []Column[Row] {
	return []Column[Row]{
		{Key: "id", Title: "ID", Text: func(row Row) string {
			if row.Under != nil {
				return " " + row.Job.ID
			}
			return row.Job.ID
		}},
		ClusterColumn(s, func(row Row) string { return row.Job.Cluster }),
		{Key: "state", Title: "STATE", Text: ofJob(func(j *model.Job) string { return theme.Glyph(j.State) + " " + j.State.String() }), State: func(row Row) model.State { return row.Job.State }},
		{Key: "name", Title: "NAME", Min: 21, Text: ofJob(func(j *model.Job) string { return j.Name })},
		{Key: "user", Title: "USER", Drop: 1, Min: 8, Text: ofJob(func(j *model.Job) string { return j.User })},
		{Key: "account", Title: "ACCOUNT", Drop: 9, Min: 8, Text: ofJob(func(j *model.Job) string { return j.Account })},
		{Key: "qos", Title: "QOS", Drop: 9, Min: 8, Text: ofJob(func(j *model.Job) string { return j.QOS })},
		{Key: "queue", Title: "QUEUE", Drop: 5, Min: 8, Text: ofJob(func(j *model.Job) string { return j.Queue })},
		{Key: "nodes", Title: "NODES", Drop: 9, Right: true, Text: ofJob(func(j *model.Job) string { return j.Nodes.String() })},
		{Key: "cpus", Title: "CPU", Drop: 7, Right: true, Text: ofJob(func(j *model.Job) string { return j.CPUs.String() })},
		{Key: "gpus", Title: "GPU", Drop: 6, Right: true, Text: ofJob(func(j *model.Job) string { return positive(j.GPUs) })},
		{Key: "memory", Title: "MEM", Drop: 8, Right: true, Text: ofJob(func(j *model.Job) string { return bytesText(j.Memory) })},
		{Key: "time", Title: "TIME", Drop: 3, Text: func(row Row) string { return s.timeText(row, false) }, Brief: func(row Row) string { return s.timeText(row, true) }},
		{Key: "why", Title: "WHERE / WHY", Min: 40, Text: ofJob(s.whereOrWhy)},
	}
}

// ColumnKeys lists the columns that the config file may choose from.
func ColumnKeys() []string {
	var keys []string
	for _, column := range (TableContext{}).allJobColumns() {
		keys = append(keys, column.Key)
	}
	return keys
}

// DefaultColumns are those shown unless the config file chooses.
var DefaultColumns = []string{"id", "cluster", "state", "name", "user", "queue", "cpus", "gpus", "memory", "time", "why"}

func (s TableContext) pick(keys []string) []Column[Row] {
	all := s.allJobColumns()
	var columns []Column[Row]
	for _, key := range keys {
		if key != "user" || s.ShowUsers {
			columns = append(columns, all[slices.IndexFunc(all, func(c Column[Row]) bool { return c.Key == key })])
		}
	}
	return columns
}

// JobColumns are the columns of the queue.
func (s TableContext) JobColumns() []Column[Row] {
	if len(s.Chosen) > 0 {
		return s.pick(s.Chosen)
	}
	return s.pick(DefaultColumns)
}

func (s TableContext) timeText(row Row, brief bool) string {
	job := row.Job
	switch elapsed, limit := job.Elapsed.Or(0), job.Limit.Or(0); {
	case job.State.Waiting():
		waited, ok := s.AsOf[job.Cluster].Since(job.Submitted).Get()
		if !ok {
			return ""
		}
		return pick.If(brief, "", "waiting ") + model.Span(waited)
	case row.Fold != nil || job.State.Ended() && !job.Started.Known() && elapsed == 0:
		return "" // the tasks of an array each have their own
	case job.State.Active() && job.Elapsed.Known() && limit > 0 && brief:
		return model.Span(elapsed) + "/" + model.Span(limit)
	case job.State.Active() && job.Elapsed.Known() && limit > 0:
		return theme.Bar(elapsed.Seconds(), limit.Seconds(), 8) + " " + model.Span(elapsed) + "/" + model.Span(limit)
	}
	return spanText(job.Elapsed)
}

func (s TableContext) whereOrWhy(job *model.Job) string {
	switch {
	case job.State == model.Pending && job.Shape != model.Whole && job.Estimated > model.TimeOf(s.Now):
		return strings.TrimPrefix(job.Why+"; starts about "+model.Moment(job.Estimated, s.Now), "; ")
	case job.IsRange() && job.Tasks.Or(0) > 1:
		return strings.TrimSuffix(model.Plural(job.Tasks.Or(0), "task")+": "+job.Why, ": ")
	}
	return cmp.Or(job.Why, string(job.Hosts))
}

// HistoryColumns are the columns of ended jobs: what each used, against what it asked for.
func (s TableContext) HistoryColumns() []Column[Row] {
	single := func(text func(*model.Job) string) func(Row) string {
		return func(row Row) string {
			if row.Fold != nil {
				return ""
			}
			return text(row.Job)
		}
	}
	ofAsked := func(used, asked string) string {
		if used == "" {
			return ""
		}
		return strings.TrimSuffix(used+"/"+asked, "/")
	}
	return append(s.pick([]string{"id", "cluster", "state", "name", "user"}), []Column[Row]{
		{Title: "ENDED", Drop: 4, Text: ofJob(func(j *model.Job) string {
			if !j.Ended.Known() {
				return ""
			}
			return model.Moment(j.Ended, s.Now)
		})},
		{Title: "WAITED", Drop: 7, Right: true, Text: single(func(j *model.Job) string { return spanText(j.Started.Since(j.Submitted)) })},
		{Title: "TIME", Drop: 3, Text: single(func(j *model.Job) string { return ofAsked(spanText(j.Elapsed), spanText(j.Limit)) })},
		{Title: "CPU USE", Drop: 6, Right: true, Text: single(func(j *model.Job) string {
			if share, ok := j.CPUShare(); ok {
				return fmt.Sprintf("%.0f%% of %d", 100*share, j.CPUs.Or(0))
			}
			return ""
		})},
		{Title: "MEM USE", Drop: 5, Text: single(func(j *model.Job) string { return ofAsked(bytesText(j.PeakMemory), bytesText(j.Memory)) })},
		{Title: "HOSTS", Drop: 8, Min: 10, Text: single(func(j *model.Job) string { return string(j.Hosts) })},
		{Title: "OUTCOME", Min: 18, Text: ofJob(func(j *model.Job) string { return cmp.Or(j.Why, suggestion(j.Enough())) })},
	}...)
}

func suggestion(enough model.Request) string {
	var parts []string
	if enough.CPUs > 0 {
		parts = append(parts, model.Plural(enough.CPUs, "CPU"))
	}
	if enough.Memory > 0 {
		parts = append(parts, enough.Memory.String())
	}
	if enough.Time > 0 {
		parts = append(parts, model.Span(enough.Time))
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, ", ") + " would do"
}

// Census reads "3 jobs (502 tasks) of alice and bob", for a question before an action.
func Census(jobs []*model.Job) string {
	tasks, arrays, users := 0, map[model.Key]bool{}, map[string]bool{}
	for _, job := range jobs {
		tasks, arrays[ArrayKey(job)], users[job.User] = tasks+job.Tasks.Or(1), true, true
	}
	text := model.Plural(len(arrays), "job")
	if len(jobs) == 1 {
		text = fmt.Sprintf("job %s (%s)", jobs[0].ID, jobs[0].Name)
	}
	if tasks > len(arrays) {
		text += ", " + model.Plural(tasks, "task") + ","
	}
	return text + " of " + model.Abridge(slices.Sorted(maps.Keys(users)), 4)
}
