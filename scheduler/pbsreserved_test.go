package scheduler

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/parse/script"
)

// reservedCluster has two reservations of pbsbob's: R291 has begun, and R290 is two hours off.
func reservedCluster(user string) *Cluster {
	site := pbsSite{
		jobs: "reserved/jobs.txt", nodes: "reserved/nodes.txt", queues: "reserved/queues.txt",
		server: "reserved/server.txt", reservations: "reserved/reservations.txt",
	}
	c := site.live(model.PBS, user)
	c.now = func() time.Time { return time.Date(2026, 12, 29, 20, 17, 0, 0, time.UTC) }
	return c
}

func TestWhyAPBSJobWaitsBesideReservations(t *testing.T) {
	for id, want := range map[string]string{
		"292": "starts: Waiting: waits for reservation R290 to begin [Its reservation R290 begins at 22:15.]",
		"297": "starts: Waiting: it would run into reservation R290 (for pbsbob), on node03 from 22:15 to 23:15; " +
			"under 1h50m it could start now",
		"299": "starts: Waiting: reservation R291 (for pbsbob) has node01 until 21:16",
		"300": "unknown: Waiting: waits for free resources [hpcq cannot see how the scheduler would share the vnodes",
		"301": "stuck: Will not start: it needs 2 nodes, and queue workq has 1 with enough",
	} {
		holds(t, id, verdictOn(t, reservedCluster("pbsbob"), id), want)
	}
}

func TestOnlyItsOwnerFitsAPBSReservation(t *testing.T) {
	for _, c := range []struct{ user, queue, want string }{
		{"pbsalice", "R290", "never, stuck: queue R290 takes only user pbsbob"},
		{"pbsalice", "R291", "never, stuck: queue R291 takes only user pbsbob"},
		{"pbsbob", "R290", "later, starts"},
		{"pbsbob", "R291", "now, starts"},
	} {
		holds(t, c.user+" in "+c.queue, fitIn(t, reservedCluster(c.user), c.queue, sized(1, 0, time.Minute)), c.want)
	}
}

func TestFitOfPBSChunks(t *testing.T) {
	const divided = "unknown: hpcq cannot see how the scheduler would share the vnodes of gpu01"
	for chunks, want := range map[string]string{
		"1:ncpus=8:model=a100":               "starts: ",
		"1:ncpus=1+1:ncpus=4:model=a100":     "starts: ",
		"1:ncpus=4:vnode=gpu01[1]":           "starts: ",
		"1:ncpus=6:vnode=gpu01[1]":           "stuck: it needs 6 CPUs",
		"2:ncpus=2+1:ncpus=6:vnode=gpu01[1]": divided,
		"1:ncpus=1:vnode=gpu01[1]+1:ncpus=4": divided,
		"1:ncpus=1:bigmem=False":             "starts: ",
		"1:ncpus=1:colour=False":             "unknown: hpcq cannot see whether the server has a resource colour",
	} {
		text := "#!/bin/sh\n#PBS -l walltime=600,select=" + chunks + "\ntrue\n"
		job := pbs.ReadScript(script.Submission{Text: text, FileName: "job.sh", User: "pbsalice"})
		fit, err := reservedCluster("pbsalice").fitJob(t.Context(), job)
		same(t, chunks, err, nil)
		holds(t, chunks, fmt.Sprintf("%s: %s", fit.Outlook, fit.Why), want)
	}
}

func TestAPBSReservationGoesByItsNameAndItsID(t *testing.T) {
	site := pbsSite{
		jobs: "reserved/jobs.txt", nodes: "reserved/nodes.txt", queues: "reserved/queues.txt",
		server: "reserved/server.txt", reservations: "reserved/reservations.txt",
	}
	c := savedPBS(t, strings.ReplaceAll(site.text(), "Reserve_Name = NULL", "Reserve_Name = course"), "pbsbob")
	c.now = reservedCluster("pbsbob").now
	var groups string
	for _, group := range surveyOf(t, c, Scope{All: true}).Waiting {
		groups += group.ID + " " + group.Name + " " + group.Summary + "\n"
	}
	for _, want := range []string{
		"reservation:course:R290 course ", "reservation:course:R291 course ", "reservation course (R291, for pbsbob)",
	} {
		holds(t, "groups", groups, want)
	}
}

func TestAPBSReservationsSizeIsALimitOfItsUsers(t *testing.T) {
	const size = "queue R291: 2/8 CPU in total the size of reservation R291"
	checkLines(t, limitLines(t, reservedCluster("pbsbob"), Scope{}), size)
	checkLines(t, limitLines(t, reservedCluster("pbsalice"), Scope{All: true}), size)
	checkLines(t, limitLines(t, reservedCluster("pbsalice"), Scope{}), "!queue R29")
}

func TestAPBSQueueThatNoNodeNamesHasThoseThatNameNone(t *testing.T) {
	nodes := []model.Node{{Name: "n1"}, {Name: "g1", Queues: []string{"gpu"}}}
	for queues, want := range map[string]string{
		"workq": "n1 ", "gpu": "g1 ", "gpu,workq": "n1 g1 ", "": "n1 g1 ", "nosuch": "",
	} {
		var names string
		for _, node := range reservedCluster("pbsbob").NodesIn(t.Context(), queues, nodes) {
			names += node.Name + " "
		}
		same(t, queues, names, want)
	}
}
