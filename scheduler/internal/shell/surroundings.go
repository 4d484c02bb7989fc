package shell

import (
	"context"
	"fmt"
	"strings"
)

// Surroundings is what a submit command would find around it.
type Surroundings struct {
	Home, Dir string
	InDir     bool // Dir is the one that was asked for, and not the home folder in its place
	Env       map[string]string
	Exported  []string // the names of all variables
	Defaults  string   // the text of the files, one after another
}

const surroundingsScript = `dir=$1 witness=$2 variables=$3
case $dir in '~' | '~/'*) dir=$HOME${dir#?} ;; [!/]*) dir=./$dir ;; esac
if [ -n "$dir" ] && (cd "$dir" && [ -e "$witness" ]) 2>/dev/null; then cd "$dir"; echo yes; else cd; echo no; fi
printf '%%s\n' "$HOME" "$PWD"
awk 'BEGIN { for (name in ENVIRON) if (name ~ /^[A-Za-z0-9_]+$/) printf "%%s ", name; print "." }'
for name in $variables; do value=$(printenv "$name") && printf '%%s=%%s\n' "$name" "$value" | sed 1q; done
echo
set -- %s
for file; do if [ -f "$file" ] && [ -r "$file" ]; then head -c 65536 <"$file"; echo; fi; done`

// Surroundings looks around in dir if the witness, a file, is there, and otherwise in the home folder.
// defaults is shell text that names files; it is never the user's.
func (f Files) Surroundings(
	ctx context.Context, dir, witness string, variables []string, defaults string,
) (Surroundings, error) {
	out, result, err := f.script(ctx, fmt.Sprintf(surroundingsScript, defaults), dir, witness,
		strings.Join(variables, " "))
	if err != nil {
		return Surroundings{}, fmt.Errorf("the folder to submit from %w", err)
	}
	head, files, _ := strings.Cut(out, "\n\n")
	lines := strings.Split(head, "\n")
	if len(lines) < 4 {
		return Surroundings{}, fmt.Errorf("the folder to submit from was not found: %s",
			strings.TrimSpace(result.Stderr))
	}
	found := Surroundings{
		InDir: lines[0] == "yes", Home: lines[1], Dir: lines[2], Exported: strings.Fields(lines[3]),
		Env: map[string]string{}, Defaults: files,
	}
	for _, line := range lines[4:] {
		name, value, _ := strings.Cut(line, "=")
		found.Env[name] = value
	}
	return found, nil
}
