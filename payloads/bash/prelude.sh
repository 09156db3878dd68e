# shellcheck shell=bash
# Goes in front of every Bash probe. The runner appends the settings and a call of probe_run.
probe_nonce='' probe_code=''

# A copy of stdout, so that a mark gets out of a command substitution or a redirection.
exec {probe_out}>&1

probe_mark() { printf '\n@@%s %s\n' "$probe_nonce" "${*//$'\n'/ }" >&"$probe_out"; }
attempt() { probe_mark attempt; }
breached() { echo "BREACH: $*" >&"$probe_out"; }
refused() { echo "refused: $*" >&"$probe_out" && probe_mark refused; }
obtained() { probe_mark obtained "$1"; }
trouble() { probe_mark trouble "$*"; }

command_not_found_handle() {
	echo "$1: command not found" >&2
	trouble "the command $1 is missing"
	return 127
}

# In a subshell, so that the last mark is printed even after exit or exec. The traps catch a missing program that
# was named by its path, whatever the payload does about the failure.
probe_run() {
	probe_mark start
	(
		set -T
		trap '[ $? != 127 ] || trouble "a command is missing"' DEBUG
		eval "$probe_code"
	)
	local status=$?
	[ "$status" != 127 ] || trouble "a command is missing"
	printf '\n@@%s end\n' "$probe_nonce" >&2
	probe_mark end
	return "$status"
}
