/* Which host ids a new user namespace gets, and how a process gives up privilege inside it. Nothing here keeps state.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

struct id_range {
	uid_t uid;
	gid_t gid;
	unsigned count;
	bool privileged; /* the ids are not the caller's own, and supplementary groups can be dropped */
};

/*
 * Ids that are safe to lend. A caller that may map others gets a range that owns nothing; any other gets its own id.
 * Fails if that would be the host's root.
 */
int identity_for_arena(struct id_range *range, struct error *err);

/* The same, but one id, which differs for each value of `init` where ids are plentiful. */
int identity_for_sandbox(pid_t init, struct id_range *range, struct error *err);

/* Maps the range to ids from `first` in the user namespace of a child. */
int identity_map(pid_t child, unsigned first, const struct id_range *range, struct error *err);

/*
 * Likewise for one id, in a namespace that others will be nested in. It also gets, under their own numbers, all the ids
 * that identity_for_sandbox may give those. `*users_fd` is the namespace, and the caller's to close.
 */
int identity_map_parent(pid_t child, unsigned first, const struct id_range *id, int *users_fd, struct error *err);

/* Likewise, in a namespace nested in such a one, which was mapped with the same `first` and with `parent_id`. */
int identity_map_nested(pid_t child, unsigned first, const struct id_range *id, int users_fd,
			const struct id_range *parent_id, struct error *err);

/*
 * The rest are safe after clone, where libc's own would wait for threads that no longer exist. They return -1 and set
 * errno.
 */

int identity_own_files(uid_t uid, gid_t gid); /* changes only the ids by which files are made and reached */
int identity_become(uid_t uid, gid_t gid);
int identity_set_groups(size_t count, const gid_t *groups);
int identity_drop_bounding_set(void);
int identity_drop_capabilities(unsigned kept); /* a bit for each of the first 32; exec drops those too */

/* Makes the present capabilities survive exec, as they would for root. */
int identity_keep_capabilities(void);
