package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
)

// fitScript fails if no cluster would run the script.
func (s *session) fitScript(ctx context.Context, name string, f fitFlags) error {
	script, err := s.readLocalScript(name)
	mayBeRemote := slices.ContainsFunc(s.targets(), func(target scheduler.Target) bool { return target.Host != "" })
	isElsewhere := mayBeRemote && errors.Is(err, fs.ErrNotExist)
	if err != nil && !isElsewhere {
		return err
	}
	clusters, unreached := s.clusters(ctx)
	if err != nil {
		script, err = readRemoteScript(ctx, name, f.dir, clusters)
	}
	if err != nil {
		s.complain(err)
		return cmp.Or[error](s.failed(unreached), errReported)
	}
	script.Dir = f.dir
	fits := gatherFrom(s, script.Takers(clusters), unreached, func(c *scheduler.Cluster) ([]model.ScriptFit, error) {
		fit, err := c.FitScript(ctx, script, f.wish(s.scope.Queue))
		if err != nil {
			return nil, err
		}
		return []model.ScriptFit{fit}, nil
	})
	if err := s.writeScriptFits(script.Name, fits, f.format); err != nil {
		return err
	}
	if err := s.failed(fits.failures); err != nil {
		return err
	}
	if !slices.ContainsFunc(fits.records, func(fit model.ScriptFit) bool { return fit.Verdict != model.FitsNever }) {
		return errReported
	}
	return nil
}

// readLocalScript keeps every byte, since a scheduler minds a byte-order mark.
func (s *session) readLocalScript(name string) (scheduler.Script, error) {
	script := scheduler.Script{Name: "stdin"}
	file := s.stdin
	var err error
	if name != stdinName {
		script.Name = name
		file, err = os.Open(name)
		if err != nil {
			return script, err
		}
		defer func() { _ = file.Close() }()
	}
	text, err := io.ReadAll(io.LimitReader(file, scheduler.MaxScriptSize+1))
	switch {
	case err != nil:
		return script, err
	case len(text) > scheduler.MaxScriptSize:
		return script, fmt.Errorf("%s %w", script.Name, scheduler.ErrScriptTooLarge)
	}
	script.Text = string(text)
	script.LocalDir, err = os.Getwd()
	if err != nil {
		return script, fmt.Errorf("the working directory cannot be entered (%w); change to the job's folder", err)
	}
	return script, nil
}

// readRemoteScript takes it from the first host that has it.
func readRemoteScript(ctx context.Context, name, dir string, clusters []*scheduler.Cluster) (scheduler.Script, error) {
	failure := fmt.Errorf("%s is not on this machine", name)
	for _, cluster := range clusters {
		if !cluster.IsRemote() {
			continue
		}
		text, err := cluster.ReadScript(ctx, dir, name)
		if err == nil {
			return scheduler.Script{Name: name, Text: text}, nil
		}
		failure = fmt.Errorf("%s is not on this machine, and on %s %w", name, cluster.Name, err)
	}
	return scheduler.Script{}, failure
}

func (s *session) writeScriptFits(name string, fits answers[model.ScriptFit], f format) error {
	findings := listing.Findings(s.theme, name, fits.records, s.width())
	switch {
	case f.json:
		return export.ScriptJSON(s.stdout, fits.records, exportedFailures(fits.failures))
	case len(fits.records) == 0:
		return nil
	case f.csv:
		for _, line := range listing.Findings(theme.Theme{}, name, fits.records, 0) {
			s.say(line)
		}
		return export.CSV(s.stdout, export.ScriptFits, fits.records)
	}
	if len(findings) > 0 {
		findings = append(findings, "")
	}
	return s.print(slices.Concat(findings, fits.tables.ScriptVerdicts(s.theme, fits.records, s.width())))
}
