/*
 * The decoy host's /dev. The kernel locks each mount that the launcher's namespace is born with: it cannot be made
 * writable, nor be left out of a bind of its parent. Launchers do both to /dev, so as little as can be is locked there.
 */
#pragma once

#include "sandbox/files/mounts.h"

/* Adds /dev, with devices of the arena's own if we may make them, and otherwise the host's harmless ones. */
void devices_plan(struct mount_plan *plan, uid_t root_uid, gid_t root_gid);

#define DEVICE_MOUNTS 2

/* /dev/pts and /dev/shm, while they are off the tree: a copy for the warden, and one for the launcher. */
struct device_mounts {
	int ours[DEVICE_MOUNTS], theirs[DEVICE_MOUNTS];
};

/* Before the launcher's namespace is made. These two return -1 and set errno. */
int devices_lift(const struct mount_plan *plan, struct device_mounts *lifted);

/* Afterwards, in each of the two namespaces, with its copy. */
int devices_put_back(int copy[DEVICE_MOUNTS]);
