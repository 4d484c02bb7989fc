package sshlink

import (
	"context"
	"errors"
	"testing"

	"hpcq/scheduler/internal/shell"
)

func expectRefusal(t *testing.T, err error, mayPass bool) {
	t.Helper()
	link, ok := errors.AsType[*shell.LinkError](err)
	if !ok || !link.Final || link.MayPass != mayPass {
		t.Errorf("got %#v, want a final refusal with MayPass %v", err, mayPass)
	}
}

func TestARefusalOfTheSystemsSSHMayPassOnlyIfNothingWasTyped(t *testing.T) {
	for words, mayPass := range map[string]bool{
		"Permission denied (publickey).": true,
		"Host key verification failed.":  false,
	} {
		remote := shell.NewRemote(NewSystem("sh -c 'echo \""+words+"\" >&2'", "", "cluster", nil), "")
		t.Cleanup(remote.Close)
		_, err := remote.Survey(t.Context(), shell.Survey{})
		expectRefusal(t, err, false) // the first login may have asked for a password
		remote.Retry()
		_, err = remote.Survey(t.Context(), shell.Survey{})
		expectRefusal(t, err, mayPass)
	}
}

func TestASystemsSSHThatIsGivenUpOnIsNotSaidToHaveEnded(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	giveUp()
	_, err := NewSystem("sh -c 'exec sleep 600'", "", "cluster", nil).Open(ctx)
	expect(t, err, "got no answer in time")
}
