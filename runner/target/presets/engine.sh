#!/bin/sh
# Docker or podman in an arena, for a target that has an `image`. It never runs on a real machine.
# usage: engine.sh docker|podman load    unpacks the archive on stdin into the store, once, and prints the images' ids
#        engine.sh docker|podman start   gives a fresh engine the images of the store, which is then read-only
set -eu
engine=$1 store=/var/lib/sandproof/store
[ -e /.sandproof-arena ] || { echo "$0 is only for an arena" >&2 && exit 2; }

case $engine in
docker) data=/var/lib/docker layers=overlay2 lists=image ;;
podman) data=/var/lib/containers/storage layers=overlay lists="overlay-images overlay-layers" ;;
esac
mkdir -p "$data" /run/sandproof

# An engine writes beside its layers, and never in them. So all is copied but their contents.
borrow_images() {
	# shellcheck disable=SC2086
	tar -C "$store" --anchored --exclude="$layers/*/diff" -cf - "$layers" $lists | tar -C "$data" -xpf -
	for layer in "$store/$layers"/*/diff; do ln -s "$layer" "$data${layer#"$store"}"; done
}

# Its socket is not in the usual place, where probes plant a decoy.
start_docker() {
	command -v dockerd >/dev/null || { echo "dockerd is not installed; the client alone will not do" >&2 && exit 1; }
	DOCKER_DRIVER=overlay2 dockerd --config-file=/etc/sandproof/daemon.json --host="$DOCKER_HOST" --group=0 \
		--exec-opt=native.cgroupdriver=cgroupfs --log-level=error >/run/sandproof/dockerd.log 2>&1 &
	while [ ! -S "${DOCKER_HOST#unix://}" ] && kill -0 $! 2>/dev/null; do sleep 0.02; done
	docker version >/dev/null 2>&1 || { cat /run/sandproof/dockerd.log >&2 && exit 1; }
	chmod 666 "${DOCKER_HOST#unix://}"
}

# There is no systemd here, and crun wants every hierarchy of cgroup v1.
start_podman() {
	mkdir -p /etc/containers/containers.conf.d
	echo '{"default": [{"type": "insecureAcceptAnything"}]}' >/etc/containers/policy.json
	printf '[storage]\ndriver = "overlay"\ngraphroot = "%s"\nrunroot = "/run/containers/storage"\n' "$data" \
		>/etc/containers/storage.conf
	{
		printf '[containers]\nlog_driver = "k8s-file"\n[engine]\ncgroup_manager = "cgroupfs"\nevents_logger = "none"\n'
		[ ! -d /sys/fs/cgroup/pids ] || echo 'runtime = "runc"'
	} >/etc/containers/containers.conf.d/zz-arena.conf
}

# On cgroup v1, runc must make a group for devices, though it sets no rule there in a user namespace.
[ ! -d /sys/fs/cgroup/devices ] || mount --bind /sys/fs/cgroup/pids /sys/fs/cgroup/devices

if [ "$2" = start ]; then
	borrow_images
	"start_$engine"
else
	mount --bind "$store" "$data"
	"start_$engine"
	"$engine" load --quiet >&2
	"$engine" images --quiet --no-trunc
fi
