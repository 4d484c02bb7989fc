package backend

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// NodeLooker can run LookScript where a job runs.
type NodeLooker interface {
	LookAtNode(ctx context.Context, job *model.Job) ([]string, error)
}

// LookScript shows a node's GPUs and the user's processes. Whatever happens, it soon exits with 0.
//
//go:embed look.sh
var LookScript string

// lookDeadline is well past the script's own, so that the script is never killed.
const lookDeadline = 45 * time.Second

// lookMark is the script's first line, which tells its output from that of a start-up file.
const lookMark = "hpcq:look\n"

// LookAtNode implements NodeLooker, by ssh.
func (r Runner) LookAtNode(ctx context.Context, job *model.Job) ([]string, error) {
	hosts := job.Hosts.Names()
	if len(hosts) == 0 {
		return nil, errors.New("the scheduler does not say which node the job is on")
	}
	lines, err := r.RunLook(ctx, shell.Command{Args: shell.OnNode(hosts[0], LookScript)})
	if err != nil {
		return nil, fmt.Errorf("could not reach %s by ssh (%w); your site may allow no logins to nodes", hosts[0], err)
	}
	return append(lines, "", "This is the whole node, so some of it may be other jobs'."), nil
}

// RunLook runs a command that runs LookScript, and gives the script's lines.
func (r Runner) RunLook(ctx context.Context, command shell.Command) ([]string, error) {
	command.Timeout = lookDeadline
	out, result, err := shell.Output(context.WithoutCancel(ctx), r.Shell, command)
	if _, said, hasRun := strings.Cut(out, lookMark); hasRun {
		return strings.Split(strings.TrimRight(said, "\n"), "\n"), nil
	}
	return nil, cmp.Or(err, errors.New(cmp.Or(OneLine(result.Stderr), "it gave no answer")))
}
