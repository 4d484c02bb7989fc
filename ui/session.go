package ui

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/config"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui"
)

// session is one run of hpcq: its flags, settings and clusters.
type session struct {
	stdin, stdout, stderr *os.File

	hosts                        []string
	scope                        scheduler.Scope
	options                      scheduler.Options
	me                           bool
	schedulerName, from, logFile string
	interval                     time.Duration

	started      bool // the command line was understood
	config       config.Config
	theme        theme.Theme
	themeOptions theme.Options
	fleet        *scheduler.Fleet
}

func (s *session) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringArrayVarP(&s.hosts, "host", "H", nil, "reach the cluster at `DEST` over SSH; repeat for several")
	flags.StringVarP(&s.options.SSHConfig, "ssh-config", "F", "", "an ssh config `FILE`")
	flags.StringVar(&s.options.SSHCommand, "ssh-command", "", "connect with the system's ssh, or with `COMMAND`, for Kerberos and hardware keys")
	flags.Lookup("ssh-command").NoOptDefVal = "ssh"
	flags.StringVarP(&s.scope.User, "user", "u", "", "the jobs of user `NAME`")
	flags.BoolVarP(&s.scope.All, "all", "a", false, "everyone's jobs")
	flags.BoolVar(&s.me, "me", false, "your own jobs, which is the default")
	flags.StringVarP(&s.scope.Queue, "queue", "p", "", "only the jobs in queue `NAME`")
	flags.DurationVar(&s.interval, "interval", 0, "poll at a fixed pace, such as 30s")
	flags.StringVar(&s.schedulerName, "scheduler", "", "only this `KIND`: slurm, gridengine, pbs or torque")
	flags.StringVar(&s.options.Cluster, "cluster", "", "only the cluster with this `NAME`")
	flags.BoolVar(&s.options.ReadOnly, "read-only", false, "disable every action")
	flags.StringVar(&s.from, "from", "", "read saved scheduler output from `FILE`; - is stdin")
	flags.BoolVar(&s.options.Demo, "demo", false, "use a built-in simulated cluster")
	flags.StringVar(&s.logFile, "debug-log", "", "append each command, with its time, size and exit code, to `FILE`")
	_ = root.RegisterFlagCompletionFunc("scheduler", cobra.FixedCompletions(model.Names(model.Schedulers()), cobra.ShellCompDirectiveNoFileComp))
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func (s *session) checkFlags() error {
	_, known := model.ParseScheduler(s.schedulerName)
	switch {
	case s.schedulerName != "" && !known:
		return fmt.Errorf("there is no scheduler %q; choose slurm, gridengine, pbs or torque", s.schedulerName)
	case s.interval != 0 && s.interval < time.Second:
		return errors.New("--interval must be at least 1s")
	case s.me && (s.scope.All || s.scope.User != "") || s.scope.All && s.scope.User != "":
		return errors.New("choose one of --me, --all and --user")
	case s.options.Demo && s.from != "" || (s.options.Demo || s.from != "") && len(s.hosts) > 0:
		return errors.New("choose one of --demo, --from and --host")
	case slices.Contains(s.hosts, ""):
		return errors.New("--host needs a destination")
	}
	return nil
}

// load reads the config files and lays the flags over them.
func (s *session) load() error {
	if err := s.checkFlags(); err != nil {
		return usage(err)
	}
	var actions []string
	for _, key := range tui.Keys() {
		actions = append(actions, key.Name)
	}
	var err error
	if s.config, err = config.Load(scheduler.SiteFile, config.UserFile(), actions); err != nil {
		return err
	}
	if s.interval != 0 {
		s.config.Interval = config.Duration(s.interval.String())
	}
	s.config.ReadOnly = s.config.ReadOnly || s.options.ReadOnly
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"), "utf8"))
	s.themeOptions = theme.Options{
		Styled:  isTerminal(s.stdout) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
		ASCII:   s.config.ASCII || !strings.Contains(locale, "utf"),
		Colours: s.config.StateColours(),
	}
	s.theme = theme.New(s.themeOptions)
	return tui.CheckKeys(s.config.Keys)
}

// targets are the hosts given with -H, which may be names from the config file, or else all the clusters that it names.
func (s *session) targets() []scheduler.Target {
	names := s.hosts
	if len(names) == 0 && !s.options.Demo {
		names = slices.Sorted(maps.Keys(s.config.Clusters))
	}
	if len(names) == 0 {
		names = []string{""}
	}
	var targets []scheduler.Target
	for i, name := range names {
		named, configured := s.config.Clusters[name]
		if !configured {
			named.Host = name
		}
		kind, _ := model.ParseScheduler(cmp.Or(s.schedulerName, named.Scheduler))
		if !slices.Contains(names[:i], name) {
			targets = append(targets, scheduler.Target{Name: name, Host: named.Host, Scheduler: kind, Setup: named.Setup, Extra: named.Extra})
		}
	}
	return targets
}

func (s *session) open(prompter scheduler.Prompter) (err error) {
	options := s.options
	options.Targets, options.Prompter, options.ReadOnly, options.Timeout = s.targets(), prompter, s.config.ReadOnly, s.config.CommandTimeout.Value()
	switch s.from {
	case "":
	case "-":
		options.Saved, options.SavedName = s.stdin, "stdin"
	default:
		if options.Saved, err = os.Open(s.from); err != nil {
			return err
		}
		options.SavedName = filepath.Base(s.from)
	}
	if s.logFile != "" {
		if options.DebugLog, err = os.OpenFile(s.logFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
			return fmt.Errorf("--debug-log: %w", err)
		}
	}
	s.fleet = scheduler.Open(options)
	return nil
}

// clusters opens and reaches the clusters, for a plain command.
func (s *session) clusters(ctx context.Context) ([]*scheduler.Cluster, []scheduler.Failure) {
	if err := s.open(terminalPrompter()); err != nil {
		return nil, []scheduler.Failure{{Err: err}}
	}
	return s.fleet.Clusters(ctx)
}

// gather asks every cluster that can be reached.
func gather[T any](ctx context.Context, s *session, ask func(*scheduler.Cluster) ([]T, error)) ([]T, listing.TableContext, []scheduler.Failure) {
	clusters, failures := s.clusters(ctx)
	answers, failed := scheduler.Gather(clusters, ask)
	setting := listing.TableContext{
		Now: time.Now(), AsOf: map[string]model.Time{}, Chosen: s.config.Columns,
		ShowUsers: s.scope.All || s.from != "", ShowClusters: len(clusters)+len(failures) > 1,
	}
	for _, c := range clusters {
		setting.AsOf[c.Name] = c.Now()
	}
	return answers, setting, append(failures, failed...)
}

func (s *session) close() {
	if s.fleet != nil {
		s.fleet.Close()
	}
}

// width is that of the terminal, or 0 where output goes to a file or pipe.
func (s *session) width() int {
	width, _, _ := term.GetSize(int(s.stdout.Fd()))
	return max(0, width-1)
}

func (s *session) print(lines []string) error {
	out := bufio.NewWriter(s.stdout)
	for _, line := range lines {
		_, _ = out.WriteString(s.theme.Finish(line) + "\n") // Flush has the error
	}
	return out.Flush()
}
