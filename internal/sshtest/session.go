package sshtest

import (
	"io"
	"net"
	"os/exec"
	"slices"
	"syscall"

	"golang.org/x/crypto/ssh"
)

func (s *Server) serve(conn net.Conn, config *ssh.ServerConfig) {
	_, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	s.Logins.Add(1)
	go ssh.DiscardRequests(requests)
	sessions := 0
	for offered := range channels {
		if sessions == s.host.MaxSessions {
			_ = offered.Reject(ssh.Prohibited, "no session to spare")
			continue
		}
		if channel, requests, err := offered.Accept(); err == nil {
			sessions++
			s.Sessions.Add(1)
			go s.session(channel, requests)
		}
	}
}

func (s *Server) session(channel ssh.Channel, requests <-chan *ssh.Request) {
	defer func() { _ = channel.Close() }()
	request := <-requests
	if request == nil {
		return
	}
	var payload struct{ Command string }
	if err := ssh.Unmarshal(request.Payload, &payload); err != nil {
		return
	}
	if err := request.Reply(true, nil); err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	process := exec.Command("/bin/sh", "-c", "echo Welcome; "+payload.Command)
	process.Env = slices.Concat(s.host.Env, []string{"HOME=" + s.host.Home, "PATH=" + s.host.Path})
	process.Stdout = channel
	process.Stderr = channel.Stderr()
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdin, _ := process.StdinPipe()
	go func() {
		_, _ = io.Copy(stdin, channel)
		_ = stdin.Close()
	}()
	_ = process.Run()
	status := struct{ Code uint32 }{uint32(process.ProcessState.ExitCode())}
	_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(status))
}
