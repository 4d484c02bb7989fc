package tui

import "testing"

func TestEachGroupOfFailedTasksShowsItsLog(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("2 /grid_search enter enter")
		d.sees("[Why]", "Tasks 2,7: no module named xgboost", "] each group's log")
		d.press("]")
		d.sees("[Output]", "Tasks 2,7: no module named xgboost (1 of 3)", "_2.err", "import xgboost")
		d.press("]")
		d.sees("Task 4: ", "(2 of 3)", "_4.err", "folds/holdout.csv", "!import xgboost")
		d.press("s")
		d.sees("(2 of 3)", "_4.out", "grid_search started")
		d.press("[ [")
		d.sees("Tasks 9-11: ", "(3 of 3)", "_9.err", "Illegal instruction")
	})
}

func TestTheDemosRequeuedJobNamesTheNodeThatFailed(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("2 /cluster_cells enter enter")
		d.sees("Completed", "Earlier run", "node cn17 failed")
	})
}

func TestAJobWithoutFailedTasksHasNoGroupToShow(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/train_unet enter enter ]")
		d.sees("[Why]", "no group of failed tasks", "!each group's log")
	})
}
