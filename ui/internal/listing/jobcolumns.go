package listing

import (
	"cmp"
	"slices"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// columnKey names a column of jobs in the config file. The keys are a promise.
type columnKey string

const (
	idKey      columnKey = "id"
	clusterKey columnKey = "cluster"
	stateKey   columnKey = "state"
	nameKey    columnKey = "name"
	userKey    columnKey = "user"
	accountKey columnKey = "account"
	qosKey     columnKey = "qos"
	queueKey   columnKey = "queue"
	nodesKey   columnKey = "nodes"
	cpusKey    columnKey = "cpus"
	gpusKey    columnKey = "gpus"
	memoryKey  columnKey = "memory"
	timeKey    columnKey = "time"
	useKey     columnKey = "use"
	whyKey     columnKey = "why"
	commentKey columnKey = "comment"
)

// RequiredColumn is the one that the config file may not leave out.
const RequiredColumn = string(idKey)

// DefaultColumns are those shown unless the config file chooses.
var DefaultColumns = keyNames(
	idKey, clusterKey, stateKey, nameKey, userKey, queueKey, cpusKey, gpusKey, memoryKey, timeKey, useKey, whyKey,
)

func keyNames(keys ...columnKey) []string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = string(key)
	}
	return names
}

// ColumnKeys lists the columns that the config file may choose from.
func ColumnKeys() []string {
	var names []string
	for _, column := range (TableContext{}).allJobColumns() {
		names = append(names, string(column.key))
	}
	return names
}

// JobColumns are the columns of the queue.
func (tc TableContext) JobColumns() []Column[Row] {
	if len(tc.Chosen) > 0 {
		return tc.jobColumnsNamed(tc.Chosen)
	}
	return tc.jobColumnsNamed(DefaultColumns)
}

// IdentityColumns are those that say which job a row is.
func (tc TableContext) IdentityColumns() []Column[Row] {
	return tc.jobColumnsNamed(keyNames(idKey, clusterKey, stateKey, nameKey, userKey))
}

func (tc TableContext) jobColumnsNamed(names []string) []Column[Row] {
	all := tc.allJobColumns()
	var columns []Column[Row]
	for _, name := range names {
		key := columnKey(name)
		if key == userKey && !tc.ShowUsers {
			continue
		}
		at := slices.IndexFunc(all, func(column Column[Row]) bool { return column.key == key })
		columns = append(columns, all[at])
	}
	return columns
}

func (tc TableContext) allJobColumns() []Column[Row] {
	return []Column[Row]{
		{key: idKey, Title: "ID", Text: indentedID},
		ClusterColumn(tc, func(r Row) string { return r.Job.Cluster }),
		{
			key: stateKey, Title: "STATE",
			Text:  func(r Row) string { return stateText(tc.Progress.withOutcome(r)) },
			State: func(r Row) model.State { return toneOf(tc.Progress.withOutcome(r)) },
		},
		{key: nameKey, Title: "NAME", Min: 21, Text: tc.nameText, tellsApart: true},
		{key: userKey, Title: "USER", Drop: 1, Min: 8, Text: func(r Row) string { return r.Job.User }},
		{key: accountKey, Title: "ACCOUNT", Drop: 9, Min: 8, Text: func(r Row) string { return r.Job.Account }},
		{key: qosKey, Title: "QOS", Drop: 9, Min: 8, Text: func(r Row) string { return r.Job.QOS }},
		{key: queueKey, Title: "QUEUE", Drop: 5, Min: 8, Text: func(r Row) string { return r.Job.Queue }},
		{key: nodesKey, Title: "NODES", Drop: 9, Right: true, Text: func(r Row) string { return r.Job.Nodes.String() }},
		{key: cpusKey, Title: "CPU", Drop: 7, Right: true, Text: func(r Row) string { return r.Job.CPUs.String() }},
		{
			key: gpusKey, Title: "GPU", Drop: 6, Right: true,
			Text: func(r Row) string { return positiveText(r.Job.GPUs) },
		},
		{
			key: memoryKey, Title: "MEM", Drop: 8, Right: true,
			Text: func(r Row) string { return bytesText(r.Job.Memory) },
		},
		{key: timeKey, Title: "TIME", Drop: 2, Text: tc.timeText, Brief: tc.briefTimeText, Style: theme.Theme.Meter},
		{key: useKey, Title: "USE", Drop: 3, Text: tc.UseText, Brief: tc.briefUseText, BriefFirst: true},
		{
			key: whyKey, Title: "WHERE / WHY", Min: 40, Warns: tc.Warnings.concern,
			Text: func(r Row) string { return tc.Warnings.addTo(r, tc.whereOrWhy(r)) },
		},
		{
			key: commentKey, Title: "COMMENT", Drop: 9, Min: 16, tellsApart: true,
			Text: func(r Row) string { return r.Job.Comment },
		},
	}
}

func (tc TableContext) nameText(row Row) string {
	if tc.ShowRules {
		return ShownName(row.Job)
	}
	return row.Job.Name
}

func indentedID(row Row) string {
	if row.Under != nil {
		return " " + row.Job.ID
	}
	return row.Job.ID
}

func isStuck(job *model.Job) bool { return job.State == model.Pending && job.Stuck != "" }

// toneOf is the state whose colour, glyph and place in the list a job takes.
func toneOf(job *model.Job) model.State {
	if isStuck(job) {
		return model.Errored
	}
	return job.State
}

func stateText(job *model.Job) string {
	if isStuck(job) {
		return withGlyph(toneOf(job), string(model.Stuck))
	}
	return withGlyph(job.State, job.State.String())
}

// timeText is briefTimeText, led by a word or a bar.
func (tc TableContext) timeText(row Row) string {
	job := row.Job
	text := tc.briefTimeText(row)
	switch {
	case text == "":
		return ""
	case tc.tasksDoneText(row) != "":
		return tc.tasksDoneBar(row) + " " + text
	case job.State.Waiting():
		return "waiting " + text
	case runsAgainstLimit(job):
		return theme.Bar(job.Elapsed.Or(0).Seconds(), job.Limit.Or(0).Seconds(), barWidth) + " " + text
	}
	return text
}

// briefTimeText is how many of an array's tasks are done, or how long the job has waited, or else run.
func (tc TableContext) briefTimeText(row Row) string {
	job := row.Job
	neverRan := job.State.Ended() && !job.Started.Known() && job.Elapsed.Or(0) == 0
	switch {
	case tc.tasksDoneText(row) != "":
		return tc.tasksDoneText(row)
	case job.State.Waiting():
		return spanText(tc.AsOf[job.Cluster].Since(job.Submitted))
	case row.Fold != nil:
		return "" // the parts each have their own
	case neverRan:
		return ""
	case runsAgainstLimit(job):
		return spanText(job.Elapsed) + "/" + spanText(job.Limit)
	}
	return spanText(job.Elapsed)
}

func runsAgainstLimit(job *model.Job) bool {
	return job.State.Active() && job.Cause != model.Leaving && job.Elapsed.Known() && job.Limit.Or(0) > 0
}

func (tc TableContext) whereOrWhy(row Row) string { return tc.withProgress(row, tc.reason(row)) }

func (tc TableContext) reason(row Row) string {
	job := row.Job
	hasEstimate := job.State == model.Pending && job.Shape != model.Whole && job.Estimated > model.TimeOf(tc.Now)
	switch {
	case isStuck(job):
		return job.Stuck
	case job.Stuck != "":
		return joinKnown(job.Why, "; ", "stuck: "+job.Stuck) // an array, of which other tasks run
	case job.IsStuckLeaving(tc.AsOf[job.Cluster]):
		return joinKnown("stuck completing for "+spanText(tc.AsOf[job.Cluster].Since(job.LeavingSince)), ", on ",
			string(job.Hosts))
	case hasEstimate:
		return joinKnown(job.Why, "; ", tc.startsAbout(job.Estimated))
	case job.IsRange() && job.Tasks.Or(0) > 1:
		return joinKnown(model.Plural(job.Tasks.Or(0), "task"), ": ", job.Why)
	}
	return cmp.Or(job.Why, string(job.Hosts))
}

func (tc TableContext) startsAbout(start model.Time) string {
	return "starts about " + model.Moment(start, tc.Now)
}
