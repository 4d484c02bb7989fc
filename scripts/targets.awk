# Sets what the benchmarks printed beside the targets.

/^Benchmark/ {
	name = $1
	sub(/^Benchmark/, "", name)
	sub(/-[0-9]+$/, "", name)
	for (i = 3; i < NF; i += 2) figure[name, $(i + 1)] = $i
}

# row takes the format of a figure, and the most that it may be.
function row(words, benchmark, unit, format, most,    value) {
	if (!((benchmark, unit) in figure)) {
		printf "%-62s %9s %9s\n", words, "not run", sprintf(format, most)
		return
	}
	value = figure[benchmark, unit] + 0
	printf "%-62s %9s %9s  %s\n", words, sprintf(format, value), sprintf(format, most), value <= most ? "met" : "MISSED"
}

function launch(jobs, benchmark) {
	row("First launch to all rows, " jobs " jobs, against its own squeue", benchmark, "rows/own", "%.2fx", 1.25)
	row("  against plain squeue", benchmark, "rows/plain", "%.2fx", 1.7)
	row("  list -a --json, against its own squeue", benchmark, "json/own", "%.2fx", 1.25)
	row("  list -a --json, against plain squeue", benchmark, "json/plain", "%.2fx", 1.7)
}

END {
	figure["Scale/gridengine/100000", "s"] = figure["Scale/gridengine/100000", "ns/op"] / 1e9
	if (!figure["Scale/gridengine/100000", "s"]) delete figure["Scale/gridengine/100000", "s"]

	printf "\n%-62s %9s %9s\n", "", "Measured", "Target"
	row("Second launch to rows, 20,000 jobs, against plain squeue", "Launch/20000", "second/plain", "%.2fx", 0.3)
	launch("20,000", "Launch/20000")
	launch("100,000", "Launch/100000")
	row("A poll of 20,000 like jobs over SSH", "PollOverSSH/alike", "kB", "%.0f kB", 300)
	row("  at 1 Mbit/s", "PollOverSSH/alike", "s-at-1Mbit", "%.1f s", 4)
	row("A poll of 20,000 varied jobs over SSH", "PollOverSSH/varied", "kB", "%.0f kB", 300)
	row("  at 1 Mbit/s", "PollOverSSH/varied", "s-at-1Mbit", "%.1f s", 4)
	row("Five idle windows and a status bar, commands a minute: Slurm", "FiveWindows", "slurm-commands/min", "%.1f", 3)
	row("  Grid Engine", "FiveWindows", "gridengine-commands/min", "%.1f", 3)
	row("Reading 100,000 Grid Engine jobs", "Scale/gridengine/100000", "s", "%.2f s", 1)
	row("Peak memory of the screen at 100,000 jobs", "Launch/100000", "peak-MB", "%.0f MB", 129)
}
