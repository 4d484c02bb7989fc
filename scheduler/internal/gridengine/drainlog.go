package gridengine

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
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
	// Lapsed is the Time of a drain that was found undone. Such a line ends that drain, and no later one.
	Lapsed int64 `json:"lapsed,omitempty"`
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
		case entry.Lapsed != 0 && entry.Lapsed != drains[entry.Host].Time:
		case entry.Reason == "":
			delete(drains, entry.Host)
		default:
			drains[entry.Host] = entry
		}
	}
	return drains, nil
}

// A list of nodes waits no longer than this for a home that hangs.
const drainLogPatience = 2 * time.Second

// standingDrains keeps those of the drains that still hold. The others were undone by hand, and are struck from the
// log so that they do not pass for a later drain. The log must have been read before the hosts were listed.
func (b *Backend) standingDrains(
	ctx context.Context, drains map[string]drainEntry, hosts []model.Node,
) map[string]drainEntry {
	standing := map[string]drainEntry{}
	var lapsed []drainEntry
	for _, host := range hosts {
		drain, isLogged := drains[host.Name]
		switch {
		case !isLogged:
		case gridengine.EnablesAny(host, drain.Queues):
			lapsed = append(lapsed, drainEntry{Host: host.Name, Time: b.now().Unix(), Lapsed: drain.Time})
		default:
			standing[host.Name] = drain
		}
	}
	ctx, cancel := shell.WithTimeout(ctx, drainLogPatience)
	defer cancel()
	_ = b.appendToLog(ctx, lapsed) // the next listing tries again
	return standing
}

// drainsToJudgeBy is empty if the log cannot be read, and a drain is then without its reason.
func (b *Backend) drainsToJudgeBy(ctx context.Context) map[string]gridengine.Drain {
	ctx, cancel := shell.WithTimeout(ctx, drainLogPatience)
	defer cancel()
	logged, _ := b.loggedDrains(ctx)
	drains := map[string]gridengine.Drain{}
	for host, entry := range logged {
		drains[host] = gridengine.Drain{Reason: entry.Reason, Queues: entry.Queues}
	}
	return drains
}

// addReasons tells why the user drained a host, and that this is not the scheduler's word.
func addReasons(nodes []model.Node, drains map[string]drainEntry) {
	for i, node := range nodes {
		drain, isLogged := drains[node.Name]
		if isLogged && node.State == model.NodeDraining && gridengine.IsDrained(node) {
			nodes[i].Reason = drain.Reason
			nodes[i].ReasonBy = "your log of drains"
			nodes[i].Since = model.TimeOf(time.Unix(drain.Time, 0))
		}
	}
}

func (b *Backend) logChange(ctx context.Context, change backend.NodeChange, nodes []model.Service) error {
	var entries []drainEntry
	for _, node := range nodes {
		entry := drainEntry{Host: node.Node, Time: b.now().Unix(), Reason: change.Reason}
		if change.Drains() {
			for _, instance := range ownInstances(node) {
				entry.Queues = append(entry.Queues, strings.TrimSuffix(instance, "@"+node.Node))
			}
		} else if node.Reason == "" {
			continue // its drain was never logged
		}
		entries = append(entries, entry)
	}
	if err := b.appendToLog(ctx, entries); err != nil {
		return fmt.Errorf("%w in %s: %w", backend.ErrUnlogged, drainLogFolder, err)
	}
	return nil
}

func (b *Backend) appendToLog(ctx context.Context, entries []drainEntry) error {
	if len(entries) == 0 {
		return nil
	}
	args := []string{"sh", "-c", addToLog, "hpcq"}
	for _, entry := range entries {
		line, _ := json.Marshal(entry) // it holds only strings and numbers
		args = append(args, string(line))
	}
	_, err := b.Text(ctx, args...)
	return err
}
