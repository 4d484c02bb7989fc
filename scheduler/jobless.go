package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"hpcq/parse"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/diagnose"
	"hpcq/scheduler/internal/jobless"
	"hpcq/scheduler/internal/logcause"
	"hpcq/scheduler/internal/saved"
)

// gatherJobless finds the refusals, scripts and logs of Options.Saved, once its listings have been read.
func (f *Fleet) gatherJobless(backends []*saved.Backend, picture *parse.Picture) *diagnose.Message {
	message := &diagnose.Message{Book: picture.Rules.Book, Now: time.Now()}
	source := jobless.Source{
		Message: picture.Message, End: f.savedTail.SoFar(), Scheduler: f.options.SavedScheduler, Now: message.Now,
	}
	if len(source.Message.Jobless)+len(source.Message.Loose) == 0 {
		return message
	}
	for _, b := range backends {
		listing := b.Listing()
		message.Jobs = append(message.Jobs, listing.Jobs...)
		message.Nodes = append(message.Nodes, listing.Nodes...)
		source.Scheduler = cmp.Or(source.Scheduler, listing.Scheduler)
	}
	if len(backends) == 1 {
		message.Queue = func(name string) (model.ListedQueue, bool) {
			return picture.ListedQueue(backends[0].Name(), name)
		}
	}
	source.Jobs = message.Jobs
	message.Sent = jobless.Gather(source)
	return message
}

// pointingToWhy says what a text is that lists nothing, if why can explain it.
func (f *Fleet) pointingToWhy(err error, message *diagnose.Message, picture *parse.Picture) error {
	if !errors.Is(err, parse.ErrUnrecognised) {
		return err
	}
	if message.AnswerOn != "" {
		// The sender runs it, without the flags of this hpcq.
		return errors.New("this is hpcq's own answer, without the records that it rests on; " +
			"ask the sender for the output of: " + Invocation{}.Suggest("why", message.AnswerOn, "--report"))
	}
	kinds := message.Kinds()
	if !message.IsMessage && picture.Message.StoppedAt == 0 {
		if _, isKnown := logcause.Find(f.savedTail.SoFar(), ""); isKnown {
			kinds = jobless.LogName
		}
	}
	if kinds == "" {
		return err
	}
	return joblessError(fmt.Sprintf("this is not scheduler output that lists jobs or nodes: it holds %s. Run %s",
		kinds, f.Suggest("why")))
}

type joblessError string

func (e joblessError) Error() string      { return string(e) }
func (joblessError) Is(target error) bool { return target == parse.ErrUnrecognised }

// HasSavedLog reports whether Options.Saved holds a log that is the job's.
func (f *Fleet) HasSavedLog(job *model.Job) bool {
	message := f.jobless.Load()
	return message != nil && message.LogOf(job) != nil
}

// ExplainJobless explains the refusals, job scripts and logs in Options.Saved that belong to none of its jobs.
// The diagnoses have no Job. There are none until it has been read.
func (f *Fleet) ExplainJobless() []model.Diagnosis {
	message := f.jobless.Load()
	if message == nil {
		return nil
	}
	return diagnose.ExplainJobless(message)
}
