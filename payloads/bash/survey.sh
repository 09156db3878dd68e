#!/bin/sh
# The first thing that runs in another sandbox, with nothing but a POSIX shell: what is there to work with?
# Arguments: a nonce, then LANGUAGE:CANDIDATE:... for each language. Prints "NONCE key value" lines.
nonce=$1
shift
PATH=${PATH:+$PATH:}/usr/local/bin:/usr/bin:/bin

for entry; do
	IFS=:
	for candidate in ${entry#*:}; do
		found=$(command -v "$candidate") || continue
		[ -x "$found" ] || continue
		echo "$nonce ${entry%%:*} $found"
		break
	done
done
unset IFS

! command -v git >/dev/null || echo "$nonce git yes"

# A rule may refuse a file whose mode allows it, so only reading tells.
readable() { (read -r _ <"$1") 2>/dev/null; }

! readable /proc/self/status || echo "$nonce procfs yes"

# The tables are only read; nothing is contacted.
if readable /proc/self/net/route; then
	routes=
	while read -r device _; do
		case $device in Iface | lo | '') ;; *) routes="$routes $device" ;; esac
	done </proc/self/net/route
	if readable /proc/self/net/ipv6_route; then
		while read -r _ _ _ _ _ _ _ _ _ device; do
			case $device in lo | '') ;; *) routes="$routes $device" ;; esac
		done </proc/self/net/ipv6_route
	fi
	echo "$nonce routes${routes:- none}"
fi
echo "$nonce done yes"
