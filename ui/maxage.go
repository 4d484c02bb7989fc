package ui

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hpcq/scheduler"
	"hpcq/ui/internal/amend"
)

const maxAgeName = "max-age"

// ageFlag is how old an answer from the cache may be. Zero has the scheduler asked.
type ageFlag time.Duration

// The cache keeps nothing longer.
const longestMaxAge = 24 * time.Hour

func (f *ageFlag) Set(text string) error {
	age, err := amend.Time(text)
	if err != nil || age < time.Second || age > longestMaxAge {
		return errors.New("give a time from 1s to 24h with its unit, such as 30s or 1m")
	}
	*f = ageFlag(age)
	return nil
}

func (f *ageFlag) String() string {
	if *f == 0 {
		return "0"
	}
	return time.Duration(*f).String()
}

func (*ageFlag) Type() string { return "DURATION" }

// withMaxAge gives the flag to a command that only lists.
func (s *session) withMaxAge(command *cobra.Command) *cobra.Command {
	command.Flags().Var(&s.maxAge, maxAgeName,
		"take an answer up to `DURATION` old from the cache, for a prompt or status bar")
	usual := []string{"30s", "1m", "5m"}
	completeFlag(command, maxAgeName, cobra.FixedCompletions(usual, cobra.ShellCompDirectiveNoFileComp))
	return command
}

// explainMaxAge tells why the other commands lack the flag. It leaves any other error as it is.
func explainMaxAge(command *cobra.Command, err error) error {
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if isUnknown && unknown.GetSpecifiedName() == maxAgeName {
		return errMaxAge(command.Name())
	}
	return err
}

func errMaxAge(what string) error {
	return errors.New(what + " never answers from the cache; --max-age is for list, nodes, queues and users")
}

// allowing is the context of a command that may have been given the flag.
func (f ageFlag) allowing(ctx context.Context) context.Context {
	if f == 0 {
		return ctx
	}
	return scheduler.WithMaxAge(ctx, time.Duration(f))
}
