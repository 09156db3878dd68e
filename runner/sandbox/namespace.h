/* Starting a process in new namespaces and a cgroup. */
#pragma once

#include <sched.h>

#include "sandbox/cgroup.h"

/* What a child needs in order to put itself in a group. */
struct cgroup_entry {
	int fds[CONTROLLER_COUNT];
	size_t count;
};

/*
 * Like fork, with CLONE_NEW* `flags`. It runs no fork handlers, so a child of a threaded caller must not allocate.
 * The child must call namespace_join_cgroup with the entry before anything else; the parent has no use for it.
 */
pid_t namespace_clone(unsigned long flags, const struct cgroup *group, struct cgroup_entry *entry, struct error *err);

/* An entry for a process that someone else clones. */
int namespace_open_cgroup(const struct cgroup *group, struct cgroup_entry *entry, struct error *err);
void namespace_close_cgroup(struct cgroup_entry *entry);

/* Sends the descriptors of the entry, one in each message, to a child that is older than the group. */
int namespace_send_cgroup(const struct cgroup *group, int socket_fd, struct error *err);

/* Sends a new network with only loopback. It belongs to the user namespace `users_fd`, or to ours if that is -1. */
int namespace_send_network(int users_fd, int socket_fd, struct error *err);

/* These are safe after clone. They return -1 and set errno. */
int namespace_join_cgroup(struct cgroup_entry *entry);
int namespace_raise_loopback(void);

/* Whether SANDPROOF_FAIL_STEP names this step of set-up, which must then fail: how tests reach every error path. */
bool namespace_step_sabotaged(const char *step);
