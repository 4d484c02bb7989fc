package pbs

import (
	"errors"
	"io"
)

// HidesOthers reports whether the server shows the user only their own jobs.
// So it does unless the site says otherwise, or the user is a manager or an operator.
func HidesOthers(user string, fetch func(Part, func(io.Reader) error) error) (bool, error) {
	s := &site{server: &level{}}
	if err := fetch(ServerPart, s.readServer); err != nil {
		return false, err
	}
	if s.server.is("query_other_jobs") {
		return false, nil
	}
	privileged := s.isPrivileged(user)
	if privileged == unsure {
		if err := fetch(LoginHostPart, s.readLoginHost); err != nil {
			return false, err
		}
		privileged = s.isPrivileged(user)
	}
	if privileged == unsure {
		return false, errors.New("it does unless you are a manager or an operator from this host")
	}
	return privileged == no, nil
}

// isPrivileged says whether the user is a manager or an operator, as root is on the server's own host.
func (s *site) isPrivileged(user string) answer {
	isUser := func(entry string) answer { return matchUser(entry, user, s.loginHost) }
	root := accessList{"root@" + s.server.get("server_host")}
	found := no
	for _, list := range []accessList{root, s.server.list("managers"), s.server.list("operators")} {
		switch list.admits(isUser) {
		case yes:
			return yes
		case unsure:
			found = unsure
		}
	}
	return found
}
