package pbs

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"hpcq/parse/internal/parsetest"
	"hpcq/parse/model"
)

// recorded reads a file of testdata/openpbs/arrays as a poll would.
func recorded(t *testing.T, name string) []*model.Job {
	t.Helper()
	text, err := os.ReadFile("../../testdata/openpbs/arrays/" + name)
	if err != nil {
		t.Fatal(err)
	}
	read := ReadJobs
	if strings.HasSuffix(name, ".xml") {
		read = ReadXML
	}
	var out model.Listing
	if err := read(bytes.NewReader(text), Options{Zone: time.UTC, Fold: true}, &out); err != nil {
		t.Fatal(err)
	}
	return out.Jobs
}

func TestRecordedArraysAndHolds(t *testing.T) {
	const (
		capped     = "pending: runs only a few tasks at a time"
		unrecorded = "unknown: ended or was deleted; the server kept no record of it"
		deleted    = "unknown: its array was deleted, with any record of whether it ran"
	)
	for name, want := range map[string]map[string]string{
		"held-array-u.txt": {"22[1-5].head": "held: held by its owner"},
		"held-array.txt":   {"22[1-5].head": "held: held by its owner", "22[].head": ""},
		"array-dep-wait.txt": {
			"31[1-3].head": "held: waits for 4.head", "33[1-3].head": "pending: set to start later",
		},
		"throttled-array.txt": {"17[7].head": capped, "34.head": "held: waits for 17[].head"},
		"own-poll.txt": {
			"1081[2].pbs01":   "failed: exit 4",
			"1081[6-7].pbs01": capped,
			"1082[4-7].pbs01": "held: held by root", // the first has been requeued, and shows no hold itself
			"1083[1-2].pbs01": "pending: set to start later",
			"1084[1-2].pbs01": "held: waits for 1081[].pbs01",
		},
		"ended-array.txt": {
			"18[1].head": "completed: ", "18[2].head": "failed: exit 4", "18[3].head": "completed: ",
			"18[4].head": "completed: ", "18[].head": "",
		},
		"nohistory-array.txt": {
			"7034[1].head": unrecorded, "7034[2].head": unrecorded, "7034[3].head": unrecorded,
			"7034[4].head": "running: ",
		},
		// The first had completed, the second had failed, and the last never ran.
		"deleted-array.txt": {
			"1081[1].pbs01": deleted, "1081[2].pbs01": deleted,
			"1081[4].pbs01": "cancelled: ", "1081[7].pbs01": deleted,
		},
		"sysheld-with-dep.txt": {
			"75.head": "held: held by an admin or the server", "76.head": "held: held by its owner or an admin",
		},
		"failed-starts.txt":      {"7005.head": "errored: held after too many failed starts"},
		"afternotok-dropped.txt": {"47.head": "cancelled: deleted, since its dependency could not be met"},
		"torque-synthetic-jobs.xml": {
			"5[2-3].srv": capped, "7.srv": "held: waits for 5[].srv", "9.srv": "held: held by an admin or the server",
		},
	} {
		got := map[string]string{}
		for _, job := range recorded(t, name) {
			got[job.ID] = job.State.String() + ": " + job.Why
		}
		for id, words := range want {
			if got[id] != words {
				t.Errorf("%s, %s: got %q, want %q", name, id, got[id], words)
			}
		}
	}
}

func TestTheHoldOfADependencyIsNotOneToLift(t *testing.T) {
	const depends = "|depend = afterok:4"
	for input, want := range map[string]model.Holds{
		"1 H|Hold_Types = u":                              model.OwnerHold,
		"1 H|Hold_Types = sou|substate = 20":              model.OwnerHold | model.OperatorHold | model.SystemHold,
		"1 H|Hold_Types = sou|substate = 22" + depends:    model.OwnerHold | model.OperatorHold,
		"1 H|Hold_Types = s|substate = 22":                0,
		"1 H|Hold_Types = s" + depends:                    0,
		"1 H|Hold_Types = s|substate = 20" + depends:      model.SystemHold,
		"1[2] Q|Hold_Types = s|substate = 10" + depends:   0,
		"1[2] Q|Hold_Types = s|substate = 20":             model.SystemHold,
		"1[2] Q|Hold_Types = n|substate = 70|stime = 100": 0,
	} {
		if got := fromPBS(t, input).Holds; got != want {
			t.Errorf("%s: got %b, want %b", input, got, want)
		}
	}
	if got := fromTorque(t, "1 H|Hold_Types = s|substate = 20"+depends).Holds; got != 0 {
		t.Errorf("Torque: got %b, want none", got)
	}
}

func TestASubjobWithNoRecordOfItsOwn(t *testing.T) {
	const begun = "1[2] X|stime = 1700000000|Exit_status = 0|comment = Subjob "
	parsetest.CheckMappings(t, fromPBS,
		row("1[2] X|comment = Subjob finished", model.Cancelled, model.NoCause, neverRan),
		row(begun+"terminated", model.Cancelled, model.NoCause, ""),
		row(begun+"failed", model.Failed, model.NoCause, "failed; the server kept no record of how"),
	)
}

func TestALimitInTheArgumentsCountsOnlyWhileItIsReached(t *testing.T) {
	const running = "Job Id: 1[1]\n    job_state = R\n    queue = q\n    array_index = 1\n\n"
	for arguments, want := range map[string]model.Cause{
		"-J 1-9%1 run.sh":                    model.Throttled,
		"-J1-9:2%1 run.sh":                   model.Throttled,
		"-J 1-9 -W max_run_subjobs=1 run.sh": model.Throttled,
		"-J 1-9%2 run.sh":                    model.NoCause,
		"-J 1-9 -N 100%1 run.sh":             model.NoCause,
	} {
		queued := "Job Id: 1[3]\n    job_state = Q\n    queue = q\n    Submit_arguments = " + arguments + "\n\n"
		var out model.Listing
		err := ReadJobs(strings.NewReader(running+queued), Options{Zone: time.UTC, Fold: true}, &out)
		if err != nil || out.Jobs[1].Cause != want {
			t.Errorf("%s: got %+v, %v", arguments, out.Jobs, err)
		}
	}
}
