//go:build lab

package site

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"
)

var drawSeed = flag.Uint64("seed", 1, "the seed of the requests")

// menu is the choices for each part of a request. An empty choice leaves that part out.
type menu struct {
	owners []string // a user, and perhaps the flags that only they may use
	queues []string // with the GPUs, if any
	parts  [][]string
}

var (
	sizes = []string{
		"", "", "", "", "", "", "-c 2", "-n 2",
		"-c 4", "-c 6", "-c 12", "-c 16", "-c 24", "-n 3", "-n 12", "-n 20", "-n 40", "-n 72",
		"-N 1 -n 10", "-N 2", "-N 2 -n 6 -c 3", "-N 2-4 -n 8", "-N 3 --ntasks-per-node=4", "-N 4", "-N 5",
	}
	times = []string{
		"", "", "", "", "-t 7", "-t 20", "-t 45", "-t 90", "-t 3:00:00", "-t 10:00:00", "-t 1-12", "-t 5-0", "-t 20-0",
		"-t 5-0 --time-min=35", "-t 3:00:00 --time-min=11",
	}
	memories = []string{"", "", "", "", "--mem=8G", "--mem=60G", "--mem=200G", "--mem-per-cpu=6G", "--mem=0"}
	extras   = []string{
		"", "", "", "", "", "", "", "", "", "-L matlab", "-L matlab:2", "-C ib", "-C 'milan|skylake'",
		"-C 'icelake&ib'", "-w c04", "-w d01", "-w c02,c03", "-x 'c[01-03]'", "-x 'c[01-04]'", "--exclusive",
	}
)

// asSeeded covers the rules that the site is set up with.
var asSeeded = menu{
	owners: []string{
		"alice", "alice", "alice -q high", "alice -q long", "alice -q small", "alice -A lab1",
		"bob", "bob", "bob -q high", "bob -q long", "bob -A lab2",
		"carol", "carol -q high", "carol -q long", "carol -A chem",
	},
	queues: []string{
		"", "", "", "-p narrow", "-p narrow", "-p bigmem", "-p scavenge", "-p narrow,batch", "-p bigmem,narrow",
		"-p gpu", "-p gpu --gres=gpu:1", "-p gpu --gres=gpu:a100:2", "-p gpu --gres=gpu:v100:2", "-p gpu --gres=gpu:3",
		"-p gpu --gres=shard:3", "-p gpu --gpus=6", "-p gpu --gpus=a100:3", "-p gpu --gpus-per-task=1",
		"-p gpu,batch",
	},
	parts: [][]string{sizes, times, memories, extras},
}

// submit draws requests until Slurm has taken so many. They wait for a start time, so Slurm has not yet weighed them.
func (m menu) submit(t *testing.T, count int) []*job {
	random := rand.New(rand.NewPCG(*drawSeed, 0))
	pick := func(choices []string) string { return choices[random.IntN(len(choices))] }
	var taken []*job
	for len(taken) < count {
		drawn := map[string][]*job{}
		for range count - len(taken) {
			user, identity, _ := strings.Cut(pick(m.owners), " ")
			options := identity + " " + pick(m.queues)
			for _, part := range m.parts {
				options += " " + pick(part)
			}
			drawn[user] = append(drawn[user], &job{user: user, options: strings.Join(strings.Fields(options), " ")})
		}
		for _, user := range []string{"alice", "bob", "carol"} {
			taken = append(taken, sbatch(t, user, drawn[user])...)
		}
	}
	return taken
}

// sbatch returns the jobs that Slurm takes.
func sbatch(t *testing.T, user string, jobs []*job) []*job {
	script := ":"
	for _, j := range jobs {
		script += "\nsbatch --parsable -J drawn -o /dev/null -b now+1hour " + j.options + " --wrap true || echo refused"
	}
	var taken []*job
	for i, id := range as(t, user, script) {
		if id != "refused" {
			jobs[i].id = id
			taken = append(taken, jobs[i])
		}
	}
	return taken
}
