package sshlink

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// The system's ssh puts each question by running the program in SSH_ASKPASS. That is a link to this very program,
// beside a socket on which a promptRelay listens.
const (
	askpassName = "hpcq-askpass"
	socketName  = "socket"
)

// This is not left to main, so that it works in any program that uses the scheduler package.
func init() {
	if len(os.Args) == 2 && filepath.Base(os.Args[0]) == askpassName {
		socket := filepath.Join(filepath.Dir(os.Args[0]), socketName)
		os.Exit(askpass(socket, question{Text: os.Args[1], Hint: askpassHint(os.Getenv("SSH_ASKPASS_PROMPT"))}))
	}
}

// hasOwnAskpass reports whether the user has ssh take every answer from a program of theirs.
func hasOwnAskpass() bool {
	return os.Getenv("SSH_ASKPASS") != "" && strings.EqualFold(os.Getenv("SSH_ASKPASS_REQUIRE"), "force")
}

// askpassHint is how ssh wants a question shown.
type askpassHint string

const (
	hintConfirm askpassHint = "confirm"
	hintNotice  askpassHint = "none" // as to touch a key; ssh ends the program once that is done
)

type question struct {
	Text string
	Hint askpassHint
}

// askpass prints the answer and returns the exit code.
func askpass(socket string, asked question) int {
	asker := os.Getppid()
	answer, err := putQuestion(socket, asked)
	if err == nil {
		fmt.Println(answer)
		return 0
	}
	// ssh would take a failure for an empty password, and send that. It may also have ended already.
	if asker > 1 && os.Getppid() == asker {
		_ = syscall.Kill(asker, syscall.SIGTERM)
	}
	return 1
}

func putQuestion(socket string, asked question) (answer string, err error) {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close() }()
	if err := json.NewEncoder(conn).Encode(asked); err != nil {
		return "", err
	}
	err = json.NewDecoder(conn).Decode(&answer)
	return answer, err
}
