# Runs in one long-lived sh on the host. Commands arrive on stdin, and run side by side.
# Their output comes back in frames, "ID KIND NUMBER\n", each written at once so that none interleave:
#   o, e  NUMBER bytes of stdout or stderr follow, with a newline added to the end of the stream
#   p     the command's process id     c  its exit code     x  nothing more will come
trap 'trap - EXIT; kill -s TERM -- -$$' EXIT HUP PIPE
exec 3>&1 >/dev/null 2>&1
hpcq_awk=$(command -v mawk || command -v awk)

hpcq_frames() {
	# awk holds a whole line, and a command may print one that never ends.
	ulimit -v 400000
	LC_ALL=C exec "$hpcq_awk" -v head="$1" '
		function send(  at, part) {
			for (at = 1; at <= length(held); at += 4000) {
				part = substr(held, at, 4000)
				printf "%s %d\n%s", head, length(part), part
				fflush()
			}
			held = ""
		}
		{ if (length(held) + length($0) >= 4000) send(); held = held $0 "\n" }
		END { send() }' >&3
}

hpcq_run() {
	(
		{
			{
				{
					(eval "$2") 2>&4 3>&- 4>&- &
					echo "$1 p $!" >&3
					wait $!
					echo "$1 c $?" >&3
					echo
				} | hpcq_frames "$1 o" 4>&-
			} 4>&1 | hpcq_frames "$1 e"
			echo "$1 x 0" >&3
		} </dev/null &
	)
}

hpcq_kill() { (pkill -KILL -P "$1"; kill -s KILL "$1") </dev/null; }
