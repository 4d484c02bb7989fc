package scheduler

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
	"hpcq/scheduler/internal/shell"
)

// crowdedSite stands in for Grid Engine, PBS or Torque, with the ways to select jobs that each really has.
// It notes the commands that ask about jobs, and how much they print.
type crowdedSite struct {
	shell.Shell
	scheduler model.Scheduler
	jobs      []*crowdedJob
	ran       []string
	bytes     int
}

type crowdedJob struct {
	base, user string
	state      model.State
	server     string // what ends its id on PBS
	lostFolder string // why it is errored
	after      string // the job that it waits for
}

// newCrowdedSite has jobs 1 to 4 of alice's, 5 and 6 of bob's, and as many held ones of carol's as are asked for.
func newCrowdedSite(scheduler model.Scheduler, crowd int) *crowdedSite {
	s := &crowdedSite{scheduler: scheduler}
	s.submit("1", "alice", model.Running)
	s.submit("2", "alice", model.Held)
	s.submit("3", "alice", model.Completed)
	s.submit("4", "alice", model.Errored)
	s.submit("5", "bob", model.Running)
	s.submit("6", "bob", model.Errored)
	for i := range crowd {
		s.submit(strconv.Itoa(1000+i), "carol", model.Held)
	}
	return s
}

func (s *crowdedSite) submit(base, user string, state model.State) *crowdedJob {
	job := &crowdedJob{base: base, user: user, state: state, server: "srv", lostFolder: "/no/" + base}
	s.jobs = append(s.jobs, job)
	return job
}

func (s *crowdedSite) fleet() *Fleet {
	at := backend.Host{Runner: backend.Runner{Files: shell.Files{Shell: s}}, Now: time.Now, User: "alice"}
	at.Runner.Replays = &backend.Replays{}
	c := &Cluster{Name: "c1", Scheduler: s.scheduler, User: "alice", now: time.Now, shell: s}
	c.backend = kinds.Of(s.scheduler).Open(at)
	return &Fleet{hosts: []*host{{name: c.Name, shell: s, clusters: []*Cluster{c}}}}
}

func (s *crowdedSite) commands() string { return strings.Join(s.ran, "; ") }

func (s *crowdedSite) Run(_ context.Context, cmd shell.Command, read func(io.Reader) error) (shell.Result, error) {
	args := cmd.Args
	isAboutSite := slices.Contains(args, "-Q") || slices.Contains(args, "-B")
	var stdout, stderr string
	switch {
	case args[0] == "qdel":
		s.jobs = slices.DeleteFunc(s.jobs, func(job *crowdedJob) bool { return job.base == model.BaseOf(args[1]) })
	case args[0] == "qmod": // the error comes straight back
		s.pick(func(job *crowdedJob) bool { return job.base == args[2] })[0].lostFolder = "/no/other"
	case args[0] == "qselect":
		stdout = printEach(s.selected(args), func(job *crowdedJob) string { return job.base + "." + job.server + "\n" })
	case args[0] == "qacct":
		isRecorded := func(job *crowdedJob) bool { return job.state.Ended() && job.base == flagValue(args, "-j") }
		stdout = printEach(s.pick(isRecorded), (*crowdedJob).accountingRecord)
	case args[0] != "qstat" || isAboutSite:
		return shell.Result{Exit: 1, Stderr: "not here"}, read(strings.NewReader(""))
	case s.scheduler == model.GridEngine:
		stdout = s.gridEngineQstat(args)
	default:
		stdout, stderr = s.pbsQstat(args)
	}
	s.ran = append(s.ran, strings.Join(args, " "))
	s.bytes += len(stdout)
	return shell.Result{Stderr: stderr, Exit: min(len(stderr), 1)}, read(strings.NewReader(stdout))
}

func flagValue(args []string, flag string) string {
	if at := slices.Index(args, flag); at >= 0 && at+1 < len(args) {
		return args[at+1]
	}
	return ""
}

func printEach(jobs []*crowdedJob, record func(*crowdedJob) string) string {
	var text strings.Builder
	for _, job := range jobs {
		text.WriteString(record(job))
	}
	return text.String()
}

func (s *crowdedSite) pick(passes func(*crowdedJob) bool) []*crowdedJob {
	return slices.DeleteFunc(slices.Clone(s.jobs), func(job *crowdedJob) bool { return !passes(job) })
}

// selected is the jobs in the queue, of the users that the command names.
func (s *crowdedSite) selected(args []string) []*crowdedJob {
	users := flagValue(args, "-u")
	return s.pick(func(job *crowdedJob) bool {
		isOfUsers := users == "" || users == "*" || slices.Contains(strings.Split(users, ","), job.user)
		return isOfUsers && (!job.state.Ended() || s.scheduler == model.Torque)
	})
}

func (s *crowdedSite) gridEngineQstat(args []string) string {
	bases := strings.Split(flagValue(args, "-j"), ",")
	named := s.pick(func(job *crowdedJob) bool { return !job.state.Ended() && slices.Contains(bases, job.base) })
	switch {
	case !slices.Contains(args, "-j"):
		rows := printEach(s.selected(args), (*crowdedJob).gridEngineRow)
		return "<job_info><job_info>" + rows + "</job_info></job_info>"
	case !slices.Contains(args, "-xml"):
		return ""
	case len(named) == 0:
		return "<unknown_jobs></unknown_jobs>"
	}
	described := printEach(named, (*crowdedJob).gridEngineDetails)
	return "<detailed_job_info><djob_info>" + described + "</djob_info></detailed_job_info>"
}

func (j *crowdedJob) gridEngineRow() string {
	letters := map[model.State]string{model.Running: "r", model.Held: "hqw", model.Errored: "Eqw"}[j.state]
	row := "<JB_job_number>" + j.base + "</JB_job_number><JB_owner>" + j.user + "</JB_owner>"
	row += "<state>" + letters + "</state>"
	if j.after != "" {
		row += "<predecessor_jobs>" + j.after + "</predecessor_jobs>"
	}
	return "<job_list>" + row + "</job_list>"
}

func (j *crowdedJob) gridEngineDetails() string {
	details := "<JB_job_number>" + j.base + "</JB_job_number><JB_owner>" + j.user + "</JB_owner>"
	if j.state == model.Errored {
		details += "<JB_ja_tasks><t><JAT_message_list><m><QIM_message>error: can't chdir to " + j.lostFolder +
			": No such file or directory</QIM_message></m></JAT_message_list></t></JB_ja_tasks>"
	}
	return "<element>" + details + "</element>"
}

func (j *crowdedJob) accountingRecord() string {
	const format = "%s\nqname all.q\nhostname n1\nowner %s\njobname x\njobnumber %s\ntaskid undefined\n" +
		"start_time %[4]s\nend_time %[4]s\nfailed 0\nexit_status 0\nmaxvmem 1M\narid undefined\ncategory NONE\n"
	return fmt.Sprintf(format, strings.Repeat("=", 62), j.user, j.base, time.Now().UTC().Format(time.ANSIC))
}

// pbsQstat finds by id only the server's own jobs.
func (s *crowdedSite) pbsQstat(args []string) (stdout, stderr string) {
	ids := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return model.BaseOf(arg) == "" })
	jobs := s.selected(args)
	if len(ids) > 0 {
		jobs = s.pick(func(job *crowdedJob) bool {
			isNamed := slices.Contains(ids, job.base) || slices.Contains(ids, job.base+".srv")
			return isNamed && job.server == "srv" && (!job.state.Ended() || slices.Contains(args, "-x"))
		})
	}
	switch {
	case len(jobs) == 0 && len(ids) > 0:
		return "", "qstat: Unknown Job Id " + model.BaseOf(ids[0]) + ".srv"
	case s.scheduler == model.Torque:
		return "<Data>" + printEach(jobs, (*crowdedJob).torqueRecord) + "</Data>", ""
	}
	return printEach(jobs, (*crowdedJob).pbsRecord), ""
}

func (j *crowdedJob) pbsState(ended string) string {
	letters := map[model.State]string{model.Running: "R", model.Held: "H", model.Errored: "H", model.Completed: ended}
	return letters[j.state]
}

func (j *crowdedJob) pbsRecord() string {
	const format = "Job Id: %s.%s\n    Job_Owner = %s@srv\n    job_state = %s\n    queue = q\n    Exit_status = 0\n\n"
	return fmt.Sprintf(format, j.base, j.server, j.user, j.pbsState("F"))
}

func (j *crowdedJob) torqueRecord() string {
	const format = "<Job><Job_Id>%s.%s</Job_Id><Job_Owner>%s@srv</Job_Owner><job_state>%s</job_state>" +
		"<queue>q</queue><exit_status>0</exit_status></Job>"
	return fmt.Sprintf(format, j.base, j.server, j.user, j.pbsState("C"))
}
