package shell

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"hpcq/parse/model"
)

const (
	nodeDeadline = 12 * time.Second
	// The script goes by stdin, since the node's login shell may not be a POSIX one.
	onNode = `printf %s "$2" | ssh -T -o BatchMode=yes -o ConnectTimeout=5 -- "$1" exec sh`
)

// CheckOnNode looks for folders on a node, over ssh from the host. Each is tried apart, so one that hangs hides no other.
func (f Files) CheckOnNode(ctx context.Context, node string, folders []string) []model.PathCheck {
	var script strings.Builder
	script.WriteString("echo; echo hpcq:reached\n")
	for i, folder := range folders {
		// df asks the file server, where a test alone could be answered from the node's cache.
		fmt.Fprintf(&script, "{ if [ -d %[1]s ] && df -P -- %[1]s >/dev/null; then echo hpcq:%[2]d:ok; else echo hpcq:%[2]d:missing; fi; } </dev/null &\n",
			shellescape.Quote(folder), i)
	}
	script.WriteString("wait\n")
	out, result, err := Output(ctx, f.Shell, Command{Args: []string{"sh", "-c", onNode, "hpcq", node, script.String()}, Timeout: nodeDeadline})
	checks := make([]model.PathCheck, len(folders))
	for i, folder := range folders {
		check := model.PathCheck{Node: node, Path: folder, Status: model.PathUnreachable}
		switch {
		case strings.Contains(out, fmt.Sprintf("\nhpcq:%d:ok\n", i)):
			check.Status = model.PathOK
		case strings.Contains(out, fmt.Sprintf("\nhpcq:%d:missing\n", i)):
			check.Status = model.PathMissing
		case err != nil && strings.Contains(out, "\nhpcq:reached\n"):
			check.Status, check.Words = model.PathHung, "no answer in "+nodeDeadline.String()
		case err != nil:
			check.Words = err.Error()
		default:
			check.Words = cmp.Or(lastLine(result.Stderr), "ssh gave no answer")
		}
		checks[i] = check
	}
	return checks
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}
