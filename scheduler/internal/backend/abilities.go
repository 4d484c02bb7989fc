package backend

import (
	"context"
	"errors"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Each ability is an interface that a Backend may implement, and a function that uses it.
// Where the backend lacks it, the function fails with errors.ErrUnsupported, which no caller can take for "none".

// CauseLister is a scheduler whose listing does not say why a job is in an error state.
type CauseLister interface {
	// Causes says, in one command, why jobs whose Cause is ErrorState are errored.
	Causes(ctx context.Context, jobs []*model.Job) ([]*model.Job, error)
}

// Causes asks a CauseLister.
func Causes(ctx context.Context, b Backend, jobs []*model.Job) ([]*model.Job, error) {
	if able, ok := b.(CauseLister); ok {
		return able.Causes(ctx, jobs)
	}
	return nil, errors.ErrUnsupported
}

// TaskLister is a scheduler whose listing can put tasks that are in different states in one row.
type TaskLister interface {
	// Tasks lists, in one command, the tasks of arrays: one job for those of an array that share a state and reason.
	Tasks(ctx context.Context, arrays []*model.Job) ([]*model.Job, error)
}

// Tasks asks a TaskLister.
func Tasks(ctx context.Context, b Backend, arrays []*model.Job) ([]*model.Job, error) {
	if able, ok := b.(TaskLister); ok {
		return able.Tasks(ctx, arrays)
	}
	return nil, errors.ErrUnsupported
}

// AliasResolver is a scheduler in which a task or component has a number of its own, beside its usual id.
type AliasResolver interface {
	// Aliases gives, by such numbers, the parts that have them: in the queue, or among the jobs that have ended.
	// A part holds only its id.
	Aliases(ctx context.Context, numbers []*model.Job, ended bool) (map[string]*model.Job, error)
}

// Aliases asks an AliasResolver.
func Aliases(ctx context.Context, b Backend, numbers []*model.Job, ended bool) (map[string]*model.Job, error) {
	if able, ok := b.(AliasResolver); ok {
		return able.Aliases(ctx, numbers, ended)
	}
	return nil, errors.ErrUnsupported
}

// RuleReader is a scheduler with rules of its own for what starts. Any other is judged by its queues and nodes alone.
type RuleReader interface {
	// Book reads the rules that bind a user, or with no user those of everyone, in a fixed number of commands.
	// What it cannot read is unseen in the Book's terms; it fails only if it could say nothing at all.
	Book(ctx context.Context, user string) (rules.Book, error)
	EntryLister
}

// EntryLister is a scheduler that tells more of a request than a job's row does.
type EntryLister interface {
	// Entries lists jobs with what they ask for and hold, in one command.
	Entries(ctx context.Context, query Query) ([]rules.Entry, error)
}

// Book asks a RuleReader.
func Book(ctx context.Context, b Backend, user string) (rules.Book, error) {
	if able, ok := b.(RuleReader); ok {
		return able.Book(ctx, user)
	}
	return nil, errors.ErrUnsupported
}

// Entries asks an EntryLister.
func Entries(ctx context.Context, b Backend, query Query) ([]rules.Entry, error) {
	if able, ok := b.(EntryLister); ok {
		return able.Entries(ctx, query)
	}
	return nil, errors.ErrUnsupported
}

// Tester is a scheduler that can try a waiting job against an empty cluster.
type Tester interface {
	// Opinion changes nothing.
	Opinion(ctx context.Context, job *model.Job) (rules.Opinion, error)
}

// Opinion asks a Tester.
func Opinion(ctx context.Context, b Backend, job *model.Job) (rules.Opinion, error) {
	if able, ok := b.(Tester); ok {
		return able.Opinion(ctx, job)
	}
	return rules.Opinion{}, errors.ErrUnsupported
}

// LimitLister is a scheduler that has limits beyond those of its queues.
type LimitLister interface {
	// Limits lists those that bind a user.
	Limits(ctx context.Context, user string) ([]model.Limit, error)
}

// Limits asks a LimitLister.
func Limits(ctx context.Context, b Backend, user string) ([]model.Limit, error) {
	if able, ok := b.(LimitLister); ok {
		return able.Limits(ctx, user)
	}
	return nil, errors.ErrUnsupported
}

// ShareLister is a scheduler that tells of fair share.
type ShareLister interface {
	// Shares gives each user's in each account.
	Shares(ctx context.Context) ([]model.FairShare, error)
}

// Shares asks a ShareLister.
func Shares(ctx context.Context, b Backend) ([]model.FairShare, error) {
	if able, ok := b.(ShareLister); ok {
		return able.Shares(ctx)
	}
	return nil, errors.ErrUnsupported
}

// AccountAsker is a scheduler whose listings leave the jobs' accounts out until they are asked for.
type AccountAsker interface {
	// AskForAccounts says whether later listings are to bring them.
	AskForAccounts(wanted bool)
}

// PrivacyChecker is a scheduler that can keep what is other users' from a user.
type PrivacyChecker interface {
	// Secrets answers for the subject, and for any others that the same requests settle.
	Secrets(ctx context.Context, user string, subject model.Subject) (Secrets, error)
}

// Secrets says of each subject whether the site keeps it from a user.
type Secrets map[model.Subject]bool

// SecretsOf asks a PrivacyChecker.
func SecretsOf(ctx context.Context, b Backend, user string, subject model.Subject) (Secrets, error) {
	if able, ok := b.(PrivacyChecker); ok {
		return able.Secrets(ctx, user, subject)
	}
	return nil, errors.ErrUnsupported
}

// Estimator is a scheduler that says when a request would start, without taking it as a job.
type Estimator interface {
	// Estimate spreads the wish evenly over its nodes. A refusal is a *Refusal.
	Estimate(ctx context.Context, wish model.Wish) (model.Time, error)
}

// Refusal is the scheduler's answer that a job would not be accepted.
type Refusal struct {
	Words string
	// Unsure says that it found no place for the job, by a test that is known to miss some.
	Unsure bool
	// Busy says that it would take the job, and only cannot tell when there will be room.
	Busy bool
}

func (r *Refusal) Error() string { return r.Words }

// Estimate asks an Estimator.
func Estimate(ctx context.Context, b Backend, wish model.Wish) (model.Time, error) {
	if able, ok := b.(Estimator); ok {
		return able.Estimate(ctx, wish)
	}
	return 0, errors.ErrUnsupported
}

// Trier is a scheduler whose submit command can check options, and submit nothing.
type Trier interface {
	// Try takes the Trial of a script.Part. It gives the start, if the scheduler estimates one.
	// A refusal is a *Refusal.
	Try(ctx context.Context, options []string) (model.Time, error)
}

// Try asks a Trier.
func Try(ctx context.Context, b Backend, options []string) (model.Time, error) {
	if able, ok := b.(Trier); ok {
		return able.Try(ctx, options)
	}
	return 0, errors.ErrUnsupported
}

// RecurrenceLister is a scheduler that can run a job again and again, on a schedule that a cancel ends.
type RecurrenceLister interface {
	// Recurrences picks out the jobs that have one.
	Recurrences(ctx context.Context, jobs []*model.Job) ([]Recurrence, error)
}

// Recurrence is a job's schedule.
type Recurrence struct {
	ID       string
	Table    string // the program that keeps and edits it
	Schedule string // empty if it was not read
}

// Recurrences asks a RecurrenceLister.
func Recurrences(ctx context.Context, b Backend, jobs []*model.Job) ([]Recurrence, error) {
	if able, ok := b.(RecurrenceLister); ok {
		return able.Recurrences(ctx, jobs)
	}
	return nil, errors.ErrUnsupported
}

// Objector is a scheduler that cannot make every change to every job that the action suits.
type Objector interface {
	// Objection says why not, and runs no command.
	Objection(action model.Action, job *model.Job) error
}

// Objection is nil for a backend that is no Objector.
func Objection(b Backend, action model.Action, job *model.Job) error {
	if able, ok := b.(Objector); ok {
		return able.Objection(action, job)
	}
	return nil
}

// Paced is a scheduler to which only so many connections can be made in a minute.
type Paced interface {
	// Pacer is the one that all its commands pass.
	Pacer() *Pacer
}

// PacerOf is nil for a backend that is not Paced.
func PacerOf(b Backend) *Pacer {
	if paced, ok := b.(Paced); ok {
		return paced.Pacer()
	}
	return nil
}

// LateRecorder is a scheduler that writes its history some time after a job has left the queue.
type LateRecorder interface {
	// HistoryLag is the longest that this takes.
	HistoryLag() time.Duration
}

// HistoryLag is zero for a backend that is no LateRecorder.
func HistoryLag(b Backend) time.Duration {
	if late, ok := b.(LateRecorder); ok {
		return late.HistoryLag()
	}
	return 0
}

// DepartureLister is a LateRecorder that remembers the last jobs to leave its queue.
type DepartureLister interface {
	// Departures lists those of a user, or with none everyone's, with no outcomes.
	// It is empty where the site has it keep none.
	Departures(ctx context.Context, user string) ([]*model.Job, error)
}

// Departures asks a DepartureLister.
func Departures(ctx context.Context, b Backend, user string) ([]*model.Job, error) {
	if able, ok := b.(DepartureLister); ok {
		return able.Departures(ctx, user)
	}
	return nil, errors.ErrUnsupported
}

// RecentLister is a scheduler that can list a user's latest ends for less than their history costs.
type RecentLister interface {
	// Recent lists the jobs that ended in the window, and perhaps more, and counts the requests that this took.
	// It may leave out a job that is still in the queue's listing, and may fail with ErrNoHistory.
	Recent(ctx context.Context, window Window, out *model.Listing) (requests int, err error)
}

// Window is a stretch of one user's history, up to now.
type Window struct {
	User      string // empty for everyone, of whose jobs only the latest may be listed
	EndedFrom model.Time
	// StartedFrom is when the first of the wanted jobs can have started, for a scheduler that selects by that.
	StartedFrom model.Time
}

// Recent reads the history where the backend is no RecentLister.
func Recent(ctx context.Context, b Backend, window Window, now model.Time, out *model.Listing) (int, error) {
	if able, ok := b.(RecentLister); ok {
		return able.Recent(ctx, window, out)
	}
	return 1, b.History(ctx, Query{User: window.User, Since: now.Since(window.EndedFrom).Or(0)}, out)
}

// AttemptRecorder is a scheduler whose history has a record for each attempt of a job, and not only for the last.
type AttemptRecorder interface {
	RecordsAttempts() bool
}

// RecordsAttempts is false for a backend that is no AttemptRecorder.
func RecordsAttempts(b Backend) bool {
	recorder, ok := b.(AttemptRecorder)
	return ok && recorder.RecordsAttempts()
}

// NodePicker is a scheduler that can list some nodes for less than all of them cost.
type NodePicker interface {
	// NodesOf lists those that a job runs on, in one command. They tell their states, and may lack all else.
	NodesOf(ctx context.Context, job *model.Job, out *model.Listing) error
}

// MaxNodesNamed is the most that a NodePicker names one by one. For more it fails with errors.ErrUnsupported.
const MaxNodesNamed = 100

// NodesOf asks a NodePicker.
func NodesOf(ctx context.Context, b Backend, job *model.Job, out *model.Listing) error {
	if able, ok := b.(NodePicker); ok {
		return able.NodesOf(ctx, job, out)
	}
	return errors.ErrUnsupported
}

// NodeEnterer is a scheduler with a way of its own to a job's node.
type NodeEnterer interface {
	// NodeShell is the command that opens a shell where the job runs.
	NodeShell(job *model.Job) ([]string, error)
}

// NodeShell goes by ssh where the backend is no NodeEnterer.
func NodeShell(b Backend, job *model.Job) ([]string, error) {
	if able, ok := b.(NodeEnterer); ok {
		return able.NodeShell(job)
	}
	return SSHToNode(job)
}

// SSHToNode is the command that logs in to the job's first node.
func SSHToNode(job *model.Job) ([]string, error) {
	hosts := job.Hosts.Names()
	if len(hosts) == 0 {
		return nil, errors.New("the scheduler does not say which node the job is on")
	}
	return []string{"ssh", "-t", "--", hosts[0]}, nil
}
