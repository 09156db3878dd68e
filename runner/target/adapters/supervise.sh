# shellcheck shell=bash
# The head of the script that runs a job in a provider's sandbox. Providers differ in what a timeout kills, whether
# output survives it, and how they report a signal; so this does all of that itself, and ends with one line:
#
#   MARK exit N | signal N | timeout 0 | missing 0 | fault 0, and then 1 if output may have been lost
#
# sandproof appends calls to these functions. They need bash and the core utilities.

# begin MARK SECONDS CAP: CAP is empty where the provider carries two streams of bytes. Otherwise it is how much of
# each to keep, and they are printed at the end in base64.
begin() {
	mark=$1 seconds=$2 cap=$3 home=${0%.sh} cut=0
	rm -f -- "$0" # it holds the job's variables
	mkdir -m 700 "$home" "$home/code" "$home/work" && mkfifo "$home/pipe1" "$home/pipe2" && cd "$home/work" && return
	finish fault 0
}

finish() {
	printf '%s %s %s %s\n' "$mark" "$1" "$2" "$cut" >&2
	case $1 in
	exit) exit "$2" ;;
	signal) exit $((128 + $2)) ;;
	*) exit 125 ;;
	esac
}

# put PATH MODE, with the contents in base64 on standard input
put() {
	{ [ -d "$home/${1%/*}" ] || mkdir -p "$home/${1%/*}"; } && base64 -d >"$home/$1" &&
		{ [ "$2" = plain ] || chmod +x "$home/$1"; } && return
	finish fault 0
}

keep_input_open() {
	if ! mv "$home/code/.input" "$home/given" || ! mkfifo "$home/code/.input"; then finish fault 0; fi
	(
		exec >/dev/null 2>&1 >"$home/code/.input"
		cat "$home/given"
		exec sleep $((${seconds%.*} + 10))
	) &
	disown
}

# find_program NAME...: sets `program` to the first that exists
find_program() {
	local name
	for name; do
		# shellcheck disable=SC2034 # read by the lines that follow this file
		program=$(type -P -- "$name") && return
	done
	finish missing 0
}

# The program writes to pipes of ours, so that a child which outlives it cannot hold the provider's open.
relay() {
	if [ -z "$cap" ]; then exec cat; fi
	(
		trap '' XFSZ
		ulimit -f $((cap / 512 + 2))
		exec cat >"$home/kept$1"
	)
	exec cat >/dev/null
}

# alarm SECONDS FILE GROUP...
alarm() {
	sleep "$1"
	: >"$home/$2"
	shift 2
	kill -KILL -- "$@"
}

# run COMMAND...: with the variables in the array `variables`
run() {
	local status outcome=exit child timer relay1 relay2 stream
	exec 3>&2 2>"$home/notices"
	set -m # each job gets a process group, and bash announces one that a signal ended
	relay 1 <"$home/pipe1" 2>/dev/null 3>&- &
	relay1=$!
	relay 2 <"$home/pipe2" >&3 2>/dev/null 3>&- &
	relay2=$!
	(
		# shellcheck disable=SC2154 # set by the lines that follow this file
		if [ "${#variables[@]}" -gt 0 ]; then export "${variables[@]}"; fi
		exec "$@"
	) <"$home/code/.input" >"$home/pipe1" 2>"$home/pipe2" 3>&- &
	child=$!
	alarm "$seconds" late "-$child" >/dev/null 2>&1 3>&- &
	timer=$!
	wait "$child"
	status=$?
	if [ "$status" -gt 128 ] && [ -s "$home/notices" ]; then outcome=signal status=$((status - 128)); fi
	if [ -e "$home/late" ]; then outcome=timeout status=0; fi
	kill -KILL -- "-$timer" "-$child"

	alarm 2 stuck "-$relay1" "-$relay2" >/dev/null 2>&1 3>&- &
	timer=$!
	wait "$relay1" "$relay2"
	disown -a
	kill -KILL -- "-$timer"
	set +m
	if [ -e "$home/stuck" ] && [ -z "$cap" ]; then cut=1; fi
	exec 2>&3
	for stream in ${cap:+1 2}; do
		echo "$mark stream $stream 0" >&2
		base64 <"$home/kept$stream" >&2 || finish fault 0
	done
	finish "$outcome" "$status"
}
