package pbs

import (
	"strings"
	"testing"
	"testing/synctest"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

func TestConnections(t *testing.T) {
	b := open(backend.Host{Answer: "pbs_version = 23.06.06"}, model.PBS)
	torque := open(backend.Host{Answer: "Version: 6.1"}, model.Torque)
	for command, want := range map[string][2]int{
		"qstat -f -w -t -u bob":               {1, 1},
		"qstat -f -w 1[] 1[2]":                {2, 2},
		"qstat -x -f -w -t -E 1 2 3":          {1, 1},
		"qselect -H -u bob":                   {1, 1},
		"pbsnodes -av":                        {1, 1},
		"qdel 1 2 3":                          {1, 3},
		"qhold -t 5-9 3[]":                    {1, 1},
		"qrls -h s 1 2 3":                     {3, 3},
		"qalter -l walltime=02:00:00 1.s 2.s": {2, 2},
		"sh -c true 12":                       {0, 0},
	} {
		args := strings.Fields(command)
		bt.Same(t, command, [2]int{b.connections(args), torque.connections(args)}, want)
	}
	for version, want := range map[string]bool{
		"18.1.4": false, "20.0.1": false, "22.05.11": true, "2020.1.3": false, "2022.1.4": true, "PBSPro_13": false,
	} {
		bt.Same(t, version, deletesLists("pbs_version = "+version), want)
	}
}

func TestUnknownIDsAreChargedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, b := answering(model.PBS, bt.Answer{Stderr: strings.Repeat("qdel: Unknown Job Id 7.s\n", 10), Exit: 153})
		before := b.pacer.BulkTime(backend.MaxBulk + 10)
		_, err := b.Do(t.Context(), backend.Step{Args: []string{"qdel", "7.s"}})
		bt.Same(t, "error", err, nil)
		bt.Same(t, "the wait for ten more", b.pacer.BulkTime(backend.MaxBulk), before)
	})
}
