package shell

import (
	"context"
	"strconv"
	"strings"
	"time"
)

// Written has the time at which each of some regular files was last written, by its path.
type Written map[string]time.Time

const statFiles = `stat -L -c '%Y %f %n' --`

// Stat looks at files, in one command. Those that are missing, closed or not regular are left out.
func (f Files) Stat(ctx context.Context, paths []string) (Written, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	out, _, err := f.script(ctx, statFiles+` "$@"`, paths...)
	return readWritten(out), err
}

// StatCopies looks at the files whose names are one of the paths and then something that a glob matches.
func (f Files) StatCopies(ctx context.Context, paths []string, glob string) (Written, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	const script = `g=$1; shift; for f; do printf '%s\000' "$f"$g; done | xargs -0 ` + statFiles
	out, _, err := f.script(ctx, script, append([]string{glob}, paths...)...)
	return readWritten(out), err
}

// Search is a look for files whose names hold a number.
type Search struct {
	Number string
	// Folders may be relative, or "~user". Those that are missing are passed over.
	Folders []string
	Depth   int // 1 is the folders alone
}

// A search looks at no more names than this, the shallowest first, to spare the file system.
const maxSearched = 50_000

// searchScript goes down a level at a time, and passes over hidden folders and installed software.
const searchScript = `number=$1 depth=$2 most=$3; shift 3
names() (
	case $1 in '~'*) set -- "$(getent passwd "${1#?}" | cut -d: -f6)" ;; esac
	[ -n "$1" ] && CDPATH= cd "$1" || exit 0
	find . -mindepth 1 -maxdepth $level -type d \( -name '.*' -o -name '*conda*' -o -name 'miniforge*' \
		-o -name site-packages -o -name node_modules \) -prune -o -print |
		at=${PWD%/} awk -F/ -v level=$level 'NF > level { print ENVIRON["at"] substr($0, 2) }'
)
level=1
while [ $level -le "$depth" ]; do
	for folder; do names "$folder" || exit; done
	level=$((level + 1))
done 2>/dev/null | head -n "$most" | grep -e "$number[^/]*\$" | tr '\n' '\000' | xargs -0 -r ` + statFiles

// Search runs one command, and gives the regular files by their absolute paths.
func (f Files) Search(ctx context.Context, search Search) (Written, error) {
	args := append([]string{search.Number, strconv.Itoa(search.Depth), strconv.Itoa(maxSearched)}, search.Folders...)
	out, _, err := f.script(ctx, searchScript, args...)
	return readWritten(out), err
}

func readWritten(out string) Written {
	const typeBits, regular = 0o170000, 0o100000
	written := Written{}
	for line := range strings.Lines(out) {
		cells := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		if len(cells) < 3 {
			continue
		}
		seconds, err := strconv.ParseInt(cells[0], 10, 64)
		mode, _ := strconv.ParseUint(cells[1], 16, 32)
		if err == nil && mode&typeBits == regular {
			written[cells[2]] = time.Unix(seconds, 0)
		}
	}
	return written
}
