package gridengine

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// What an Ask holds in Own. Its time is h_rt, and its CPUs are slots.
const (
	ownEnvironment = "-pe"
	ownSlotRange   = "slots" // as given to -pe; it counts while its least is the Ask's number of CPUs
	ownCheckpoint  = "-ckpt"
	ownProject     = "-P"     // the project that it was accepted with, or NONE
	ownMemory      = "memory" // the resource that the Ask's memory is asked for as
	ownGPUs        = "gpus"   // the same of its GPUs, whose number is then as it was given to -l
	ownRequest     = "-l "    // and the resource's name: any other request
)

// ReadEntries reads qstat -xml -r -ext.
func ReadEntries(r io.Reader, zone *time.Location) ([]rules.Entry, error) {
	return ReadQueueWithEntries(r, zone, &model.Listing{})
}

// ReadQueueWithEntries is ReadQueueXML and ReadEntries in one.
func ReadQueueWithEntries(r io.Reader, zone *time.Location, out *model.Listing) ([]rules.Entry, error) {
	var entries []rules.Entry
	var pool text.Pool
	asks := map[string]*rules.Ask{}
	err := readQueueXML(r, zone, out, func(job model.Job, e *text.Element) {
		pool.Detach(&job)
		if !job.State.Waiting() {
			entries = append(entries, rules.Entry{Job: &job, Holds: holdsOf(&job, listedRequests(e))})
			return
		}
		ask := listedAsk(&job, e)
		key := fmt.Sprint(ask)
		if asks[key] == nil {
			asks[key] = &ask
		}
		entries = append(entries, rules.Entry{Job: &job, Ask: asks[key]})
	})
	return entries, err
}

func listedRequests(e *text.Element) map[string]string {
	requests := map[string]string{}
	for _, asked := range e.Find("hard_request") {
		requests[asked.Label] = asked.Text
	}
	return requests
}

// holdsOf tells who has some of a resource. How often each is charged, only the Book knows.
func holdsOf(job *model.Job, requests map[string]string) rules.Amounts {
	holds := rules.EntryOf(job).Holds
	for name, value := range requests {
		if amount := int64(memory(value).Or(0)); amount > 0 && name != "h_rt" {
			holds[resourceNamed(name, !text.IsDigit(value[len(value)-1]))] = amount
		}
	}
	return holds
}

// scopedRequests are those that bind only some of a parallel job's tasks.
var scopedRequests = [][2]string{
	{"master_hard_req_queue", "-masterq"},
	{"master_hard_request", "-scope master -l"},
	{"slave_hard_req_queue", "-scope slave -q"},
	{"slave_hard_request", "-scope slave -l"},
}

func listedAsk(job *model.Job, e *text.Element) rules.Ask {
	var environment, slots string
	if asked := e.Child("requested_pe"); asked != nil {
		environment = asked.Label
		slots = asked.Text
	}
	ask := askOf(listedRequests(e), environment, slots)
	ask.User = job.User
	ask.Account = job.Account
	ask.Queues = e.Texts("hard_req_queue")
	ask.Own[ownProject] = cmp.Or(job.Account, "NONE")
	if name := e.Get("checkpoint_env"); name != "" {
		ask.Own[ownCheckpoint] = name
	}
	for _, scoped := range scopedRequests {
		if e.Child(scoped[0]) != nil {
			ask.Unread = append(ask.Unread, scoped[1])
		}
	}
	return ask
}

// askOf is the Ask of a job with these hard requests and, if it is parallel, these two arguments to -pe.
func askOf(requests map[string]string, environment, slots string) rules.Ask {
	piece := rules.Piece{Count: 1, Needs: rules.Amounts{model.CPUs: 1}}
	ask := rules.Ask{PerNode: rules.Amounts{}, Own: map[string]string{}}
	if environment != "" {
		ask.Own[ownEnvironment] = environment
		ask.Own[ownSlotRange] = slots
		piece.Count = max(1, readSlotRange(slots).least(1))
	}
	memoryName := largestMemory(requests)
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		value := requests[name]
		limit := duration(value).Or(0)
		gpus := text.Int(value).Or(0)
		switch {
		case name == "h_rt" && strings.EqualFold(value, "INFINITY"):
			ask.Unlimited = true
		case name == "h_rt" && limit > 0:
			ask.Time = limit
		case name == memoryName:
			ask.Own[ownMemory] = name
			piece.Needs[model.Memory] = int64(memory(value).Or(0))
		case isGPU(name) && gpus > 0 && ask.Own[ownGPUs] == "":
			ask.Own[ownGPUs] = name
			ask.PerNode[model.GPUs] = int64(gpus)
		default:
			ask.Own[ownRequest+name] = value
		}
	}
	ask.Pieces = []rules.Piece{piece}
	return ask
}

// largestMemory names the request that stands for the job's memory. It is empty if there is none.
func largestMemory(requests map[string]string) string {
	var largest string
	for _, name := range memoryNames {
		if memory(requests[name]).Or(0) > memory(requests[largest]).Or(0) {
			largest = name
		}
	}
	return largest
}

// slotRange is "2,4,8-16", as its spans.
type slotRange []struct{ from, to int }

func readSlotRange(list string) slotRange {
	const boundless = 1 << 30
	var spans slotRange
	for _, item := range items(list) {
		item, _, _ = strings.Cut(item, ":")
		from, to, isSpan := strings.Cut(item, "-")
		if !isSpan {
			to = from
		}
		spans = append(spans, struct{ from, to int }{max(1, text.Int(from).Or(1)), text.Int(to).Or(boundless)})
	}
	return spans
}

// least is the smallest multiple of step in the range, or zero if it has none.
func (r slotRange) least(step int) int {
	least := 0
	for _, span := range r {
		first := (span.from + step - 1) / step * step
		if first <= span.to && (least == 0 || first < least) {
			least = first
		}
	}
	return least
}
