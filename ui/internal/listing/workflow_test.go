package listing

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

const someRun, otherRun = "3f2b8c1e-7d4a-4e69-b0c5-91a6e2d7f8b3", "0c9d1a7e-52b3-4f08-8e41-6a7b3c2d1e0f"

// batch is a number of pending jobs of alice's. A # in the name or comment stands for the job's id.
func batch(firstID, count int, name, comment string) []*model.Job {
	jobs := make([]*model.Job, count)
	for i := range jobs {
		id := fmt.Sprint(firstID + i)
		jobs[i] = job(id, strings.ReplaceAll(name, "#", id), "alice", model.Pending)
		jobs[i].Comment = strings.ReplaceAll(comment, "#", id)
	}
	return jobs
}

func foldedRows(t *testing.T, filter string, jobs []*model.Job) []Row {
	view := filtered(t, filter)
	view.Filter.Fuzzy = true
	view.FoldWorkflows = true
	index := NewIndex(slices.Clone(jobs))
	if err := view.Filter.Confirm(index.Jobs, noNames); err != nil {
		t.Fatal(err)
	}
	return index.Rows(t.Context(), view)
}

func wantTitles(t *testing.T, rows []Row, want string) {
	t.Helper()
	var titles []string
	for _, row := range rows {
		titles = append(titles, Title(row.Job))
	}
	if got := strings.Join(titles, ", "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestThreeKindsOfLikeNamedJobsTakeThreeRows(t *testing.T) {
	for _, c := range []struct{ name, comment, want string }{
		{"nf-KIND_(sample#)", "", "nf-KIND_(*)"},
		{"nf-KIND_sample#", "", "nf-KIND_sample*"}, // on PBS, which refuses brackets
		{"snakejob.KIND.#.sh", "", "snakejob.KIND.*"},
		{someRun, "rule_KIND_wildcards_s#_L1", "KIND (*)"},
		{someRun, "KIND", "KIND (*)"},
		{"smk", "rule_KIND", "KIND (*)"},
		{"sample_#_KIND", "anything #", "sample_*_KIND"},
		{"resnet50_KIND_seed#", "", "resnet50_KIND_seed*"},
		{"cromwell_ab#f0c_KIND", "", "cromwell_*_KIND"},
		{"KIND", "", "KIND"},
	} {
		var jobs []*model.Job
		var want []string
		for i, kind := range []string{"align", "align_star", "sort"} {
			of := strings.NewReplacer("KIND", kind).Replace
			jobs = append(jobs, batch(100*i+1, 100, of(c.name), of(c.comment))...)
			want = append(want, "100× "+of(c.want))
		}
		wantTitles(t, foldedRows(t, "", jobs), strings.Join(want, ", "))
	}
}

func TestStepsThatDifferByANumberAreNotOneKind(t *testing.T) {
	jobs := slices.Concat(
		batch(10, 10, "nf-STEP1_(#)", ""), batch(20, 10, "nf-STEP2_(#)", ""),
		batch(30, 10, someRun, "rule_pass1"), batch(40, 10, someRun, "rule_pass2"),
		batch(50, 10, otherRun, "rule_pass2"))
	wantTitles(t, foldedRows(t, "", jobs),
		"10× nf-STEP1_(*), 10× nf-STEP2_(*), 10× pass1 (*), 10× pass2 (*), 10× pass2 (*)")
}

func TestOnlyManySingleJobsOfOneUserAndClusterFold(t *testing.T) {
	const handful = minWorkflowJobs - 1
	jobs := batch(1, 4*handful, "run_#", "")
	for i := range handful {
		jobs[i].User = "bob"
		jobs[handful+i].Cluster = "other"
		jobs[2*handful+i] = job(fmt.Sprint(100+i, "_[1-9]"), "run_1", "alice", model.Pending)
	}
	if rows := foldedRows(t, "", jobs); len(rows) != len(jobs) {
		t.Errorf("%d jobs take %d rows", len(jobs), len(rows))
	}
}

func TestAFoldNeverHidesOrTakesAMemberThatNeedsAttention(t *testing.T) {
	jobs := batch(1, 12, "run_#", "")
	jobs[0].State, jobs[1].State, jobs[3].State = model.Failed, model.Errored, model.Running
	jobs[2].Stuck = "too large"
	rows := foldedRows(t, "", jobs)
	wantTitles(t, rows, "2 run_2, 3 run_3, 1 run_1, 9× run_*")
	if got := rows[3].Job.Why; got != "1 running, 8 pending; 1 stuck, 1 errored, 1 failed listed apart" {
		t.Errorf("the fold says %q", got)
	}
	if got := idsOf(scheduler.Targets(Choices(rows[3:]))); got != "4 5 6 7 8 9 10 11 12" {
		t.Errorf("an action takes %s", got)
	}
}

func TestAFoldHoldsOnlyWhatTheFilterShows(t *testing.T) {
	jobs := batch(1, 30, "run_#", "")
	rows := foldedRows(t, "run_2", jobs)
	if got := idsOf(scheduler.Targets(Choices(rows))); len(rows) != 1 || got != "2 20 21 22 23 24 25 26 27 28 29" {
		t.Errorf("%d rows take %s", len(rows), got)
	}
	wantTitles(t, foldedRows(t, "run_3", jobs), "3 run_3, 30 run_30")
	wantTitles(t, foldedRows(t, "2", jobs), "2 run_2, 11× run_*")
}

func TestAFoldShowsOnlyWhatHoldsForAllItsMembers(t *testing.T) {
	jobs := batch(1, 10, "run_#", "")
	for i, job := range jobs {
		job.CPUs, job.GPUs, job.Why = model.Some(4), model.Some(i), fmt.Sprint("reason ", i)
	}
	row := foldedRows(t, "", jobs)[0].Job
	if row.CPUs != model.Some(4) || row.GPUs.Known() || row.Why != "10 pending" {
		t.Errorf("got %+v", row)
	}
}

func TestAFoldCountsItsMembersWarnings(t *testing.T) {
	jobs := batch(1, 10, "run_#", "")
	warnings := Warnings{}
	for _, job := range jobs[:2] {
		job.State = model.Running
		warnings[job.Key()] = []model.JobWarning{{Job: job, Kind: model.NearMemory}}
	}
	rows := NewIndex(jobs).Rows(t.Context(), View{FoldWorkflows: true, Warnings: warnings})
	if got := warnings.briefs(rows[0]); !slices.Equal(got, []string{"2 short of memory"}) {
		t.Errorf("got %q", got)
	}
}

func TestTheCursorFollowsAJobIntoAndOutOfAFold(t *testing.T) {
	jobs := slices.Concat(batch(1, 1, "alone", ""), batch(2, 10, "run_#", ""))
	folded := foldedRows(t, "", jobs)
	if at := Find(folded, Row{Job: jobs[5]}); at != 1 {
		t.Errorf("a member is found at %d", at)
	}
	if at := Find(foldedRows(t, "", jobs[:4]), folded[1]); at != 1 {
		t.Errorf("a fold that came apart is found at %d", at)
	}
}

func TestCommentsAreFound(t *testing.T) {
	jobs := slices.Concat(
		batch(1, 1, someRun, "rule_align_wildcards_liver"), batch(2, 1, someRun, "rule_align_star"),
		batch(3, 1, "x", "nightly run, take 2"), batch(4, 1, "y", ""))
	for filter, want := range map[string]string{
		"comment:align": "1", "comment:rule_align": "1", "comment:rule_align*": "1 2", "comment:*liver": "1",
		`comment:"nightly run, take 2"`: "3", "comment:*": "1 2 3", "!comment:align": "2 3 4",
		"LIVER": "1", "align !liver": "2",
	} {
		if got := idsOf(jobsOf(foldedRows(t, filter, jobs))); got != want {
			t.Errorf("%s picks %q, want %q", filter, got, want)
		}
	}
	ofCommand := filtered(t, "nightly").Filter
	misses := ofCommand.Misses(jobs, noNames)
	if len(misses) != 1 || misses[0].Meant != "comment:*nightly*" {
		t.Errorf("a command's plain word gives %v", misses)
	}
}
