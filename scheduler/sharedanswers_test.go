package scheduler

import (
	"encoding/gob"
	"reflect"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/kinds"
	"hpcq/scheduler/internal/share"
	"hpcq/scheduler/internal/shell"
)

// The cache drops a field that is not exported, and says nothing.
func TestWhatIsSharedHasOnlyExportedFields(t *testing.T) {
	var check func(reflect.Type)
	check = func(of reflect.Type) {
		switch kind := of.Kind(); {
		case of.Implements(reflect.TypeFor[gob.GobEncoder]()):
		case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
			check(of.Elem())
		case kind == reflect.Struct:
			for field := range of.Fields() {
				same(t, of.String()+"."+field.Name+" is exported", field.IsExported(), true)
				check(field.Type)
			}
		}
	}
	check(reflect.TypeFor[records]())
	check(reflect.TypeFor[detection]())
	check(reflect.TypeFor[calendarAnswer]())
	check(reflect.TypeFor[shell.Facts]())
	check(reflect.TypeFor[share.Ledger]())
}

func TestNoOutputIsKeptOfWhatActsOrPrintsAnEnvironment(t *testing.T) {
	for scheduler, lines := range map[model.Scheduler]map[string]bool{
		model.Slurm: {
			"scontrol --oneliner show partition": true, "sacctmgr --parsable2 show qos": true, "sinfo": true,
			"scontrol show job 1": false, "scontrol update JobId=1": false, "sacct --format=SubmitLine": false,
			"scancel 1": false, "sbatch --test-only": false, "scontrol show": false,
		},
		model.GridEngine: {
			"qconf -sc": true, "qstat -xml -r": true,
			"qstat -xml -j 1": false, "qconf -mattr": false, "qalter -w v 1": false, "qmod -d q": false,
		},
		model.PBS:    {"qstat -B -f": true, "qstat -f -w -t": false, "pbs_rstat -f": false, "pbsnodes -o n1": false},
		model.Torque: {"qstat -Q -f": true, "qstat -t -x": false},
	} {
		for line, want := range lines {
			same(t, line, kinds.Of(scheduler).Keeping.Allows(strings.Fields(line)), want)
		}
	}
}
