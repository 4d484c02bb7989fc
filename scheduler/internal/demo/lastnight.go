package demo

import (
	"math/rand/v2"
	"strconv"
	"time"

	"hpcq/parse/model"
)

// addLastNight adds what the user comes back to in the morning.
func addLastNight(c *cluster) {
	const idsBack = 40
	c.addApart(idsBack, func() { addFailedSweep(c) })
}

// addApart gives the jobs that are added earlier ids, and draws of their own, so that they move none of the day's.
func (c *cluster) addApart(idsBack int, add func()) {
	daysRandom, daysID := c.random, c.lastID
	c.random = rand.New(rand.NewPCG(1, 1))
	c.lastID -= idsBack
	add()
	c.random, c.lastID = daysRandom, daysID
}

// addFailedSweep adds an array whose tasks failed for three causes, one of which keeps to a node.
func addFailedSweep(c *cluster) {
	const tasks, throttle, oldNode = 12, 4, "cn31"
	fates := map[int]fate{
		2: lacksSolver, 7: lacksSolver, 4: lacksInput, 9: meetsOldCPU, 10: meetsOldCPU, 11: meetsOldCPU,
	}
	each := habit{user: User, name: "grid_search", queue: "cpu", cpus: 4, gigs: 8, limit: time.Hour}
	array := c.submit(each, 11*time.Hour)
	c.makeArray(array, tasks, throttle)
	for index := 1; index <= tasks; index++ {
		endedAgo := 10*time.Hour - time.Duration(index)*time.Minute
		run := pastRun{took: 20 * time.Minute, endedAgo: endedAgo, fate: succeeds}
		if failure, fails := fates[index]; fails {
			run.took = 8 * time.Second
			run.fate = failure
		}
		task := c.splitOffTask(array)
		c.finish(task, run)
		task.Hosts = model.JoinHosts([]string{"cn0" + strconv.Itoa(1+index%throttle)})
		if run.fate == meetsOldCPU {
			task.Hosts = oldNode
		}
	}
}

// exitsWith is the fate of a program that stops by itself.
func exitsWith(code int, stderr string) fate {
	return fate{
		status: status{state: model.Failed, cause: model.BadExit, why: model.ExitPhrase(code)},
		exit:   model.Some(code),
		stderr: stderr,
	}
}

var (
	lacksSolver = exitsWith(1, `Traceback (most recent call last):
  File "grid_search.py", line 41, in make_model
    import xgboost
ModuleNotFoundError: No module named 'xgboost'
`)
	lacksInput = exitsWith(1, `Traceback (most recent call last):
  File "grid_search.py", line 18, in read_fold
    with open(name) as table:
FileNotFoundError: [Errno 2] No such file or directory: 'folds/holdout.csv'
`)
	meetsOldCPU = exitsWith(132,
		"run.sh: line 7: 30417 Illegal instruction     (core dumped) python grid_search.py\n")
)
