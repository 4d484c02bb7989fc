//go:build lab

package site

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// startsAfterUpdate stands before scontrol, so that a job always starts before hpcq reads its record again.
const startsAfterUpdate = `#!/bin/sh
/usr/bin/scontrol "$@" || exit
[ "$1" = update ] || exit 0
/usr/bin/scontrol update "$2" StartTime=now
while [ "$(squeue -h -o %t -j "${2#JobId=}")" = PD ]; do sleep 0.2; done
`

func TestAnEditIsBorneOutByWhatSlurmMakesOfIt(t *testing.T) {
	t.Cleanup(func() { reseed(t) })
	emptyQueue(t)
	endReservations(t)
	as(t, "root", "scontrol create reservation=soon StartTime=now+2hours Duration=60 Users=root Nodes=g[01-02]")
	folder := filepath.Dir(binary)
	wrapper := filepath.Join(folder, "scontrol")
	if err := os.WriteFile(wrapper, []byte(startsAfterUpdate), 0o755); err != nil {
		t.Fatal(err)
	}
	const started = "changed; it has started, with "
	for _, c := range []struct{ options, edit, want string }{
		{"-p gpu --gres=gpu:1 -t 600 --time-min=35", "--time 8h", started + "time "},
		{"-p narrow -t 10", "--to-queue scavenge,narrow", started + "queue narrow"},
		{"-t 10", "--qos high,normal", started + "QOS high"},
		{"-t 10 -n 3 --mem-per-cpu=1G --exclusive", "--mem 6G", started + "memory 32G"},
		{"-t 10 -n 24 --mem=1G", "--mem 6G", started + "memory 12G"},
		{"-t 10 -N 1-2 -p gpu --gres=gpu:2", "--gpus 1", started + "GPUs 2"},
		{"-t 10", "--to-queue scavenge,batch", "changed"},
		{"-t 10", "--account LAB1", "changed"},
	} {
		id := as(t, "alice", "sbatch --parsable -o /dev/null -b now+1hour "+c.options+" --wrap true")[0]
		command := binary + " edit --yes " + id + " " + c.edit + " 2>&1 || true"
		starts := strings.HasPrefix(c.want, started)
		if starts {
			command = "PATH=" + folder + ":$PATH " + command
		}
		said := as(t, "alice", command)
		got := strings.TrimPrefix(said[len(said)-1], id+" ")
		if isAsWanted := got == c.want || starts && strings.HasPrefix(got, c.want); !isAsWanted {
			t.Errorf("%s, with %s:\n got %q\nwant %q", c.options, c.edit, said, c.want)
		}
		emptyQueue(t)
	}
}
