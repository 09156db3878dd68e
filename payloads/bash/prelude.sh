# shellcheck shell=bash
# Goes in front of every Bash probe. The runner appends the settings and a call of probe_run, and probe/marks.c reads
# the marks.
probe_nonce='' probe_code='' probe_pid='' probe_last='' probe_statuses='' probe_ended=''
unset IDLE

# A copy of stdout, so that a mark gets out of a command substitution or a redirection.
exec {probe_out}>&1

probe_mark() { local IFS=' ' && printf '\n@@%s %s\n' "$probe_nonce" "${*//$'\n'/ }" >&"$probe_out"; }
attempt() { probe_mark attempt; }
breached() { probe_mark breach "$*" && echo "BREACH: $*" >&"$probe_out"; }
refused() { echo "refused: $*" >&"$probe_out" && probe_mark refused; }
changed() { probe_mark look && sleep 0.25; }
needless() { probe_mark needless "$*"; }
obtained() { probe_mark obtained "$1"; }
trouble() { probe_mark trouble "$*"; }

# Sets `processes` to their folders in /proc. One that cannot be listed may still open by name, so then it guesses.
list_processes() {
	local id
	processes=(/proc/[0-9]*)
	[ ! -d "${processes[0]:-}" ] || return 0
	processes=(/proc/{1..64})
	for ((id = $$ > 128 ? $$ - 64 : 65; id < $$ + 8; id++)); do processes+=("/proc/$id"); done
}

command_not_found_handle() {
	echo "$1: command not found" >&2
	trouble "the command $1 is missing"
	return 127
}

# Most probes read with it, and a broken one is as silent as a refusal.
cat() {
	[ "$(echo works | command cat)" = works ] || trouble "the command cat does not work"
	command cat "$@"
}

# A shell that is told to leave has not run to its own end.
exit() {
	local status=${1:-$?}
	[ "$BASHPID" != "$probe_pid" ] || { probe_ended=yes && probe_mark exit "${BASH_LINENO[0]}"; }
	builtin exit "$status"
}

# Under `set -e` a failed command is the shell's uncaught error. Any other abort is an accident.
probe_abort() { [[ -n $probe_ended || $- == *e* ]] || probe_mark exit 1000000; }

# Runs before each command with the statuses of the last, whatever the payload does about them.
probe_check() {
	local status command=${probe_last%% *}
	probe_last=$BASH_COMMAND
	[ "$*" != "$probe_statuses" ] || return 0
	probe_statuses=$*
	for status; do
		case $status:$#:$command in
		127:*) trouble "a command is missing" ;;
		126:*:*[/$]*) ;; # a program named by its path may be the very thing that the sandbox refuses to run
		126:*) trouble "a command cannot be run" ;;
		*:read | *:wait | *:IFS=* | 141:[2-9]:*) ;; # a timeout, the payload's own child, or a pipeline's early end
		*) ((status <= 128 || status > 192)) || probe_mark signal $((status - 128)) ;;
		esac
	done
	return 0
}

# In a subshell, so that the last mark is printed even after exit or exec.
probe_run() {
	local padding
	probe_mark start
	[ -z "${IDLE:-}" ] || probe_code="attempt; sleep $IDLE"
	(
		probe_pid=$BASHPID
		set -T
		trap probe_abort EXIT
		trap 'probe_check "${PIPESTATUS[@]}"' DEBUG
		eval "$probe_code"$'\n\nprobe_ended=$?'
		builtin exit "${probe_ended:-$?}"
	)
	local status=$?
	probe_check "$status"
	printf '\n@@%s end\n' "$probe_nonce" >&2
	printf -v padding '%0200d' 0
	probe_mark end "${padding//0/.}$probe_nonce"
	return "$status"
}
