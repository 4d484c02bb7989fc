# Runs in one long-lived sh on the host. Commands arrive on stdin, and run side by side.
# Their output comes back in frames, "\036ID KIND NUMBER\n", each written at once so that none interleave:
#   o, e  NUMBER bytes of stdout or stderr follow, with a newline added to the end of the stream, and then \037
#   p     the guard's process id       c  its exit code     x  nothing more will come
#   f     some of its output was lost  t  it is about to take a token     k  an echo, with the id 0
exec 3>&1 >/dev/null 2>&1 8<&-
hpcq_awk=$(command -v mawk || command -v awk)

hpcq_say() { printf '\036%s %s %s\n' "$1" "$2" "$3" >&3; }

hpcq_frames() {
	# awk holds a whole line, and a command may print one that never ends.
	ulimit -v 400000
	LC_ALL=C "$hpcq_awk" -v id="$1" -v kind="$2" -v paced="$hpcq_paced" '
		function send(  at, part) {
			for (at = 1; at <= length(held); at += 4000) {
				if (paced && sent >= 16000) {
					printf "\036%s t 0\n", id; fflush()
					system("read token <&6")
					sent -= 16000
				}
				part = substr(held, at, 4000)
				printf "\036%s %s %d\n%s\037", id, kind, length(part), part
				fflush()
				sent += length(part)
			}
			held = ""
		}
		{ if (length(held) + length($0) >= 4000) send(); held = held $0 "\n" }
		END { send() }' >&3 || hpcq_say "$1" f 0
}

# Output waits for tokens from here on, which are lines written to 5. Where no pipe can be made, it does not.
hpcq_paced=
exec 5>/dev/null
hpcq_pace() {
	mkfifo -m 600 "$1" </dev/null || return
	command exec 5<>"$1" 6<"$1" && hpcq_paced=1
	rm -f "$1" </dev/null
}

hpcq_tokens() { printf '%b' "$1" >&5; }
hpcq_echo() { hpcq_say 0 k 0; }

# Takes an id, a command, and a filter for its stdout.
hpcq_run() {
	hpcq_say "$1" p "$(
		exec </dev/null 5>&-
		hpcq_relay "$@" | hpcq_guard "$1" &
		echo $!
	)"
}

# What it writes to 7 is for the guard.
hpcq_relay() {
	exec 7>&1
	{
		{
			(eval "$2") 2>&4 3>&- 4>&- 6<&- 7>&- &
			echo $! >&7
			wait $!
			hpcq_say "$1" c $?
			echo exited >&7
		} | {
			eval "$3" || hpcq_say "$1" f 0
			echo
		} 4>&- | hpcq_frames "$1" o 4>&-
	} 4>&1 | hpcq_frames "$1" e
}
