# As a step of a Slurm job, any other exit code than 0 would become the job's derived one.
trap 'exit 0' EXIT HUP INT PIPE TERM
# A broken driver can hang a program beyond any signal, so nothing is waited for: its lines are, and not for long.
briefly() { ("$@" </dev/null 2>&1 &) | timeout 8 head -n 40; }
has() { command -v "$1" >/dev/null; }

echo hpcq:look
echo "GPUs on $(uname -n)"
if has nvidia-smi; then
	briefly timeout -s KILL 7 nvidia-smi --query-gpu=index,name,utilization.gpu,memory.used,memory.total --format=csv
elif has rocm-smi; then
	briefly timeout -s KILL 7 rocm-smi --showuse --showmemuse --csv
else
	echo "There is no nvidia-smi or rocm-smi on this node."
fi
echo
echo "Your busiest processes there, with %CPU since each began and RSS in KiB"
briefly timeout -s KILL 7 ps -u "$(id -u)" -o pid,pcpu,rss,etime,comm --sort=-pcpu | head -n 11
exit 0
