package refusal

import (
	_ "embed"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"hpcq/parse/model"
	"hpcq/parse/script"
	"hpcq/parse/slurm"
)

//go:embed messages.toml
var messagesFile string

// message is a known cause of a refusal. messages.toml says what each field means.
type message struct {
	Scheduler         string
	Match             []pattern
	Why, Reason, Next string
	OfRequest         bool `toml:"of_request"`
	Unsure, Vague     bool
	Sample            string
}

// messages is in order of precedence.
var messages = sync.OnceValue(func() []*message {
	var file struct{ Message []*message }
	if err := toml.NewDecoder(strings.NewReader(messagesFile)).DisallowUnknownFields().Decode(&file); err != nil {
		panic(fmt.Sprintf("messages.toml: %v", err))
	}
	return file.Message
})

type pattern struct{ *regexp.Regexp }

const nameGroup = "['\"`‘“]?([^\\s'\"`‘’“”]+)['\"’”]?"

// UnmarshalText compiles the pattern.
func (p *pattern) UnmarshalText(text []byte) (err error) {
	p.Regexp, err = regexp.Compile(strings.ReplaceAll(string(text), "<name>", nameGroup))
	return err
}

// known is a message that some text holds.
type known struct {
	*message
	names []string // what its groups matched
	// start and end are those of the last of all the messages in the text.
	start, end int
}

// spans reports whether a message starts before the offset, and ends after it.
func (k known) spans(offset int) bool { return k.start < offset && offset < k.end }

// lookUp finds the message that says most, among those that the program can print.
func lookUp(said, program string) (found known, ok bool) {
	for _, m := range messages() {
		if (m.scheduler() == model.Slurm) == (program == qsub) {
			continue
		}
		for _, p := range m.Match {
			at := p.FindStringIndex(said)
			if at == nil {
				continue
			}
			if at[1] > found.end {
				found.start, found.end = at[0], at[1]
			}
			if !ok {
				found.message = m
				found.names = p.FindStringSubmatch(said)[1:]
				ok = true
			}
		}
	}
	return found, ok
}

func (m *message) scheduler() model.Scheduler {
	scheduler, _ := model.ParseScheduler(m.Scheduler)
	return scheduler
}

func (k known) explain(refusal *model.Refusal) {
	blanks := []string{"{program}", refusal.Program}
	for i, name := range k.names {
		blanks = append(blanks, "{"+strconv.Itoa(i+1)+"}", script.Clip(name))
	}
	fill := strings.NewReplacer(blanks...)
	refusal.Why = fill.Replace(k.Why)
	if k.Reason != "" {
		reason, _ := slurm.ReadRefusalCode(k.Reason)
		refusal.Why = reason.Why
	}
	refusal.Next = fill.Replace(k.Next)
	refusal.OfRequest = k.OfRequest
	refusal.Unsure = refusal.Unsure || k.Unsure
	if refusal.Scheduler == 0 {
		refusal.Scheduler = k.scheduler()
	}
}
