package shell

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// ErrLateAnswer ends a login whose server was gone by the time the user answered, as after its LoginGraceTime.
// Nothing was refused, so a Remote starts another at once.
var ErrLateAnswer = errors.New("the server gave up before it had taken the answer")

// Each of them waits for the user, so this only ends a login that can never work.
const maxLateAnswers = 3

func (r *Remote) open() (*session, error) {
	ctx := r.ctx
	if r.connections.anyMade() {
		ctx = WithNotice(ctx, "The connection was lost, so this is a new login.")
	}
	for range maxLateAnswers {
		s, err := r.openOnce(ctx)
		if err == nil {
			r.connections.add()
		}
		if !errors.Is(err, ErrLateAnswer) {
			return s, err
		}
		ctx = WithNotice(r.ctx, "The server gave up before it had taken your answer, so this is a new login.")
	}
	err := fmt.Errorf("%w, %d times; have it ready, and try again", ErrLateAnswer, maxLateAnswers)
	return nil, &LinkError{Err: err, Final: true, MayPass: true}
}

type noticeKey struct{}

// WithNotice has the prompts of a login say why the user is asked.
func WithNotice(ctx context.Context, notice string) context.Context {
	return context.WithValue(ctx, noticeKey{}, AfterNotices(ctx, notice))
}

// AfterNotices puts those of WithNotice before a text.
func AfterNotices(ctx context.Context, text string) string {
	notices, _ := ctx.Value(noticeKey{}).(string)
	return strings.TrimSpace(notices + "\n" + text)
}
