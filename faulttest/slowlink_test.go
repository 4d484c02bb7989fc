package faulttest

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// megabit is in bytes.
const megabit = 125_000

// eachRoute runs a test over each way to a login node.
func eachRoute(t *testing.T, queue []job, test func(*testing.T, *cluster, *loginNode)) {
	for name, connect := range map[string]func(*cluster) *loginNode{
		"built in": func(c *cluster) *loginNode { return c.overSSH() },
		"ssh command": func(c *cluster) *loginNode {
			node := c.listenForKeys(1)
			c.configureOpenSSH(node, "IdentityFile "+c.path(keyFile))
			c.flags = append(c.flags, "--ssh-command")
			return node
		},
		"control master": func(c *cluster) *loginNode {
			node := c.listenForKeys(10)
			c.startMaster(node)
			return node
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := slurmCluster(t, threeJobs()...)
			node := connect(c)
			c.edit(func(tb *table) { tb.queue = queue })
			test(t, c, node)
		})
	}
}

// noise is lines that gzip shortens by only a quarter.
func noise(lines int) []string {
	random := rand.NewChaCha8([32]byte{})
	texts := make([]string, lines)
	for i := range texts {
		var data [75]byte
		_, _ = random.Read(data[:])
		texts[i] = base64.URLEncoding.EncodeToString(data[:])
	}
	return texts
}

func TestALongListingArrivesCompressed(t *testing.T) {
	t.Parallel()
	var queue []job
	for id := 1_000_001; len(queue) < 20_000; id++ {
		queue = append(queue, single(id, fmt.Sprintf("sample_%d_align", id), pending))
	}
	c := slurmCluster(t, queue...)
	node := c.overSSH()
	node.BytesPerSecond.Store(megabit)
	c.hpcq("list", "--summary").exits(0, "20000 pending")
	if sent := node.BytesSent.Load(); sent > 300_000 {
		t.Errorf("the link carried %d bytes", sent)
	}
}

func TestAListingThatIsStillArrivingDoesNotTimeOut(t *testing.T) {
	t.Parallel()
	var queue []job
	for i, name := range noise(1500) {
		queue = append(queue, single(1000+i, name, pending))
	}
	eachRoute(t, queue, func(t *testing.T, c *cluster, node *loginNode) {
		const timeout, speed = 5, megabit / 8
		c.configure(fmt.Sprintf(`command_timeout = "%ds"`, timeout))
		node.BytesPerSecond.Store(speed)
		c.hpcq("list", "--summary").exits(0, "1500 pending")
		if sent := node.BytesSent.Load(); sent < (timeout+2)*speed {
			t.Errorf("%d bytes are too few to outlast the time-out", sent)
		}
	})
}

func TestALargeLogArrivesOverASlowLink(t *testing.T) {
	t.Parallel()
	// It is longer on the link than a file is given to answer.
	log := strings.Join(noise(8*megabit/75), "\n") + "\x00\x01\xff"
	eachRoute(t, threeJobs(), func(t *testing.T, c *cluster, node *loginNode) {
		c.write(logFile, log)
		node.BytesPerSecond.Store(megabit)
		if got := c.hpcq("logs", "101").exits(0).stdout(); got != log {
			t.Errorf("it printed %d bytes that are not the log's %d", len(got), len(log))
		}
	})
}

func TestALogThatHangsIsStillBlamedOnItsFileSystem(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, threeJobs()...)
	c.overSSH().BytesPerSecond.Store(megabit)
	c.write(logFile, "text\n")
	c.write("bin/wc", "#!/bin/sh\nexec sleep 600\n")
	must(t, os.Chmod(c.path("bin/wc"), 0o700))
	c.hpcq("logs", "101").exits(1, "its file system may be hung")
}
