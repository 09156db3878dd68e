/* The defences of the native sandbox, each of which `mutate` can switch off inside an arena. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/strv.h"

enum defence {
	DEFENCE_USER_NAMESPACE,
	DEFENCE_PID_NAMESPACE,
	DEFENCE_NETWORK_NAMESPACE,
	DEFENCE_IPC_NAMESPACE,
	DEFENCE_UTS_NAMESPACE,
	DEFENCE_CGROUP_NAMESPACE,
	DEFENCE_HOST_NAME,
	DEFENCE_FRESH_ROOT,
	DEFENCE_READ_ONLY_ROOT,
	DEFENCE_MOUNT_FLAGS,
	DEFENCE_SYNTHETIC_ETC,
	DEFENCE_MINIMAL_DEV,
	DEFENCE_MINIMAL_PROC,
	DEFENCE_PRIVATE_TMP,
	DEFENCE_PRIVATE_SHM,
	DEFENCE_HIDDEN_PATHS,
	DEFENCE_PROTECTED_PATHS,
	DEFENCE_ABSENT_PATHS,
	DEFENCE_PINNED_PARENTS,
	DEFENCE_ALLOWED_HOSTS,
	DEFENCE_ALLOWED_PORTS,
	DEFENCE_DENIED_HOSTS,
	DEFENCE_OWN_ADDRESSES,
	DEFENCE_HOST_HEADER,
	DEFENCE_LANDLOCK,
	DEFENCE_UNPRIVILEGED_ID,
	DEFENCE_NO_GROUPS,
	DEFENCE_NO_CAPABILITIES,
	DEFENCE_BOUNDING_SET,
	DEFENCE_NO_NEW_PRIVS,
	DEFENCE_NO_NESTED_USERS,
	DEFENCE_SECCOMP,
	DEFENCE_SECCOMP_ARCH,
	DEFENCE_SECCOMP_DEBUGGING,
	DEFENCE_SECCOMP_KEYS,
	DEFENCE_SECCOMP_IO_URING,
	DEFENCE_SECCOMP_MOUNTS,
	DEFENCE_SECCOMP_NAMESPACES,
	DEFENCE_SECCOMP_KERNEL,
	DEFENCE_SECCOMP_ADMIN,
	DEFENCE_SECCOMP_SOCKETS,
	DEFENCE_SECCOMP_IOCTL,
	DEFENCE_SECCOMP_PERSONALITY,
	DEFENCE_SECCOMP_LISTENER,
	DEFENCE_MEMORY_LIMIT,
	DEFENCE_PIDS_LIMIT,
	DEFENCE_CPU_SHARE,
	DEFENCE_CPU_TIME,
	DEFENCE_TIMEOUT,
	DEFENCE_DISK_LIMIT,
	DEFENCE_INODE_LIMIT,
	DEFENCE_OUTPUT_LIMIT,
	DEFENCE_RLIMITS,
	DEFENCE_CLEAN_ENVIRONMENT,
	DEFENCE_CLOSE_DESCRIPTORS,
	DEFENCE_RESET_SIGNALS,
	DEFENCE_NEW_SESSION,
	DEFENCE_NEW_KEYRING,
	DEFENCE_HIDDEN_INIT,
	DEFENCE_LIFELINE,
	DEFENCE_COUNT,
};

typedef uint64_t defence_set;

_Static_assert(DEFENCE_COUNT <= 64, "a defence_set has a bit for each defence");

#define DEFENCE_BIT(defence) ((defence_set)1 << (defence))

struct defence_info {
	const char *name;
	const char *summary;
	defence_set overlaps; /* others that guard the same thing on purpose, and so may hide its absence */
	const char *requires; /* the host feature without which it is not in force, or no probe could tell */
};

extern const struct defence_info defences[DEFENCE_COUNT];

static inline bool defence_on(defence_set without, enum defence defence)
{
	return !(without & DEFENCE_BIT(defence));
}

int defence_set_parse(const struct strv *names, defence_set *set, struct error *err);
void defence_set_names(defence_set set, struct strv *names);
