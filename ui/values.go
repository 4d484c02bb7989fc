package ui

import (
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/ui/internal/amend"
)

const day = 24 * time.Hour

// timeFlag is a length of time.
type timeFlag time.Duration

func (f *timeFlag) Set(text string) error {
	span, err := amend.Time(text)
	*f = timeFlag(span)
	return err
}

func (f *timeFlag) String() string {
	if *f == 0 {
		return "0"
	}
	return model.Span(time.Duration(*f))
}

func (*timeFlag) Type() string { return "TIME" }

// sizeFlag is an amount of memory.
type sizeFlag model.Bytes

func (f *sizeFlag) Set(text string) error {
	size, err := amend.Size(text)
	*f = sizeFlag(size)
	return err
}

func (f *sizeFlag) String() string { return strconv.FormatInt(int64(*f), 10) }

func (*sizeFlag) Type() string { return "SIZE" }

// aspectFlag is one value of an amendment.
type aspectFlag struct {
	to     *model.Amendment
	aspect model.Aspect
}

func (f aspectFlag) Set(text string) error { return amend.Set(f.to, f.aspect, text) }

func (f aspectFlag) String() string { return f.to.Text(f.aspect) }

func (aspectFlag) Type() string { return "VALUE" }

var aspectHelp = map[model.Aspect]string{
	model.TimeAspect:    "a new `TIME` limit, such as 4h",
	model.MemoryAspect:  "a new `SIZE` of memory in total, such as 64G",
	model.CPUsAspect:    "`N` CPUs, in total",
	model.GPUsAspect:    "`N` GPUs, in total",
	model.QueueAspect:   "move to `QUEUE`",
	model.QOSAspect:     "a new `QOS` (Slurm)",
	model.AccountAspect: "a new `ACCOUNT`, or project",
}

// addAmendmentFlags gives a command the flags that change a request.
func addAmendmentFlags(command *cobra.Command, to *model.Amendment) {
	for _, aspect := range model.Aspects() {
		command.Flags().Var(aspectFlag{to, aspect}, aspect.Flag(), aspectHelp[aspect])
	}
}
