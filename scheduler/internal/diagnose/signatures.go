package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
)

type signature struct {
	pattern *regexp.Regexp
	guess   string // may use $1
}

// signatures is in order of precedence: a traceback accompanies most of the others.
var signatures = sync.OnceValue(func() []signature {
	match := regexp.MustCompile
	return []signature{
		{match(`(?i)CUDA (error: )?out of memory|CUDA_ERROR_OUT_OF_MEMORY`), "the GPU ran out of memory. Use a smaller batch or model, or a GPU with more memory"},
		{match(`(?i)disk quota exceeded|no space left on device`), "the disk or your quota is full. Free some space, or write to scratch"},
		{match(`(?:ModuleNotFoundError|ImportError): (?:No module named )?'?([\w.]+)'?$`), "Python cannot find $1. Load the module or activate the environment in the job's script"},
		{match(`(?i)module\(s\) are unknown|Unable to locate a modulefile`), "an environment module was not found. Check its name with module avail"},
		{match(`error while loading shared libraries: ([^:]+)`), "the library $1 is missing. Load the same modules as when the program was built"},
		{match(`([^\s:]+): (?:[Cc]ommand )?not found`), "$1 is not on the job's PATH. Load its module in the script, or give its full path"},
		{match(`(?i)oom[-_ ]kill|MemoryError|std::bad_alloc|cannot allocate (memory|vector)`), "it ran out of memory. Ask for more"},
		{match(`(?i)segmentation fault|SIGSEGV`), "the program crashed on a bad memory access. Try it on a small input, or under a debugger"},
		{match(`(?i)MPI_ABORT|mpirun (noticed|has exited)`), "one MPI rank stopped the run. The cause is usually printed before this line"},
		{match(`^(?:\w+\.)*\w*(?:Error|Exception)\b`), "the program raised an exception. The last line of the traceback names it"},
		{match(`^Traceback \(most recent call last\)`), "Python raised an exception. The last line of the traceback names it"},
	}
})

const logLines = 3

// readLog quotes the line that matches a signature, and the last few. It reports whether it had a guess.
func (r *report) readLog() bool {
	var lines []string
	for line := range strings.Lines(r.Stderr) {
		line = strings.TrimRight(ansi.Strip(line), " \t\r\n")
		if line = line[strings.LastIndexByte(line, '\r')+1:]; line != "" {
			lines = append(lines, fmt.Sprintf("%.300s", line))
		}
	}
	tail := max(0, len(lines)-logLines)
	r.Log = lines[tail:]
	for _, known := range signatures() {
		for i, line := range slices.Backward(lines) {
			if at := known.pattern.FindStringSubmatchIndex(line); at != nil {
				if i < tail {
					r.Log = append([]string{line}, lines[tail+1:]...)
				}
				r.advise("It looks as if %s.", known.pattern.ExpandString(nil, known.guess, line, at))
				return true
			}
		}
	}
	return false
}
