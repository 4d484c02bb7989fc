package pbs

import (
	"fmt"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

func TestStartedJobsIncludeThoseThatAreExiting(t *testing.T) {
	picked := bt.Recording(t, "openpbs/onejob/qselect-EU.txt")
	script, b := answering(model.PBS,
		bt.Recording(t, "openpbs/onejob/running.txt"), picked, bt.Recording(t, "openpbs/onejob/exiting.txt"))
	entries, err := b.Entries(t.Context(), backend.Query{Started: true})
	bt.Same(t, "error", err, nil)
	bt.Same(t, "commands", script.Ran(),
		"qstat -f -w -t -r; qselect -T -s EU; qstat -f -w -t -E "+strings.TrimSpace(picked.Stdout))
	states := ""
	for _, entry := range entries {
		states += entry.Job.RawState
	}
	bt.Same(t, "states", states, "RRRE")
}

func TestNodesOfAJob(t *testing.T) {
	script, b := answering(model.PBS, bt.Recording(t, "openpbs/onejob/pbsnodes-v.txt"))
	var out model.Listing
	bt.Same(t, "error", b.NodesOf(t.Context(), &model.Job{Hosts: "head", Vnodes: "node01"}, &out), nil)
	bt.Same(t, "command", script.Ran(), "pbsnodes -v head node01")
	bt.Same(t, "nodes", len(out.Nodes), 2)
	bt.Same(t, "the one that computes", fmt.Sprint(out.Nodes[1].CPUs.Or(0), out.Nodes[1].State.Usable()), "8 true")
}

func TestTorqueIsAskedForOneIDAtATime(t *testing.T) {
	unknown := bt.Answer{Stderr: "qstat: Unknown Job Id Error 5.srv", Exit: 153}
	script, b := answering(model.Torque, unknown, bt.Recording(t, "openpbs/arrays/torque-synthetic-jobs.xml"))
	var out model.Listing
	bt.Same(t, "error", b.Jobs(t.Context(), typed("5"), &out), nil)
	bt.Same(t, "commands", script.Ran(), "qstat -t -x 5; qstat -t -x 5[]")
	bt.Same(t, "first task", out.Jobs[0].ID, "5[1].srv")
}

func TestWhatCannotBeToldByIDIsListed(t *testing.T) {
	unknown := bt.Answer{Stderr: "qstat: Unknown Job Id 5[].srv", Exit: 153}
	failed := bt.Answer{Stderr: "something new", Exit: 1}
	script, b := answering(model.Torque, failed)
	bt.Same(t, "error", b.Jobs(t.Context(), typed("5"), &model.Listing{}), nil)
	bt.Same(t, "after strange words", script.Ran(), "qstat -t -x 5; qstat -t -x")
	script, b = answering(model.PBS, unknown, failed)
	bt.Same(t, "error", b.Jobs(t.Context(), typed("5"), &model.Listing{}), nil)
	bt.Same(t, "without qselect", script.Ran(), "qstat -f -w -t -E 5 5[]; qselect; qstat -f -w -t")
}

func TestAnOutageIsNoUnknownID(t *testing.T) {
	_, b := answering(model.PBS, bt.Answer{Stderr: "qstat: cannot connect to server head", Exit: 255})
	bt.Says(t, b.Jobs(t.Context(), typed("5"), &model.Listing{}), "cannot connect")
}

func TestAnUnknownIDBesideAnOutageMakesNoJobGone(t *testing.T) {
	said := "qstat: Unknown Job Id 5.srv\nqstat: cannot connect to server other (errno=15010)"
	_, b := answering(model.PBS, bt.Answer{Stderr: said, Exit: 255})
	jobs := []*model.Job{{ID: "5.srv", Base: "5", User: "alice"}, {ID: "6.other", Base: "6", User: "alice"}}
	bt.Says(t, b.History(t.Context(), backend.Query{Like: jobs}, &model.Listing{}), "cannot connect")
}

func TestAnyOtherComplaintBesideAnUnknownIDMakesNoJobGone(t *testing.T) {
	jobs := []*model.Job{{ID: "5.srv", Base: "5", User: "alice"}, {ID: "6.srv", Base: "6", User: "alice"}}
	for _, lost := range []string{
		"qstat: Server returned error 15031 for job 6.srv", "qstat: Premature end of message 6.srv",
		"qstat: Error 15031", "qstat: illegally formed job identifier: 6.srv",
	} {
		_, b := answering(model.PBS, bt.Answer{Stderr: "qstat: Unknown Job Id 5.srv\n" + lost, Exit: 153})
		bt.Says(t, b.History(t.Context(), backend.Query{Like: jobs}, &model.Listing{}), lost)
	}
}

func TestAServerWithNoAddressHasNoJob(t *testing.T) {
	script, b := answering(model.PBS, bt.Answer{Stderr: "qstat: Unknown Job Id 5[].srv", Exit: 153},
		bt.Answer{Stderr: "qstat: illegally formed job identifier: 5.other", Exit: 1})
	query := backend.Query{Like: []*model.Job{{ID: "5.other", Base: "5"}}}
	bt.Same(t, "error", b.History(t.Context(), query, &model.Listing{}), nil)
	bt.Same(t, "commands", script.Ran(), "qstat -x -f -w -t -E 5 5[]; qstat -x -f -w -t -E 5.other 5[].other")
}
