package notify

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"hpcq/parse/model"
	"hpcq/ui/internal/export"
)

const commandTimeout = 30 * time.Second

// Desktop is the escapes that raise a desktop notification. Terminals know one or the other.
func Desktop(summary string, inTmux bool) string {
	text := strings.ReplaceAll(model.Printable(summary), ";", ",") // a semicolon would end the text
	osc9 := ansi.Notify("hpcq: " + text)
	osc777 := "\x1b]777;notify;hpcq;" + text + "\a"
	if inTmux {
		return ansi.TmuxPassthrough(osc9) + ansi.TmuxPassthrough(osc777)
	}
	return osc9 + osc777
}

// Run gives the notification to the user's command as JSON on stdin. Nothing of a job is ever part of the command line.
func Run(ctx context.Context, command string, n export.Notification) error {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var stderr bytes.Buffer
	process := exec.CommandContext(ctx, "sh", "-c", command)
	process.Stdin = bytes.NewReader(export.Line(export.Notifications, n))
	process.Stderr = &stderr
	process.WaitDelay = time.Second // for a child that it leaves behind, holding stderr open
	if err := process.Run(); err != nil {
		return fmt.Errorf("notify_command failed (%w): %.200s", err, strings.TrimSpace(stderr.String()))
	}
	return nil
}
