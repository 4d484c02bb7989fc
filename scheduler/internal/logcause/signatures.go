package logcause

import (
	"regexp"
	"sync"
)

// signature is a line of error output that gives away why a program failed.
type signature struct {
	pattern *regexp.Regexp
	cause   string
	guess   string // $1 stands for the pattern's first group
}

// signatures is in order of precedence: a traceback accompanies most of the others.
var signatures = sync.OnceValue(func() []signature {
	return []signature{
		{
			pattern: regexp.MustCompile(`(?i)CUDA (error: )?out of memory|CUDA_ERROR_OUT_OF_MEMORY`),
			cause:   "GPU out of memory",
			guess:   "the GPU ran out of memory. Use a smaller batch or model, or a GPU with more memory",
		},
		{
			pattern: regexp.MustCompile(`(?i)disk quota exceeded|no space left on device`),
			cause:   "disk full",
			guess:   "the disk or your quota is full. Free some space, or write to scratch",
		},
		{
			pattern: regexp.MustCompile(`(?:ModuleNotFoundError|ImportError): (?:No module named )?'?([\w.]+)'?$`),
			cause:   "no module named $1",
			guess:   "Python cannot find $1. Load the module or activate the environment in the job's script",
		},
		{
			pattern: regexp.MustCompile(`(?i)module\(s\) are unknown|Unable to locate a modulefile`),
			cause:   "no such environment module",
			guess:   "an environment module was not found. Check its name with module avail",
		},
		{
			pattern: regexp.MustCompile(`error while loading shared libraries: ([^:]+)`),
			cause:   "no library $1",
			guess:   "the library $1 is missing. Load the same modules as when the program was built",
		},
		{
			pattern: regexp.MustCompile(`([^\s:]+): (?:[Cc]ommand )?not found`),
			cause:   "no command $1",
			guess:   "$1 is not on the job's PATH. Load its module in the script, or give its full path",
		},
		{
			pattern: regexp.MustCompile(`(?i)oom[-_ ]kill|MemoryError|std::bad_alloc|cannot allocate (memory|vector)`),
			cause:   "out of memory",
			guess:   "it ran out of memory. Ask for more",
		},
		{
			pattern: regexp.MustCompile(`(?i)segmentation fault|SIGSEGV`),
			cause:   "segmentation fault",
			guess:   "the program crashed on a bad memory access. Try it on a small input, or under a debugger",
		},
		{
			pattern: regexp.MustCompile(`(?i)MPI_ABORT|mpirun (noticed|has exited)`),
			cause:   "an MPI rank stopped",
			guess:   "one MPI rank stopped the run. The cause is usually printed before this line",
		},
		{
			pattern: regexp.MustCompile(`^(?:\w+\.)*\w*(?:Error|Exception)\b`),
			cause:   "an exception",
			guess:   "the program raised an exception. The last line of the traceback names it",
		},
		{
			pattern: regexp.MustCompile(`^Traceback \(most recent call last\)`),
			cause:   "an exception",
			guess:   "Python raised an exception. The last line of the traceback names it",
		},
	}
})
