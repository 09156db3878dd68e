# shellcheck shell=bash
# Parses each message on descriptor 3 and answers with its first syntax error, if any. See interpreter.c.
LC_ALL=C # lengths are in bytes
reply="Bash ${BASH_VERSION%%(*}"
while printf '%08d=%s' "${#reply}" "$reply" >&3 && read -r -N 9 -u 3 header; do
	head -c "$((10#${header:0:8}))" <&3 >/tmp/code || exit
	"$BASH" -O extglob -n /tmp/code 2>/tmp/complaints
	status=$? reply=''
	[ "$status" -lt 128 ] || exit
	# A mistake within [[ ]] is printed, and the status is 0 all the same.
	while [ -z "$reply" ] && IFS= read -r line; do
		if [[ $line != *': warning: '* && $line =~ ^/tmp/code:\ (line\ ([0-9]+):\ )?(.*) ]]; then
			reply="${BASH_REMATCH[2]:-0} 0 ${BASH_REMATCH[3]:0:500}"
		fi
	done </tmp/complaints
	[ "$status" -eq 0 ] || reply=${reply:-0 0 syntax error}
done
