package shell

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Far below the kernel's limit on arguments, even for long paths.
const maxFilesInCommand = 200

const filledScript = `n=0; for f; do if [ -f "$f" ] && [ -s "$f" ]; then echo $n; fi; n=$((n + 1)); done`

// Filled picks out the regular files that are not empty.
func (f Files) Filled(ctx context.Context, paths []string) ([]string, error) {
	var filled []string
	for some := range slices.Chunk(paths, maxFilesInCommand) {
		out, _, err := f.script(ctx, filledScript, some...)
		if err != nil {
			return nil, fmt.Errorf("%s %w", some[0], err)
		}
		for word := range strings.FieldsSeq(out) {
			if at, err := strconv.Atoi(word); err == nil && at >= 0 && at < len(some) {
				filled = append(filled, some[at])
			}
		}
	}
	return filled, nil
}

// CopyCommand is what Copy runs for one file.
func CopyCommand(path, suffix string) Command {
	return Command{Args: []string{"cp", "-p", "--", path, path + suffix}}
}

// A copy is never overwritten.
const copyScript = `s=$1; shift
for f; do [ -e "$f$s" ] || cp -p -- "$f" "$f$s" || { rm -f -- "$f$s"; exit 1; }; done`

// Copy gives each file a copy whose name ends in the suffix.
func (f Files) Copy(ctx context.Context, paths []string, suffix string) error {
	for some := range slices.Chunk(paths, maxFilesInCommand) {
		args := scriptArgs(copyScript, append([]string{suffix}, some...)...)
		_, result, err := Output(ctx, f.Shell, Command{Args: args, Timeout: 5 * time.Minute})
		switch {
		case err != nil:
			return err
		case result.Exit != 0:
			return fmt.Errorf("%.400s", strings.TrimSpace(result.Stderr))
		}
	}
	return nil
}

// Modified is when a file was last written, in epoch seconds. It is zero if that cannot be told.
func (f Files) Modified(ctx context.Context, path string) int64 {
	out, _, _ := f.script(ctx, `stat -L -c %Y -- "$1" || stat -L -f %m -- "$1"`, path)
	seconds, _ := strconv.ParseInt(strings.TrimSpace(out), 10, 64)
	return seconds
}
