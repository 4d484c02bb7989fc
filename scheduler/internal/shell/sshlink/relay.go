package sshlink

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// promptRelay puts the questions of one login by the system's ssh to the user, as those of hpcq's own client are.
type promptRelay struct {
	ask      Ask
	config   settings
	deadline *time.Timer // of the login, which is stopped while the user is asked
	said     transcript
	folder   string       // of the link and the socket
	listener net.Listener // nil unless attached

	mu    sync.Mutex
	asked dialogue
}

// dialogue is what came of a login's questions.
type dialogue struct {
	answered            bool
	sentSecret          bool  // something that the user typed may have gone to a server
	passphraseUnchecked bool  // one was given that hpcq could not try on its key
	unanswered          error // why the last question got no answer
}

// attach has the process, which has not started yet, send its questions here.
func (r *promptRelay) attach(ctx context.Context, process *exec.Cmd, config settings) error {
	var err error
	r.folder, err = os.MkdirTemp("", "hpcq")
	if err != nil {
		return err
	}
	r.listener, err = listenAsAskpass(r.folder)
	if err != nil {
		return err
	}
	go r.accept(ctx)
	program := filepath.Join(r.folder, askpassName)
	process.Env = append(os.Environ(), "SSH_ASKPASS="+program, "SSH_ASKPASS_REQUIRE=force")
	// An older ssh runs the program only where it has a display and no terminal.
	if !config.isRecent() {
		process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		if os.Getenv("DISPLAY") == "" {
			process.Env = append(process.Env, "DISPLAY=none")
		}
	}
	return nil
}

func listenAsAskpass(folder string) (net.Listener, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := os.Symlink(self, filepath.Join(folder, askpassName)); err != nil {
		return nil, err
	}
	return net.Listen("unix", filepath.Join(folder, socketName))
}

func (r *promptRelay) end() {
	r.deadline.Stop()
	if r.listener != nil {
		_ = r.listener.Close()
	}
	_ = os.RemoveAll(r.folder)
}

func (r *promptRelay) outcome() dialogue {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.asked
}

func (r *promptRelay) accept(ctx context.Context) {
	for {
		conn, err := r.listener.Accept()
		if err != nil {
			return
		}
		go r.serve(ctx, conn)
	}
}

// serve hangs up on a question that gets no answer, which ends the login.
func (r *promptRelay) serve(ctx context.Context, conn net.Conn) {
	defer func() { _ = conn.Close() }()
	var asked question
	if err := json.NewDecoder(conn).Decode(&asked); err != nil {
		return
	}
	ctx, withdraw := context.WithCancel(ctx)
	defer withdraw()
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		withdraw()
	}()
	if asked.Hint == hintNotice {
		_, _ = r.put(ctx, model.Prompt{Text: strings.TrimSpace(asked.Text), NoAnswer: true})
		<-ctx.Done()
		return
	}
	if answer, ok := r.answer(ctx, asked); ok {
		_ = json.NewEncoder(conn).Encode(answer)
	}
}

func (r *promptRelay) answer(ctx context.Context, asked question) (string, bool) {
	prompt := asked.prompt(r.said.news())
	if key := passphraseQuestion.FindStringSubmatch(asked.Text); key != nil {
		return r.passphrase(ctx, prompt, key[1]), true
	}
	answer, err := r.put(ctx, prompt)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		r.asked.unanswered = unanswered(prompt, err)
		return "", false
	}
	r.asked = dialogue{answered: true, sentSecret: r.asked.sentSecret || prompt.Secret}
	if asked.Hint == hintConfirm && answer == "" {
		return "no", true // ssh would take nothing for yes
	}
	return answer, true
}

var passphraseQuestion = regexp.MustCompile(`^Enter passphrase for key '(.*)': *$`)

// passphrase tries the answer on the key, since ssh, held to one password, asks only once for this too.
// With none, ssh goes on to its next key.
func (r *promptRelay) passphrase(ctx context.Context, prompt model.Prompt, file string) string {
	pem, _ := os.ReadFile(file) // ssh shortens a long path, and is then the only judge
	got, err := askPassphrase(file, pem, r.config.passphraseTries(), func(complaint string) (string, error) {
		prompt.Notice = cmp.Or(complaint, prompt.Notice)
		answer, err := r.put(ctx, prompt)
		if err != nil {
			return "", unanswered(prompt, err)
		}
		return answer, nil
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.asked.unanswered = err
	r.asked.answered = r.asked.answered || err == nil
	r.asked.passphraseUnchecked = got.passphrase != "" && got.err != nil
	return got.passphrase
}

func unanswered(prompt model.Prompt, cause error) error {
	return fmt.Errorf("the login asks %q, and %w", prompt.Text, cause)
}

func (r *promptRelay) put(ctx context.Context, prompt model.Prompt) (string, error) {
	if r.ask == nil {
		return "", errors.New("there is no terminal to ask on")
	}
	r.deadline.Stop()
	defer r.deadline.Reset(systemDeadline)
	// ssh names the destination by its HostKeyAlias. Any other name is a jump host's.
	if prompt.Host == "" || prompt.Host == r.config.get("user")+"@"+r.config.get("hostkeyalias") {
		prompt.Host = r.config.account()
	}
	prompt.Notice = shell.AfterNotices(ctx, prompt.Notice)
	return r.ask(ctx, prompt)
}

// prompt takes the last line as the question. ssh does not tell whether an answer may be shown, so most are hidden.
func (q question) prompt(printedBefore string) model.Prompt {
	account, text := cutAccount(strings.TrimSpace(q.Text))
	lastLine := strings.LastIndex(text, "\n") + 1
	prompt := model.Prompt{Notice: strings.TrimSpace(printedBefore + text[:lastLine]), Text: text[lastLine:]}
	prompt.Host = account
	if q.Hint == hintConfirm {
		prompt.Text += " (yes/no)"
	}
	prompt.Secret = !strings.Contains(prompt.Text, "(yes/no") && !strings.HasPrefix(prompt.Text, "Please type 'yes'")
	return prompt
}

// How ssh says who asks: before a server's own question, and in its request for a password.
var accountPrefixes = []*regexp.Regexp{
	regexp.MustCompile(`(?s)^\((\S+@\S+)\)\s+(.+)`),
	regexp.MustCompile(`^(\S+@\S+)'s (password:)$`),
}

// cutAccount takes that off, since every prompt is shown with its host.
func cutAccount(text string) (account, rest string) {
	for _, prefix := range accountPrefixes {
		if parts := prefix.FindStringSubmatch(text); parts != nil {
			return parts[1], parts[2]
		}
	}
	return "", text
}

// transcript is the start of ssh's stderr, which has the server's banner and instructions.
type transcript struct {
	mu    sync.Mutex
	text  []byte
	shown int
}

func (t *transcript) Write(data []byte) (int, error) {
	const limit = 64 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data[:min(len(data), limit-len(t.text))]...)
	return len(data), nil
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}

// news is what has come since the last call.
func (t *transcript) news() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	news := string(t.text[t.shown:])
	t.shown = len(t.text)
	return news
}
