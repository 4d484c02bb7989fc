package ui

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"hpcq/scheduler"
	"hpcq/ui/internal/config"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui"
)

// session is one run of hpcq: its flags, settings and clusters.
type session struct {
	stdin, stdout, stderr *os.File

	args []string // the command line, less the program
	commonFlags
	started    bool // the command line was understood
	writesJSON bool
	typo       typo // set only if no command was named

	// These are set by load.
	config       config.Config
	keysWarning  string
	theme        theme.Theme
	themeOptions theme.Options

	fleet  *scheduler.Fleet // set by open
	hidden hiddenNotes
	// evidence is what why has printed, which stderr need not repeat.
	evidence []string
	// needsAccounts has the jobs listed with their accounts, even where that costs extra.
	needsAccounts bool
	// skipsCauses has them listed without the causes of errors, where those cost extra.
	skipsCauses bool
	maxAge      ageFlag

	openLine atomic.Pointer[openLine]
	// stopCause is the signal that has stopped the command, or nil. It is set by run.
	stopCause func() error
}

// load reads the config files and lays the flags over them.
func (s *session) load() error {
	if err := s.check(); err != nil {
		return usage(err)
	}
	var err error
	s.config, err = config.Load(scheduler.SiteFile, config.UserFile(), keyNames())
	if err != nil {
		return err
	}
	if s.interval != 0 {
		s.config.Interval = config.Duration(s.interval.String())
	}
	if s.options.ReadOnly {
		s.config.ReadOnly = true
	}
	switch choice := os.Getenv("HPCQ_CACHE"); choice {
	case "":
	case "off":
		s.config.Cache = false
	default:
		return fmt.Errorf("HPCQ_CACHE is %q; set it to off, or unset it", choice)
	}
	s.themeOptions = theme.Options{
		Styled:  takesStyles(s.stdout),
		ASCII:   s.config.ASCII || !localeIsUnicode(),
		Colours: s.config.StateColours(),
	}
	s.theme = theme.New(s.themeOptions)
	if unread := s.config.Unread(); unread != "" {
		s.warn(unread)
	}
	s.keysWarning, err = tui.CheckKeys(s.config)
	return err
}

// keyNames lists what the config file may give a key to.
func keyNames() []string {
	var names []string
	for _, key := range tui.Keys() {
		names = append(names, key.Name)
	}
	return names
}

func takesStyles(out *os.File) bool {
	return takesEscapes(out) && os.Getenv("NO_COLOR") == ""
}

func localeIsUnicode() bool {
	locale := cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"))
	return locale == "" || strings.Contains(strings.ToLower(locale), "utf")
}
