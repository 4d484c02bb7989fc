package pbs

import (
	"io"
	"strings"
	"testing"
)

func TestWhomTheServerHidesJobsFrom(t *testing.T) {
	for _, c := range []struct {
		user, host, setting string
		want                answer
	}{
		{"alice", "login", "query_other_jobs = True", no},
		{"alice", "login", "query_other_jobs = False", yes},
		{"alice", "login", "scheduling = True", yes},
		{"alice", "login", "managers = carol@*", yes},
		{"carol", "login", "managers = bob@*,carol@*", no},
		{"carol", "login", "operators = carol@login.example.org", no},
		{"carol", "login", "operators = -carol@*,+", yes},
		{"carol", "login", "operators = carol@admin", unsure},
		{"root", "head", "managers = carol@*", no},
		{"root", "login", "managers = carol@*", unsure},
	} {
		printed := map[Part]string{
			ServerPart:    "Server: head\n    server_host = head\n    " + c.setting + "\n\n",
			LoginHostPart: c.host + "\n",
		}
		hides, err := HidesOthers(c.user, func(part Part, parse func(io.Reader) error) error {
			return parse(strings.NewReader(printed[part]))
		})
		got := answerOf(hides)
		if err != nil {
			got = unsure
		}
		if got != c.want {
			t.Errorf("%+v: got %v, %v", c, hides, err)
		}
	}
}
