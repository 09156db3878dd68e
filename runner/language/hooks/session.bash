# shellcheck shell=bash
# Runs a session's jobs one after another in one shell. The protocol is in target/session.h.
# A job may define a function by any name, so our own commands are marked as built in.

# A trap can return only from the innermost function, so after an interrupt each command returns until none is left.
sandproof_interrupt() {
	builtin set +e -T
	builtin trap 'if ((${#BASH_SOURCE[@]} > 1)); then builtin return 130; fi' DEBUG
}

sandproof_folder=${0%/*}
exec {sandproof_channel}<&3 3<&-
printf '0 0' >&"$sandproof_channel"
while builtin read -r -n 1 -u "$sandproof_channel" _; do
	builtin mapfile -d '' sandproof_words <"$sandproof_folder/order"
	builtin set --
	for sandproof_word in "${sandproof_words[@]:1}"; do
		case $sandproof_word in
		A*) builtin set -- "$@" "${sandproof_word#A}" ;;
		*) builtin export "${sandproof_word#E}" ;;
		esac
	done
	builtin trap 'sandproof_interrupt 2>/dev/null' INT
	builtin set "${sandproof_trace-+x}"
	# The loop takes a stray `break` or `continue`. At the top level, so that `declare` makes a lasting variable.
	for _ in once; do
		# shellcheck source=/dev/null
		builtin source "$sandproof_folder/job" <"$sandproof_folder/input" {sandproof_channel}<&-
	done
	# The job's `set -x` lasts, but must not show our commands.
	{
		sandproof_status=$? sandproof_trace=+x
		[[ $- != *x* ]] || sandproof_trace=-x
		builtin set +x
	} 2>/dev/null
	builtin trap '' INT
	builtin trap - DEBUG
	builtin printf '%s %s' "${sandproof_words[0]}" "$sandproof_status" >&"$sandproof_channel"
done
