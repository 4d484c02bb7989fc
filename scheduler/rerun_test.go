package scheduler

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/script"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// submitter is a fake with real files, which records what it is sent.
type submitter struct {
	*fake
	line  string
	dir   string
	fails error
	sent  []string
}

func (*submitter) Version(context.Context) (string, error) { return "24.11", nil }

func (*submitter) ReadTail(ctx context.Context, path string, from, most int64) (shell.Chunk, error) {
	return shell.Files{Shell: &shell.Local{}}.ReadTail(ctx, path, from, most)
}

func (s *submitter) Origin(_ context.Context, job *model.Job) (script.Origin, error) {
	header := strings.ReplaceAll(slurm.OriginFormat, ",", "~") + "~\n"
	row := strings.Join([]string{job.ID, "100", "cpu=1", "", "", s.line, "\n"}, "~")
	return slurm.ReadOrigin(strings.NewReader(header+row), "~", job, "")
}

func (s *submitter) Submit(_ context.Context, _ string, command script.Command) (string, error) {
	s.sent = append(s.sent, strings.Join(command.Args[2:], " "))
	if s.fails != nil {
		return "", s.fails
	}
	s.edit(func() { s.queue = append(s.queue, job("9", model.Pending)) })
	return "9", nil
}

func (s *submitter) write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// timedOutJob is job 5, which had an hour, and has a log of a fixed name.
func timedOutJob(t *testing.T, line string) (*submitter, func() (RerunProposal, error)) {
	ended := job("5", model.Failed)
	ended.Cluster, ended.Scheduler, ended.WorkDir = "c1", model.Slurm, t.TempDir()
	ended.Cause, ended.Limit = model.OutOfTime, model.Some(time.Hour)
	s := &submitter{fake: &fake{ended: []*model.Job{ended}}, line: line, dir: ended.WorkDir}
	s.write(t, "a.sh", "#!/bin/sh\n#SBATCH -o run.log\n")
	s.write(t, "run.log", "the first run\n")
	fleet := fleetOf(policy{}, s.fake)
	fleet.Cluster("c1").backend = s
	fleet.Cluster("c1").shell = &shell.Local{}
	return s, func() (RerunProposal, error) {
		reruns, excluded := fleet.PrepareReruns(t.Context(), []Choice{{Job: ended}})
		if len(excluded) > 0 {
			return RerunProposal{}, excluded[0].Err
		}
		return reruns[0].Propose(t.Context(), RerunOptions{})
	}
}

func outcomeOfRerun(t *testing.T, proposal RerunProposal) string {
	return Describe(proposal.Plan.Apply(t.Context(), func(int) {})[0].Outcomes[0])
}

func TestARerunKeepsTheLogAndTheSecretAndIsSentOnce(t *testing.T) {
	s, propose := timedOutJob(t, "sbatch --export=KEY=hunter2 a.sh")
	proposal, err := propose()
	same(t, "error", err, nil)
	commands, _ := proposal.Plan.Commands()
	same(t, "secret shown", strings.Contains(strings.Join(append(commands, proposal.Lines()...), ""), "hunter2"), false)
	same(t, "first", outcomeOfRerun(t, proposal), "5 run again; its new id is 9")
	same(t, "second", outcomeOfRerun(t, proposal), "5 not run again: it has already been sent")
	same(t, "sent", strings.Join(s.sent, "; "), "--export=KEY=hunter2 --time=02:00:00 a.sh")
	kept, _ := os.ReadFile(filepath.Join(s.dir, "run.log.5-19700101T000500Z"))
	same(t, "copy", string(kept), "the first run\n")

	s.write(t, "run.log", "the second run\n")
	proposal, _ = propose()
	outcomeOfRerun(t, proposal)
	kept, _ = os.ReadFile(filepath.Join(s.dir, "run.log.5-19700101T000500Z-2"))
	same(t, "later copy", string(kept), "the second run\n")
}

func TestARerunIsNotSentIfThingsChangeAfterItWasShown(t *testing.T) {
	for want, change := range map[string]func(*submitter){
		"has changed since it was checked": func(s *submitter) { s.write(t, "a.sh", "#!/bin/sh\nrm -r data\n") },
		"has been requeued meanwhile":      func(s *submitter) { s.queue = []*model.Job{job("5", model.Running)} },
	} {
		s, propose := timedOutJob(t, "sbatch a.sh")
		proposal, _ := propose()
		change(s)
		same(t, want, strings.Contains(outcomeOfRerun(t, proposal), want), true)
		same(t, "sent", len(s.sent), 0)
	}
}

func TestASubmissionWithNoAnswerHasAnUnknownOutcome(t *testing.T) {
	s, propose := timedOutJob(t, "sbatch a.sh")
	proposal, _ := propose()
	s.fails = errors.New("timed out")
	same(t, "unknown", strings.HasPrefix(outcomeOfRerun(t, proposal), "rerun 5: outcome unknown (timed out;"), true)
	proposal, _ = propose()
	s.fails = &backend.Refusal{Words: "no such account"}
	same(t, "refused", outcomeOfRerun(t, proposal), "5 not run again: no such account")
}

func TestARerunAsksWhatTheRecordLeavesOpen(t *testing.T) {
	_, propose := timedOutJob(t, "sbatch a.sh x y")
	_, err := propose()
	question, _ := errors.AsType[*RerunQuestion](err)
	for typed, want := range map[string]string{"": "x|y", `'x y' "" $z`: "x y||$z"} {
		options, _ := question.Answer(RerunOptions{}, typed)
		same(t, "answer "+typed, strings.Join(options.Args, "|"), want)
	}
	_, propose = timedOutJob(t, "sbatch gone.sh")
	_, err = propose()
	question, _ = errors.AsType[*RerunQuestion](err)
	same(t, "missing", question.Missing, MissingScript)
}

func TestAnotherUsersJobIsNotRunAgain(t *testing.T) {
	s, propose := timedOutJob(t, "sbatch a.sh")
	s.ended[0].User = "bob"
	_, err := propose()
	same(t, "error", err.Error(), "it is bob's job, and only your own can be run again")
}

func TestASubmitCommandHasTheUsersEnvironmentAndKeepsItsSecrets(t *testing.T) {
	t.Setenv("TZ", "Asia/Tokyo")
	runner := backend.Runner{Files: shell.Files{Shell: &shell.Local{}}, Env: []string{"TZ=UTC"}, Timeout: time.Minute}
	submit := func(body string) (string, error) {
		var command script.Command
		command.Add("sh", "-c", body)
		command.AddVariables("", "KEY=hunter2")
		return runner.Submit(t.Context(), "/", command, regexp.MustCompile(`(.+)`))
	}
	id, _ := submit(`echo "$TZ $(pwd)"`)
	same(t, "surroundings", id, "Asia/Tokyo /")
	_, err := submit(`echo "bad $0" >&2; exit 1`)
	same(t, "message", err.Error(), "sh: bad KEY=…")
}

func TestALostAnswerToASubmissionIsNoRefusal(t *testing.T) {
	runner := backend.Runner{Files: shell.Files{Shell: &shell.Local{}}, Timeout: time.Minute}
	for message, want := range map[string]bool{
		"Socket timed out on send/recv operation":              false,
		"Unable to contact slurm controller (receive failure)": false,
		"Invalid account or account/partition combination":     true,
	} {
		var command script.Command
		command.Add("sh", "-c", `echo "$0" >&2; exit 1`, message)
		command.AddVariables("", "AXIS=time")
		_, err := runner.Submit(t.Context(), "/", command, regexp.MustCompile(`(\d+)`))
		_, isRefusal := errors.AsType[*backend.Refusal](err)
		same(t, message, isRefusal, want)
	}
}

func TestARerunAfterASoftTimeLimitProposesMoreTime(t *testing.T) {
	s, propose := timedOutJob(t, "sbatch a.sh")
	s.ended[0].Cause = model.OutOfSoftTime
	proposal, err := propose()
	same(t, "error", err, nil)
	same(t, "time", proposal.Proposed.Time, 2*time.Hour)
}
