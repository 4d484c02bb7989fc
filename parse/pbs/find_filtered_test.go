package pbs_test

import "testing"

func TestWhatGrepKeptOfAnotherJobIsNotThisOnes(t *testing.T) {
	row := func(id string) string { return id + " dana workq fit -- 1 1 -- 08:00 Q --\n" }
	const ours = "   Not Running: User has reached queue workq running job limit.\n"
	const others = "   Not Running: Queue not started.\n"
	table := "$ qstat -s | grep -e dana -e Not\n" + row("4.head") + ours + others + row("6.head")
	checkTold(t, [][2]string{
		{table, "4.head pending: User has reached queue workq running job limit | " +
			"6.head pending: waits to be scheduled"},
		{
			"Job Id: 3.head\n    Job_Name = fit\n    job_state = R\n" +
				"    Job_Name = plot\n    job_state = Q\n    comment = Can Never Run: no such host\n",
			"3.head running: | ? errored: can never run: no such host",
		},
	})
	_, picture, _ := readMessage(table)
	if unread := picture.Message.Unread; len(unread) != 1 || unread[0].First != 4 {
		t.Errorf("the other's comment must be told as not read, got %v", unread)
	}
}
