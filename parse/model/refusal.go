package model

// Refusal is what a submit command said when it would not take a job.
type Refusal struct {
	Scheduler Scheduler // zero where several have such a message
	Program   string    // sbatch, srun, salloc or qsub
	Lines     []string  // as it printed them
	// Why is the cause in plain words, and Next what to do. Both are empty for a message that hpcq does not know.
	Why, Next string
	// Unsure says that the job may have been made all the same, as when the scheduler's answer was lost.
	Unsure bool
	// Taken says that it was: Grid Engine words a mere warning as a refusal.
	Taken bool
	// OfRequest says that the cause is in what the job asks for, which its script would show.
	OfRequest bool
}
