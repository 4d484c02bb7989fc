# Gives the login shell a line, and takes over the variables that it prints after the mark.
# If it prints none, hpcq_login is "failed:" and its last words.
hpcq_log_in() {
	hpcq_login=$(
		{
			printf '%s\n' "$1" | "${SHELL:-sh}" -l
			printf '\n%s\n' "$2.end"
		} 2>&1 | hpcq_sift "$2" &
	)
	case $hpcq_login in
	failed:*) ;;
	*) command eval "$hpcq_login" 2>/dev/null; hpcq_login= ;;
	esac
}

# Ends its output at the last mark, since what the start-up files put in the background may hold the pipe for ever.
hpcq_sift() {
	trap exit URG
	exec 2>/dev/null
	LC_ALL=C found= last= before=
	while IFS= read -r line; do
		case $line in
		*"$1.end"*) break ;;
		*"$1"*) printf '%s\n' "${line#*"$1"}"; found=1 ;;
		?*) before=$last last=$line ;;
		esac
	done
	[ -n "$found" ] || printf 'failed: %s\n%s\n' "$before" "$last"
	exec >/dev/null
	# Such a process may go on printing, as it could under ssh, until the session ends.
	while read -r line; do :; done
}
