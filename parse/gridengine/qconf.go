package gridengine

import (
	"io"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// ReadQueueLimits reads the limits of each queue from qconf -sq. Limits set for single hosts are left out.
func ReadQueueLimits(r io.Reader) (map[string][]model.Limit, error) {
	limits := map[string][]model.Limit{}
	var queue string
	lines := text.NewLines(r)
	for lines.NextContent() {
		words := strings.Fields(lines.Text)
		if len(words) != 2 {
			continue
		}
		if words[0] == "qname" {
			queue = words[1]
		} else if limit, ok := duration(words[1]).Get(); ok && words[0] == "h_rt" {
			limits[queue] = append(limits[queue], model.Limit{
				Owner:    "queue " + queue,
				Queue:    queue,
				Resource: model.WallTime,
				Per:      model.PerJob,
				Value:    int64(limit / time.Second),
			})
		}
	}
	return limits, lines.Err()
}
