# Comes before start-up files that end early, so that their shell runs hpcq_lines with what they had exported by then.
exec 9>&1
trap 'set +e; unalias exec; eval "$hpcq_lines" >&9 2>&9' EXIT
# A real exec would pass over the trap.
hpcq_run_and_exit() { [ $# = 0 ] || { "$@"; exit; }; }
alias exec=hpcq_run_and_exit
# Reads the first of the files that is there.
hpcq_dot() {
	for hpcq_first; do
		[ ! -r "$hpcq_first" ] || { set --; . "$hpcq_first"; return 0; }
	done
}
