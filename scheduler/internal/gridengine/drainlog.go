package gridengine

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Grid Engine records neither why a queue instance is disabled nor since when, and has no field for free text outside
// the site's configuration. So each user's drains are logged in their home on the cluster, in one file for each cell.
const (
	drainLogFolder = "~/.local/state/hpcq"

	findDrainLog = `folder=$HOME/.local/state/hpcq; log=$folder/drains-${SGE_CELL:-default}.jsonl; `
	readDrainLog = findDrainLog + `if [ -e "$log" ]; then cat -- "$log"; fi`
	addToLog     = findDrainLog + `mkdir -p -- "$folder" && printf '%s\n' "$@" >>"$log"`
)

// drainEntry is a line of the log. One without a reason is a resume.
type drainEntry struct {
	Host   string   `json:"host"`
	Time   int64    `json:"time"`
	Reason string   `json:"reason,omitempty"`
	Queues []string `json:"queues,omitempty"` // that the drain disabled
}

// loggedDrains gives each host's drain, if no resume has followed it.
func (b *Backend) loggedDrains(ctx context.Context) (map[string]drainEntry, error) {
	text, err := backend.ReadValue(ctx, b.Runner, []string{"sh", "-c", readDrainLog, "hpcq", "drains"}, io.ReadAll)
	if err != nil {
		return nil, fmt.Errorf("the log of drains in %s could not be read: %w", drainLogFolder, err)
	}
	drains := map[string]drainEntry{}
	for line := range strings.Lines(string(text)) {
		var entry drainEntry
		switch {
		case json.Unmarshal([]byte(line), &entry) != nil: // cut short by a full disk, which was told at the time
		case entry.Reason == "":
			delete(drains, entry.Host)
		default:
			drains[entry.Host] = entry
		}
	}
	return drains, nil
}

// addLoggedReasons tells why the user drained a host. Without the log, the reason stays what the scheduler shows.
func (b *Backend) addLoggedReasons(ctx context.Context, nodes []model.Node) {
	isDrained := func(node model.Node) bool { return node.State == model.NodeDraining && gridengine.IsDrained(node) }
	if !slices.ContainsFunc(nodes, isDrained) {
		return
	}
	drains, _ := b.loggedDrains(ctx)
	for i, node := range nodes {
		if drain, isLogged := drains[node.Name]; isLogged && isDrained(node) {
			nodes[i].Reason = drain.Reason
			nodes[i].Since = model.TimeOf(time.Unix(drain.Time, 0))
		}
	}
}

func (b *Backend) logChange(ctx context.Context, change backend.NodeChange, nodes []model.Service) error {
	var lines []string
	for _, node := range nodes {
		entry := drainEntry{Host: node.Node, Time: b.now().Unix(), Reason: change.Reason}
		if change.Drains() {
			for _, instance := range ownInstances(node) {
				entry.Queues = append(entry.Queues, strings.TrimSuffix(instance, "@"+node.Node))
			}
		} else if node.Reason == "" {
			continue // its drain was never logged
		}
		line, _ := json.Marshal(entry) // it holds only strings and a number
		lines = append(lines, string(line))
	}
	if len(lines) == 0 {
		return nil
	}
	if _, err := b.Text(ctx, append([]string{"sh", "-c", addToLog, "hpcq"}, lines...)...); err != nil {
		return fmt.Errorf("the log of drains in %s could not be written: %w", drainLogFolder, err)
	}
	return nil
}
