package slurm

import "hpcq/internal/lazy"

// notice is a line of one of Slurm's commands that lists nothing, and is neither a refusal nor a job's error.
type notice struct {
	line *lazy.Regexp
	// meaning follows "it lists no job, but". $1 is what the line's group matched.
	meaning string
}

// notices has first those that say most.
var notices = []notice{
	{
		lazy.Compile(`slurm_load_\w+(?: error)?: (Unable to contact slurm controller|Socket timed out|Zero Bytes)`),
		`shows that Slurm's controller did not answer ("$1"), which says nothing of any job; ` +
			"if that lasts, it is for an admin to mend: run, or ask the sender for, scontrol ping",
	},
	{
		lazy.Compile(`slurm_load_jobs error: Invalid job id specified`),
		"shows that Slurm's controller does not know the id; it forgets a job some minutes after its end, " +
			"so run, or ask the sender for, sacct -j ID",
	},
	{
		lazy.Compile(`(?:srun|salloc): (?:error: )?Job allocation (\d+) has been revoked`),
		"shows that job $1 lost its allocation, and not why; run, or ask the sender for, sacct -j $1",
	},
	{
		lazy.Compile(`srun: Job (\d+) step creation (?:still|temporarily) disabled`),
		"shows that srun waited to start a step in job $1, most often because other steps held what the job has; " +
			"run, or ask the sender for, sacct -j $1",
	},
	{
		lazy.Compile(`(?:srun|salloc): job (\d+) has been allocated resources`),
		"shows that job $1 started, and not how it ended; run, or ask the sender for, sacct -j $1",
	},
	{
		lazy.Compile(`(?:srun|salloc): job (\d+) queued and waiting`),
		"shows that job $1 had to wait, and not why; run, or ask the sender for, scontrol show job $1",
	},
}

// explainNotice is empty if the text holds none.
func explainNotice(text string) string {
	for _, n := range notices {
		if line := n.line.FindString(text); line != "" {
			return "it lists no job, but " + n.line.ReplaceAllString(line, n.meaning)
		}
	}
	return ""
}
