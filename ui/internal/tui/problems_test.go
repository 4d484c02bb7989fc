package tui

import (
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

// goToGroup opens Problems on a wide screen, with the cursor on the first group that has a phrase.
func (d *driver) goToGroup(phrase string) {
	d.t.Helper()
	d.send(tea.WindowSizeMsg{Width: 140, Height: 30})
	d.press("6")
	d.pass(2 * time.Second)
	current := regexp.MustCompile(`▌.*`)
	for range 50 {
		if strings.Contains(current.FindString(d.text()), phrase) {
			return
		}
		d.press("j")
	}
	d.t.Fatalf("no group has %q:\n%s", phrase, d.text())
}

func TestAGroupListsJustItsJobsAndGoesBack(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.goToGroup("cannot reach /datos")
		d.press("enter *")
		d.sees("Its jobs", "12 marked", "fmri_preproc", "!fmri_stats", "!long_md")
		d.press("esc enter esc")
		d.sees("Its jobs", "!marked")
		d.press("esc")
		d.sees("▌ ▲ 12 jobs of 4 users cannot reach /datos")
	})
}

func TestCancellingAGroupSparesTheRunningTasksOfItsArray(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.goToGroup("array's cap")
		d.press("enter * x")
		d.press("y")
		d.pass(5 * time.Second)
		d.sees("None of its jobs is still as it was")
		jobs, _, err := d.app.fleet.Cluster("demo/slurm").Jobs(t.Context(), scheduler.Scope{})
		var sweep model.Counts
		for _, job := range jobs {
			if job.Name == "sweep" {
				sweep.Add(job)
			}
		}
		if err != nil || sweep[model.Running] == 0 || sweep[model.Pending] > 0 {
			t.Errorf("the array has %s (%v)", &sweep, err)
		}
		d.press("esc")
		d.pass(15 * time.Second)
		d.sees("Waiting", "!array's cap")
	})
}

func TestAGroupListsJustItsNodes(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.goToGroup("power supply")
		d.press("enter *")
		d.sees("Its nodes", "2 marked", "cn17", "cn18", "!gpu07")
		d.press("U")
		d.sees("cn[17-18]", "!gpu07")
		d.press("n esc enter")
		d.sees("Node cn17", "2 nodes down")
		d.press("esc esc")
		d.sees("Problems · everyone's jobs")
	})
}

func TestProblemsSayWhoseJobsTheyCover(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.goToGroup("power supply")
		d.sees("everyone's jobs", "stuck completing", "a mine")
		d.press("a")
		d.pass(2 * time.Second)
		d.sees("only your jobs", "power supply", "!stuck completing", "a all users")
	})
}

func TestProblemsAreNotFetchedWhileTheUserIsAway(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.goToGroup("stuck completing for 47m")
		d.pass(10 * time.Minute)
		d.sees("as of 00:00:0", "r renews", "completing for 47m")
		d.press("right")
		d.pass(2 * time.Second)
		d.sees("!as of", "▌ ▲ 1 job of dave stuck completing for 57m")
	})
}

func TestAnOutageOfAccountingComesFirstWhileItLasts(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.pass(200 * time.Second)
		d.press("6")
		d.pass(2 * time.Second)
		d.sees("▌ ▲ accounting is down")
		d.pass(2 * time.Minute)
		d.press("r")
		d.pass(2 * time.Second)
		d.sees("!accounting is down")
	})
}

func TestThePartsBelowTheScreenAreSummedUp(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.send(tea.WindowSizeMsg{Width: 120, Height: 16})
		d.press("6")
		d.pass(2 * time.Second)
		d.sees("more · Waiting: ", " tasks · Idle: ")
	})
}

func TestProblemsFitEverySize(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("6")
		sizes := []tea.WindowSizeMsg{{Width: 40, Height: 10}, {Width: 60, Height: 15}, {Width: 72, Height: 20}}
		for _, size := range sizes {
			d.send(size)
			for _, keys := range []string{"g", "tab", "tab", "G", "enter", "esc"} {
				d.press(keys)
				d.sees("▌")
			}
		}
	})
}

func TestAJobsPreviewKnowsWhatItsGroupDoes(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.goToGroup("licence matlab")
		d.press("/")
		d.sees("This view has no filter")
		d.press("enter")
		d.sees("In its group, 4 tasks", "They start as the jobs that hold it end", "!full diagnosis")
	})
}

func TestResumeIsOfferedOnlyForDrainedNodes(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.goToGroup("power supply")
		d.sees("'NodeName=cn[17-18]'", "State=RESUME", "!resume the marked")
		d.goToGroup("ECC errors")
		d.sees("U lets an admin resume the marked nodes", "!scontrol")
		d.goToGroup("all.q in error")
		d.sees("qmod -cq '*@node08'", "!resume the marked")
	})
}
