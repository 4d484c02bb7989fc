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

// OnNode is the command that runs an sh script on a node, over ssh from the host.
func OnNode(node, script string) []string { return scriptArgs(onNode, node, script) }

// folderScript takes a quoted folder and its number.
// df asks the file server, where a test alone could be answered from the node's cache.
const folderScript = `{
	if [ -d %[1]s ] && df -P -- %[1]s >/dev/null; then echo hpcq:%[2]d:ok; else echo hpcq:%[2]d:missing; fi
} </dev/null &
`

// CheckOnNode looks for folders on a node, over ssh from the host.
// Each is tried apart, so one that hangs hides no other.
func (f Files) CheckOnNode(ctx context.Context, node string, folders []string) []model.PathCheck {
	cmd := Command{Args: OnNode(node, nodeScript(folders)), Timeout: nodeDeadline}
	out, result, err := Output(ctx, f.Shell, cmd)
	said := func(word string) bool { return strings.Contains(out, "\nhpcq:"+word+"\n") }
	checks := make([]model.PathCheck, len(folders))
	for i, folder := range folders {
		check := model.PathCheck{Node: node, Path: folder, Status: model.PathUnreachable}
		switch {
		case said(fmt.Sprintf("%d:ok", i)):
			check.Status = model.PathOK
		case said(fmt.Sprintf("%d:missing", i)):
			check.Status = model.PathMissing
		case err != nil && said("reached"):
			check.Status = model.PathHung
			check.Words = "no answer in " + nodeDeadline.String()
		case err != nil:
			check.Words = err.Error()
		default:
			check.Words = cmp.Or(lastLine(result.Stderr), "ssh gave no answer")
		}
		checks[i] = check
	}
	return checks
}

func nodeScript(folders []string) string {
	var script strings.Builder
	script.WriteString("echo; echo hpcq:reached\n")
	for i, folder := range folders {
		fmt.Fprintf(&script, folderScript, shellescape.Quote(folder), i)
	}
	script.WriteString("wait\n")
	return script.String()
}
