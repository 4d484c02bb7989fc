package logcause

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed signatures.toml
var signaturesFile string

// signature is a message that gives away why a program failed. signatures.toml says what each field means.
type signature struct {
	Name    string
	Match   []pattern
	Span    int
	Trail   int
	Role    role
	Topic   topic
	LeadsTo []topic `toml:"leads_to"`
	Status  int
	Cause   string
	Advice  string
	Sample  string
	Miss    string

	MayLeadTo      []topic `toml:"may_lead_to"`
	InStdout       bool    `toml:"in_stdout"`
	AfterTraceback bool    `toml:"after_traceback"`
	WantsMemory    bool    `toml:"wants_memory"`
}

// role is what a message proves about the end of the job.
type role string

const (
	verdict   role = "verdict"   // the scheduler ended the job
	fatal     role = "fatal"     // a program dies with it
	vague     role = "vague"     // fatal, and known only by its form, as any exception is
	complaint role = "complaint" // a command failed, and a script may go on after that
	aside     role = "aside"     // a complaint that scripts often make and ignore
	fallout   role = "fallout"   // fatal, but it also follows from the death of another process
	relay     role = "relay"     // only that another process failed
	hint      role = "hint"      // never the end, though it may explain it
)

// topic is a kind of failure that an earlier one may lead to.
type topic string

const (
	ofTheShell    topic = "script"  // an error that says little once its root is known
	ofAFile       topic = "file"    // a file is missing
	ofDamage      topic = "damage"  // a file is cut short or empty
	ofACrash      topic = "crash"   // no program goes on after it
	ofACommand    topic = "command" // a command is missing
	ofABudget     topic = "budget"  // the scheduler stopped the job, as one was spent
	ofTheWholeJob topic = "stop"    // the scheduler stopped the whole job
)

// signatures is in order of precedence.
var signatures = sync.OnceValue(func() []*signature {
	var file struct{ Signature []*signature }
	if err := toml.NewDecoder(strings.NewReader(signaturesFile)).DisallowUnknownFields().Decode(&file); err != nil {
		panic(fmt.Sprintf("signatures.toml: %v", err))
	}
	return file.Signature
})
