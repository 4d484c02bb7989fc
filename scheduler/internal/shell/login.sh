# Takes a mark, the input for the login shell, and a prelude for a second try. Takes over the variables that the shell
# prints after the mark. hpcq_login is then empty, or "early" if they are from start-up files that ended early.
# If it prints none, hpcq_login is "cut:" or, where it got as far as its input, "failed:", and then its last words.
hpcq_log_in() {
	hpcq_early= hpcq_path=$PATH
	hpcq_ask "$1" "$2" -l
	case $hpcq_login in cut:*) hpcq_salvage "$1" "$3" ;; esac
	case $hpcq_login in cut:* | failed:*) return ;; esac
	command eval "$hpcq_login" 2>/dev/null
	hpcq_login=$hpcq_early
	command -v awk >/dev/null && command -v cat >/dev/null || PATH=$PATH:$hpcq_path
}

# Has the shell read its start-up files by name, since only then can anything come before them.
hpcq_salvage() {
	hpcq_early=early
	case ${SHELL##*/} in
	bash)
		hpcq_ask "$1" "shopt -s expand_aliases; $2
			{ hpcq_dot /etc/profile; hpcq_dot ~/.bash_profile ~/.bash_login ~/.profile; } </dev/null" --noprofile -l
		;;
	zsh)
		hpcq_ask "$1" "$2"'
			for hpcq_file in env profile login; do
				[ $hpcq_file = env ] || hpcq_dot /etc/zsh/z$hpcq_file /etc/z$hpcq_file
				hpcq_dot "${ZDOTDIR:-$HOME}/.z$hpcq_file"
			done </dev/null' -f -l
		;;
	'' | sh | ash | dash | *ksh*) hpcq_ask "$1" "$2
		{ hpcq_dot /etc/profile; hpcq_dot ~/.profile; } </dev/null" -s ;;
	esac
}

# Takes a mark, the input for the user's shell, and its options.
hpcq_ask() {
	hpcq_login=$(
		hpcq_mark=$1 hpcq_input=$2
		shift 2
		{
			printf '%s\n' "$hpcq_input" | "${SHELL:-sh}" "$@" 8<&- &
			${hpcq_wait:-wait} $! 2>/dev/null
			printf '\n%s\n' "$hpcq_mark.end"
		} 2>&1 | hpcq_sift "$hpcq_mark" 8<&- &
	)
}

# Ends its output at the last mark, since what the start-up files put in the background may hold the pipe for ever.
hpcq_sift() {
	trap exit URG
	exec 2>/dev/null
	LC_ALL=C found= last= before= outcome=cut
	while IFS= read -r line; do
		case $line in
		*"$1.end"*) break ;;
		*"$1.reached"*) outcome=failed last= before= ;;
		*"$1"*) printf '%s\n' "${line#*"$1"}"; found=1 ;;
		?*) before=$last last=$line ;;
		esac
	done
	[ -n "$found" ] || printf '%s: %s\n%s\n' $outcome "$before" "$last"
	exec >/dev/null
	# Such a process may go on printing, as it could under ssh, until the session ends.
	while read -r line; do :; done
}
