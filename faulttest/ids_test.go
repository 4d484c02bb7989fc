package faulttest

import (
	"strconv"
	"testing"
)

func TestATasksOwnNumberIsAnID(t *testing.T) {
	t.Parallel()
	second := task(5, 2, running)
	c := slurmCluster(t, task(5, 1, running), second)
	ownNumber := strconv.Itoa(second.ownNumber)
	c.hpcq("why", "5_2").exits(0, "5_2 sweep")
	c.hpcq("why", ownNumber).exits(0, "5_2 sweep")
	c.hpcq("list", "id:"+ownNumber).exits(0, "own number for 5_2; filter by id:5_2")
	c.hpcq("cancel", "--yes", ownNumber).exits(0, "5_2 cancelled")
	c.expectNamed("scancel", "5_2")
}
