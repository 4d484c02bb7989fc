package scheduler

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/backendtest"
	"hpcq/scheduler/internal/gridengine"
	"hpcq/scheduler/internal/pbs"
	"hpcq/scheduler/internal/shell"
	"hpcq/scheduler/internal/slurm"
)

// surveyed answers a command with the text for the first phrase that it holds, and fails any other.
type surveyed struct {
	shell.Shell
	answers [][2]string

	mu  sync.Mutex
	ran []string
}

var anySeparator = regexp.MustCompile(`~[A-Z2-7]{7}`)

func (s *surveyed) Run(_ context.Context, cmd shell.Command, read func(io.Reader) error) (shell.Result, error) {
	line := strings.Join(cmd.Args, " ")
	s.mu.Lock()
	s.ran = append(s.ran, line)
	s.mu.Unlock()
	for _, answer := range s.answers {
		if strings.Contains(line, answer[0]) {
			text := strings.ReplaceAll(answer[1], backendtest.Separator, anySeparator.FindString(line))
			return shell.Result{}, read(strings.NewReader(text))
		}
	}
	return shell.Result{Exit: 1, Stderr: "not recorded"}, nil
}

func (s *surveyed) runner() backend.Runner { return backend.Runner{Files: shell.Files{Shell: s}} }

// multiplied repeats each match of record, with ids and owners of its own. id's first group is what precedes an id.
func multiplied(text string, copies int, record, id string) string {
	ids, owners := regexp.MustCompile(id), regexp.MustCompile(`alice|bob|carol`)
	return regexp.MustCompile(record).ReplaceAllStringFunc(text, func(original string) string {
		all := original
		for i := 1; i < copies; i++ {
			renumbered := ids.ReplaceAllString(original, fmt.Sprintf("${1}%d", 1000+i))
			all += owners.ReplaceAllString(renumbered, fmt.Sprintf("${0}%d", i))
		}
		return all
	})
}

// deferredInTheCell is what only qstat -j tells of two of its jobs.
const deferredInTheCell = `<detailed_job_info><djob_info>
<element><JB_job_number>5</JB_job_number><JB_ja_task_concurrency>1</JB_ja_task_concurrency>
<JB_ja_structure><range><RN_min>1</RN_min><RN_max>39</RN_max><RN_step>2</RN_step></range></JB_ja_structure>
<JB_ja_tasks><task><JAT_status>128</JAT_status></task></JB_ja_tasks></element>
<element><JB_job_number>194</JB_job_number><JB_execution_time>1893456000</JB_execution_time></element>
</djob_info></detailed_job_info>`

// surveyedSites makes each scheduler's recorded site, with so many copies of its jobs.
var surveyedSites = map[string]func(t *testing.T, copies int) (*surveyed, *Cluster){
	"slurm": func(t *testing.T, copies int) (*surveyed, *Cluster) {
		file := func(name string) string { return backendtest.Recording(t, "slurm-site/"+name+".txt").Stdout }
		site := &surveyed{answers: [][2]string{
			{"GroupID", multiplied(file("jobs"), copies, `(?m)^\d.*\n`, `^()`)},
			{"show config", file("config")}, {"show partition", file("partitions")}, {"show node", file("nodes")},
			{"show reservation", file("reservations")}, {"show licenses", file("licences")},
			{"assoc_mgr", file("usage")}, {"show qos", file("qos")}, {"show assoc", file("associations")},
			{"getent", file("groups")}, {"sinfo", "NODELIST¦.\n"},
		}}
		cluster := recordedCluster(slurm.New(site.runner(), ""), model.Slurm, "root")
		cluster.now = func() time.Time { return time.Unix(1798565780, 0) }
		return site, cluster
	},
	"gridengine": func(t *testing.T, copies int) (*surveyed, *Cluster) {
		file := func(name string) string { return backendtest.Recording(t, "gridengine-cell/"+name).Stdout }
		jobs := strings.ReplaceAll(file("jobs.xml"), "<state>",
			"<JB_submission_time>2026-12-29T20:00:00</JB_submission_time><state>")
		site := &surveyed{answers: [][2]string{
			{"-s a", multiplied(jobs, copies, `(?s)<job_list .*?</job_list>`, `(<JB_job_number>)`)},
			{"qhost", file("hosts.xml")}, {"-s rs", file("running.xml")}, {"qconf -sc", file("complexes.txt")},
			{"-srqs", file("settings.txt")}, {"-sobjl", file("open-hosts.txt")}, {"qconf -sp", file("references.txt")},
			{"qconf -su", file("access-lists.txt")}, {"qstat -xml -f", file("running.xml")},
			{"qstat -xml -j", deferredInTheCell},
		}}
		now := func() time.Time { return time.Date(2026, 12, 29, 20, 10, 0, 0, time.UTC) }
		cluster := recordedCluster(gridengine.New(site.runner(), now), model.GridEngine, "root")
		cluster.now = now
		return site, cluster
	},
	"pbs": func(_ *testing.T, copies int) (*surveyed, *Cluster) {
		site := &surveyed{answers: [][2]string{
			{"qstat -B", pbsRecording("qstat-B-f.txt")}, {"qstat -Q", pbsRecording("qstat-Q-f-w.txt")},
			{"pbsnodes", pbsRecording("pbsnodes-av.txt")},
			{"qstat -f", multiplied(pbsRecording("qstat-f-w-t.txt"), copies, `(?s).+`, `(Job Id: )`)},
		}}
		return site, recordedCluster(pbs.New(site.runner(), model.PBS), model.PBS, "root")
	},
}

// surveyOf checks that each waiting row is in exactly one group, and that the groups count their tasks.
func surveyOf(t *testing.T, c *Cluster, scope Scope) *Survey {
	t.Helper()
	survey, err := c.Survey(t.Context(), scope)
	if err != nil {
		t.Fatal(err)
	}
	groupsOf := map[*model.Job]int{}
	tasks := 0
	for _, group := range survey.Waiting {
		tasks += group.Tasks
		for _, job := range group.Jobs {
			groupsOf[job]++
		}
	}
	waiting := only(survey.Jobs, isWaiting)
	for _, job := range waiting {
		same(t, "groups of job "+job.ID, groupsOf[job], 1)
	}
	same(t, "tasks in the groups", tasks, CountTasks(waiting))
	same(t, "in the order of cost", slices.IsSortedFunc(survey.Waiting, model.CompareWaits), true)
	return survey
}

func TestASurveyTakesTheSameCommandsForAnyNumberOfJobsAndUsers(t *testing.T) {
	for name, open := range surveyedSites {
		t.Run(name, func(t *testing.T) {
			small, smallCluster := open(t, 1)
			large, largeCluster := open(t, 60)
			few, many := surveyOf(t, smallCluster, Scope{All: true}), surveyOf(t, largeCluster, Scope{All: true})
			same(t, "tasks", CountTasks(many.Jobs), 60*CountTasks(few.Jobs))
			same(t, "commands", len(large.ran), len(small.ran))
			same(t, "hardly more groups", len(many.Waiting) <= len(few.Waiting)+5, true)
			listsEveryJob := regexp.MustCompile(`WorkDir\S*$|-s a |qstat -f`).MatchString
			listings := slices.DeleteFunc(large.ran, func(line string) bool { return !listsEveryJob(line) })
			same(t, "listings of the whole queue", len(listings), 1)
		})
	}
}

func TestWaitsAreGroupedByTheirRealObstacle(t *testing.T) {
	for name, groups := range map[string]map[string]string{
		"slurm": {
			"licence:matlab": "1 task of bob waits for licence matlab, 2 of 2 in use by alice",
			// The job's own account is lab2.
			"limit:account-dept:CPU": "waits at the limit of account dept on CPUs, 4 of 4 in use by alice",
			"maintenance:upgrade":    "1 task of bob waits for maintenance reservation upgrade, on g[01-02] from ",
			"reservation:course":     "1 task of bob waits for reservation course (for carol), on c04 until ",
			"busy:gpu:a100-GPUs":     "1 task of bob waits for a100 GPUs in queue gpu",
			"later":                  "4 tasks of 2 users are set to start later, at ",
			"held":                   "10 tasks of alice are on hold",
			"request:queue-bigmem":   "1 task of bob is refused: queue bigmem takes only account physics",
		},
		"gridengine": {
			"licence:matlab":                  "1 task of bob waits for matlab, 2 of 2 in use by alice",
			"limit:quota-fair/2:CPU-per-user": "waits at the limit of quota fair/2 on CPUs, 4 of 4 in use by alice",
			"busy:gpu.q:GPUs":                 "1 task of bob waits for GPUs in queue gpu.q",
			"closed:shut.q":                   "1 task of bob waits: queue shut.q is disabled, and starts no jobs",
			"dependency:stuck":                "1 task of alice waits for jobs that cannot start",
			"errored":                         "2 tasks of alice are errored",
			"throttle":                        "17 tasks of bob wait at an array's cap on tasks at a time",
			"later":                           "1 task of bob is set to start later",
		},
		"pbs": {
			"limit:queue-limited:running-job-per-user": "on running jobs, 1 of 1 in use by pbsalice",
			"closed:paused":          "4 tasks of pbsbob wait: queue paused is stopped, and starts no jobs",
			"throttle":               "2 tasks of pbsalice wait at an array's cap on tasks at a time",
			"busy:gpu:GPUs":          "1 task of pbsalice waits for GPUs in queue gpu",
			"request:nodes-of-workq": "it needs 512 CPUs on a node, and the most on any in queue workq is 8",
			"dependency":             "1 task of pbsalice waits for other jobs",
			"held":                   "6 tasks of pbsalice are on hold",
		},
	} {
		_, cluster := surveyedSites[name](t, 1)
		got := map[string]string{}
		for _, group := range surveyOf(t, cluster, Scope{All: true}).Waiting {
			got[group.ID] = group.Summary
		}
		for id, want := range groups {
			holds(t, name+" "+id, got[id], want)
		}
	}
}

func TestOneUsersWaitsStillNameWhoIsInTheWay(t *testing.T) {
	_, cluster := surveyedSites["slurm"](t, 1)
	var summaries []string
	for _, group := range surveyOf(t, cluster, Scope{User: "bob"}).Waiting {
		same(t, "users of "+group.ID, strings.Join(group.Users, ","), "bob")
		summaries = append(summaries, group.Summary)
	}
	holds(t, "bob's waits", strings.Join(summaries, "\n"), "licence matlab, 2 of 2 in use by alice")
}

func TestWithoutTheRulesAWaitIsUnknownAndHasTheSchedulersReason(t *testing.T) {
	site, cluster := surveyedSites["slurm"](t, 1)
	site.answers = slices.DeleteFunc(site.answers, func(answer [2]string) bool { return answer[0] == "show partition" })
	waiting := surveyOf(t, cluster, Scope{All: true}).Waiting
	at := slices.IndexFunc(waiting, func(group *model.WaitGroup) bool { return group.ID == "unknown:Licenses" })
	if at < 0 {
		t.Fatal("no group has the job that waits for a licence")
	}
	same(t, "outlook", waiting[at].Outlook, model.UnknownOutlook)
	holds(t, "summary", waiting[at].Summary, `the scheduler says "Licenses", and hpcq cannot see the site's rules`)
}
