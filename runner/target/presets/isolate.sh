#!/bin/sh
# usage: isolate.sh FLAG... -- COMMAND...   runs the command in a box of its own, from 900 to 999
#        isolate.sh --install               in an arena, makes what isolate's installation leaves outside /usr
set -eu

if [ "$1" = --install ]; then
	[ -e /.sandproof-arena ] || { echo "--install is only for an arena" >&2 && exit 2; }
	mkdir -p /var/lib/isolate /var/local/lib/isolate
	chmod go-w /var /var/lib /run
	echo isolate:60000:1000 | tee /etc/subuid >/etc/subgid
	[ -e /etc/isolate ] || printf '%s\n' 'box_root = /var/lib/isolate' 'lock_root = /run/isolate/locks' \
		'cg_root = auto:/run/isolate/cgroup' 'subid_user = isolate' >/etc/isolate
	exit
fi

# isolate locks a box only during each of its commands, and --init empties one that another run has just made.
box=900
until exec 9>>"/run/lock/sandproof-isolate-$box" && flock --nonblock 9; do
	[ $((box += 1)) -lt 1000 ] || { echo "every box is in use" >&2 && exit 2; }
done
top=$(isolate --box-id=$box --init)
trap 'isolate --box-id=$box --cleanup' EXIT
trap : TERM

# A folder in /tmp can only be shown if its mount point is made first, and we cannot write in isolate's own /tmp.
for flag; do
	case $flag in
	--) break ;;
	--dir=/tmp/*) place=${flag#--dir=/tmp/} && mkdir -p "$top/box/${place%:rw}" ;;
	esac
done
isolate --box-id=$box --dir=/tmp=./box:rw --run "$@"
