package ui

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

// stdinName stands for stdin where a flag takes a file.
const stdinName = "-"

// commonFlags are the flags of every command.
type commonFlags struct {
	set *pflag.FlagSet

	hosts         []string
	scope         scheduler.Scope
	options       scheduler.Options
	me            bool
	schedulerName string
	from          string
	debugLog      string
	interval      time.Duration
}

func (f *commonFlags) addFlags(root *cobra.Command) {
	set := root.PersistentFlags()
	f.set = set
	set.StringArrayVarP(&f.hosts, "host", "H", nil, "reach the cluster at `DEST` over SSH; repeat for several")
	set.StringVarP(&f.options.SSHConfig, "ssh-config", "F", "", "an ssh config `FILE`")
	set.StringVar(&f.options.SSHCommand, "ssh-command", "",
		"connect with the system's ssh, or with `COMMAND`, even where hpcq's own would do")
	set.Lookup("ssh-command").NoOptDefVal = "ssh"
	set.StringVarP(&f.scope.User, "user", "u", "", "the jobs of user `NAME`")
	set.BoolVarP(&f.scope.All, "all", "a", false, "everyone's jobs")
	set.BoolVar(&f.me, "me", false, "your own jobs; the default, except in queues, users, problems and demand")
	set.StringVarP(&f.scope.Queue, "queue", "p", "", "only the jobs in queue `NAME`")
	set.DurationVar(&f.interval, "interval", 0, "poll at a fixed pace, such as 30s")
	set.StringVar(&f.schedulerName, "scheduler", "", "only this `KIND`: "+schedulerChoices())
	set.StringVar(&f.options.Cluster, "cluster", "", "only the cluster with this `NAME`")
	set.BoolVar(&f.options.ReadOnly, "read-only", false, "disable every action")
	set.StringVar(&f.from, "from", "", "read saved scheduler output from `FILE`; - is stdin")
	set.BoolVar(&f.options.Demo, "demo", false, "use a built-in simulated cluster")
	set.StringVar(&f.debugLog, "debug-log", "", "append each command, with its time, size and exit code, to `FILE`")

	schedulers := cobra.FixedCompletions(model.Names(model.Schedulers()), cobra.ShellCompDirectiveNoFileComp)
	completeFlag(root, "scheduler", schedulers)
}

// schedulerChoices names the schedulers, as in "a, b or c".
func schedulerChoices() string {
	names := model.Names(model.Schedulers())
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

func (f *commonFlags) check() error {
	_, knownScheduler := model.ParseScheduler(f.schedulerName)
	switch {
	case f.schedulerName != "" && !knownScheduler:
		return fmt.Errorf("there is no scheduler %q; choose %s", f.schedulerName, schedulerChoices())
	case f.interval != 0 && f.interval < time.Second:
		return errors.New("--interval must be at least 1s")
	case moreThanOne(f.me, f.scope.All, f.scope.User != ""):
		return errors.New("choose one of --me, --all and --user")
	case moreThanOne(f.options.Demo, f.from != "", len(f.hosts) > 0):
		return errors.New("choose one of --demo, --from and --host")
	case slices.Contains(f.hosts, ""):
		return errors.New("--host needs a destination")
	}
	return nil
}

func moreThanOne(conditions ...bool) bool {
	holding := 0
	for _, holds := range conditions {
		if holds {
			holding++
		}
	}
	return holding > 1
}

// joinSSHCommand lets --ssh-command stand alone or be followed by its command.
func joinSSHCommand(args []string) []string {
	at := slices.Index(args, "--ssh-command")
	if at < 0 || at == len(args)-1 || !looksLikeSSHCommand(args[at+1]) {
		return args
	}
	joined := args[at] + "=" + args[at+1]
	return slices.Concat(args[:at], []string{joined}, args[at+2:])
}

// looksLikeSSHCommand tells a command from a flag, one of hpcq's commands or a filter.
func looksLikeSSHCommand(arg string) bool {
	if strings.HasPrefix(arg, "-") {
		return false
	}
	return strings.Contains(arg, "ssh") || strings.ContainsAny(arg, "/ ")
}
