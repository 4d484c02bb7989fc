package listing

import (
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
)

func job(id, name, user string, state model.State) *model.Job {
	j := &model.Job{Cluster: "lab/slurm", Name: name, User: user, State: state, Queue: "cpu,gpu"}
	slurm.SplitID(id, j)
	return j
}

func sampleJobs() []*model.Job {
	running := job("1020304", "Train", "alice", model.Running)
	running.Hosts = "cn[01-03]"
	errored := job("123", "align", "bob", model.Errored)
	errored.Reason = "QOSMinGRES"
	return []*model.Job{
		running,
		errored,
		job("9", "t-rain", "bobby", model.Held),
		job("7_1", "sweep", "alice", model.Running),
		job("7_2", "sweep", "alice", model.Failed),
		job("7_[3-9]", "sweep", "alice", model.Pending),
	}
}

func filtered(t testing.TB, text string) View {
	t.Helper()
	filter, err := ParseFilter(text)
	if err != nil {
		t.Fatal(err)
	}
	return View{Filter: filter, Sort: ByState}
}

func sampleRows(t *testing.T, view View) []Row { return NewIndex(sampleJobs()).Rows(t.Context(), view) }

func idsOf(jobs []*model.Job) string {
	var ids []string
	for _, job := range jobs {
		ids = append(ids, job.ID)
	}
	return strings.Join(ids, " ")
}

func jobsOf(rows []Row) []*model.Job {
	var jobs []*model.Job
	for _, row := range rows {
		jobs = append(jobs, row.Job)
	}
	return jobs
}
