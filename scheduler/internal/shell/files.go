package shell

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Files reads a host's files through its shell, so that a hung mount stalls a child process and never hpcq.
type Files struct{ Shell Shell }

const fileDeadline = 5 * time.Second

// Chunk is a part of a file.
type Chunk struct {
	Text   string
	Offset int64 // where Text starts
	Size   int64 // of the whole file
	// Written is when the file was last written, in epoch seconds. It is zero if the host cannot tell.
	Written int64
}

// Ways in which a file cannot be read.
var (
	ErrNoFile     = errors.New("does not exist")
	ErrForbidden  = errors.New("is not readable by you")
	ErrFolder     = errors.New("is a folder")
	ErrNotRegular = errors.New("is a pipe or device, not a file")
	ErrHung       = errors.New("does not answer; its file system may be hung")
)

const expandHome = `f=$1
case $f in '~'*) owner=${f%%/*}; f=$(getent passwd "${owner#?}" | cut -d: -f6)/${f#*/} ;; esac
`

// checkFile is part of a function, from which it returns one of readFailures unless $f is a file that can be read.
const checkFile = `if [ ! -e "$f" ]; then
	while [ ! -e "$f" ]; do f=$(dirname -- "$f") || return 1; done
	[ -x "$f" ] && return 3; return 4
fi
[ -d "$f" ] && return 5; [ -f "$f" ] || return 6; [ -r "$f" ] || return 4
`

const readScript = expandHome + `from=$2 most=$3
check() {
` + checkFile + `}
check || exit
size=$(wc -c <"$f") || exit
if [ "$from" -gt $size ] || [ $((size - from)) -gt "$most" ]; then from=$((size > most ? size - most : 0)); fi
echo $size $from "$(date -r "$f" +%s 2>/dev/null || echo 0)"
tail -c +$((from + 1)) <"$f" | head -c $((size - from))`

// readFailures explains the statuses of checkFile.
var readFailures = map[int]error{3: ErrNoFile, 4: ErrForbidden, 5: ErrFolder, 6: ErrNotRegular}

// ReadTail reads from an offset to the end of the file. If that is more than most bytes,
// or the file has shrunk, it reads the last most bytes instead. The path may start with "~user/".
// If the link drops on the way, the error comes with as much as had arrived.
func (f Files) ReadTail(ctx context.Context, path string, from, most int64) (Chunk, error) {
	out, result, err := f.largeScript(ctx, most,
		readScript, path, strconv.FormatInt(from, 10), strconv.FormatInt(most, 10))
	if known := readFailures[result.Exit]; known != nil {
		err = known
	}
	chunk, isChunk := parseChunk(out)
	link, isLink := errors.AsType[*LinkError](err)
	switch {
	case isLink && link.leftIntact:
		return chunk, err
	case isLink:
		return Chunk{}, err
	case err != nil:
		return Chunk{}, fmt.Errorf("%s %w", path, err)
	case !isChunk || result.Stderr != "":
		return Chunk{}, fmt.Errorf("%s could not be read: %s", path, strings.TrimSpace(result.Stderr))
	}
	return chunk, nil
}

func parseChunk(out string) (Chunk, bool) {
	header, text, hasHeader := strings.Cut(out, "\n")
	chunk := Chunk{Text: text}
	_, err := fmt.Sscan(header, &chunk.Size, &chunk.Offset, &chunk.Written)
	if err != nil || !hasHeader {
		return Chunk{}, false
	}
	return chunk, true
}

// PathFault is what stops a path from being used.
type PathFault string

// The faults that CheckPath finds.
const (
	PathFine       PathFault = "fine"
	PathMissing    PathFault = "missing"
	PathNotFolder  PathFault = "file"
	PathClosed     PathFault = "closed"
	PathUnwritable PathFault = "unwritable"
	PathHung       PathFault = "hung"
)

// PathReport is the result of CheckPath.
type PathReport struct {
	Fault     PathFault
	Component string // the first part of the path that is at fault
	// Where a path that is fine is mounted.
	Mount, MountType string
	InHome           bool
	// Made is when the last folder of a path that is fine was made, in epoch seconds. It is zero if that is not kept.
	Made int64
}

const checkScript = `set -f; path=$1 write=$2 at=
fault() { printf '%s\n%s' "$1" "${2:-/}"; exit; }
if [ "$write" = yes ] && [ ! -d "$path" ]; then file=$path; path=${path%/*}; else file=; fi
IFS=/
for part in $path; do
	[ -n "$part" ] || continue
	at=$at/$part
	[ -e "$at" ] || fault missing "$at"
	[ -d "$at" ] || fault file "$at"
	[ -x "$at" ] || fault closed "$at"
done
unset IFS
if [ -e "$file" ]; then [ -w "$file" ] || fault unwritable "$file"
elif [ "$write" = yes ]; then [ -w "${at:-/}" ] || fault unwritable "$at"; fi
case $at/ in "$HOME"/* | /home/*) home=home ;; *) home=other ;; esac
fault fine "$home $(stat -L -c %W "${at:-/}" 2>/dev/null || echo 0) $(df -PT "${at:-/}" | sed 1d)"`

// CheckPath walks an absolute path as a job would: a folder to enter or, with write, a file to create.
func (f Files) CheckPath(ctx context.Context, path string, write bool) (PathReport, error) {
	mustWrite := "no"
	if write {
		mustWrite = "yes"
	}
	out, result, err := f.script(ctx, checkScript, path, mustWrite)
	if errors.Is(err, ErrHung) {
		return PathReport{Fault: PathHung, Component: path}, nil
	}
	fault, rest, found := strings.Cut(out, "\n")
	if err != nil || !found {
		return PathReport{}, errors.Join(err, errors.New(result.Stderr))
	}
	if PathFault(fault) != PathFine {
		return PathReport{Fault: PathFault(fault), Component: rest}, nil
	}
	report := PathReport{Fault: PathFine, InHome: strings.HasPrefix(rest, "home")}
	// After "home" or "other" come the time, and df's columns: device, type, size, used, free, share and mount point.
	const madeColumn, typeColumn, mountColumn = 1, 3, 8
	if words := strings.Fields(rest); len(words) > mountColumn {
		report.Made, _ = strconv.ParseInt(words[madeColumn], 10, 64)
		report.MountType = words[typeColumn]
		report.Mount = strings.Join(words[mountColumn:], " ")
	}
	return report, nil
}

func (f Files) script(ctx context.Context, script string, args ...string) (string, Result, error) {
	return f.largeScript(ctx, 0, script, args...)
}

// largeScript has room and time for so many more bytes of output.
func (f Files) largeScript(ctx context.Context, bytes int64, script string, args ...string) (string, Result, error) {
	const bytesPerSecond = 4 << 20 // that a busy host reads and compresses
	deadline := fileDeadline + time.Duration(bytes/bytesPerSecond)*time.Second
	cmd := Command{Args: scriptArgs(script, args...), Env: []string{CLocale}, Timeout: deadline}
	out, result, err := outputUpTo(ctx, f.Shell, cmd, maxHeld+bytes)
	if errors.Is(err, context.DeadlineExceeded) {
		err = ErrHung
	}
	return out, result, err
}

// Pager is the command that shows a file in the user's pager on the host.
func (Files) Pager(path string) []string {
	return scriptArgs(expandHome+`exec ${PAGER:-less -R +G} "$f"`, path)
}
