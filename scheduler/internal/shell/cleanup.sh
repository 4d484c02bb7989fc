# Sees to it that no process of a command outlives it. Sites wrap scheduler commands in scripts, so there may be many.
# What the user's start-up files put in the background shares this shell's process group, and must live on. So on its
# way out the shell sends the group SIGURG, which only the guards below heed.
trap 'kill -s URG 0' EXIT
trap exit HUP INT PIPE TERM
hpcq_setsid=$(command -v setsid)
hpcq_awk=$(command -v awk)

# Where it can, gives a command a process group, which holds even the children that have lost their parent.
hpcq_exec() {
	[ -z "$hpcq_setsid" ] || exec "$hpcq_setsid" /bin/sh -c 'exec "$@"' sh "$@"
	exec "$@"
}

# Prints each process and its parent.
hpcq_parents() {
	if [ -r /proc/self/status ]; then
		cat /proc/[0-9]*/status | LC_ALL=C "$hpcq_awk" '$1 == "Pid:" { pid = $2 } $1 == "PPid:" { print pid, $2 }'
	else
		ps -A -o pid= -o ppid=
	fi
}

# Prints a process and all its descendants.
hpcq_family() {
	hpcq_parents | "$hpcq_awk" -v root="$1" '
		function walk(pid,  kids, count) {
			if (seen[pid]++) return
			print pid
			for (count = split(children[pid], kids); count > 0; count--) walk(kids[count])
		}
		{ children[$2] = children[$2] " " $1 }
		END { walk(root) }'
}

# Kills a command that is running. Its processes are stopped first, so that none starts another meanwhile.
hpcq_kill() {
	family=$1
	for _ in 1 2 3 4 5; do
		kill -s STOP $family
		stopped=$family
		family=$(hpcq_family "$1")
		[ "$family" != "$stopped" ] || break
	done
	kill -s KILL "$1" $stopped $family
	[ -z "$hpcq_setsid" ] || kill -s KILL -- "-$1"
}

# Kills what is left of a command that has exited. If a process has its id, that has gone to another.
hpcq_kill_rest() {
	[ -z "$hpcq_setsid" ] || kill -0 "$1" || kill -s KILL -- "-$1"
}

# Takes a command's id. Reads its process id, then a line when it exits, and then the end of the input when its output
# is over. Only the guard kills, since hpcq may hear of an exit so late that the process id has gone to another.
hpcq_guard() {
	id=$1 pid= leaving= exited=
	trap 'leaving=1' URG
	exec >/dev/null # hpcq_run has waited for this, so the signal cannot come too early
	read -r pid || read -r pid # the signal may cut the first short
	trap 'hpcq_finish; exit' URG
	[ -n "$leaving" ] || { read -r exited && read -r _; }
	hpcq_finish
}

hpcq_finish() {
	trap '' URG
	if [ -n "$exited" ]; then
		hpcq_kill_rest "$pid"
	elif [ -n "$pid" ]; then
		hpcq_kill "$pid"
	fi
	while read -r _; do :; done
	hpcq_say "$id" x 0
}

# Takes the process id of a guard. If that has gone to another process, the signal does it no harm.
hpcq_abandon() { kill -s URG "$1"; }

# Waits for the login shell, and kills it if the session closes first. hpcq sends nothing meanwhile, so whatever ends
# the read is the end of the session's input, which is on 8.
hpcq_wait_or_kill() {
	{
		read -r _ <&8
		printf '\n%s\n' "$hpcq_mark.reached" # else its death passes for files that end early, which get a second try
		hpcq_kill "$1" >/dev/null & # apart, since the death of the shell is the watcher's too
	} 2>/dev/null &
	hpcq_watcher=$!
	wait "$1"
	kill -s KILL $hpcq_watcher
	wait $hpcq_watcher
}
hpcq_wait=hpcq_wait_or_kill
exec 8<&0
