package sshlink

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func TestARouteHasItsJumpHostAsALoginWouldReadIt(t *testing.T) {
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip(err)
	}
	for _, hop := range []string{"gate", "me@site@gate", "%r@gate"} {
		file := filepath.Join(t.TempDir(), "config")
		config := "Host cluster\nProxyJump " + hop + "\nHost gate\nHostName 127.0.0.2\n"
		if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		route, err := Route(t.Context(), "", file, "cluster")
		if err != nil || !slices.Contains(route, "127.0.0.2:22") {
			t.Errorf("%s: got %q, %v", hop, route, err)
		}
	}
}
