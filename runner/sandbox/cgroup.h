/* Control groups, v1 or v2 alike. Ours are only ever made beneath the caller's own. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/lease.h"

enum controller {
	CONTROLLER_MEMORY,
	CONTROLLER_PIDS,
	CONTROLLER_CPU,
	CONTROLLER_CPU_USAGE,
	CONTROLLER_COUNT,
};

/* One group: a folder in each hierarchy. A zeroed struct is no group, and every function accepts that. */
struct cgroup {
	int version; /* 1 or 2 */
	size_t folder_count;
	struct {
		int fd;
		unsigned controllers; /* a bit for each */
		char *path;
	} folders[CONTROLLER_COUNT];
	const struct cgroup *parent;
	char name[LEASE_NAME_SIZE];
};

/* On v2 a group cannot both hold processes and limit its children, so the caller's go in a child of this name. */
#define CGROUP_SUPERVISOR "sandproof-supervisor"

/* Whether the host has only version 2. Far quicker to ask than cgroup_home. */
bool cgroup_is_unified(void);

/* The caller's own group, as far as the caller may make groups in it. */
const struct cgroup *cgroup_home(void) __attribute__((returns_nonnull));

/* Why the caller has no such group, or lacks some controllers in it. */
enum cgroup_obstacle {
	CGROUP_NOT_DELEGATED,
	CGROUP_CROWDED,	    /* the caller's v2 group holds other processes, which are not ours to move */
	CGROUP_NOT_OFFERED, /* the caller's v2 group is not given the controller by its parent */
};

enum cgroup_obstacle cgroup_home_obstacle(void);

/* The first call removes the groups of runs that were killed. */
void cgroup_sweep(void);

bool cgroup_has(const struct cgroup *group, enum controller controller);

/* What hosts usually call the v1 hierarchy of one of the group's folders. */
const char *cgroup_folder_name(const struct cgroup *group, size_t folder);

/* Makes a group beneath `parent`, which must outlive it. With a NULL `name` it gets a fresh one. */
int cgroup_make(const struct cgroup *parent, const char *name, struct cgroup *group, struct error *err);

/* Each does nothing if the group lacks the controller. */
int cgroup_limit_memory(const struct cgroup *group, int64_t bytes, struct error *err);
int cgroup_limit_pids(const struct cgroup *group, int64_t count, struct error *err);
int cgroup_limit_cpu(const struct cgroup *group, double share, struct error *err);

/* Gives it a hundred times the usual weight against its siblings. */
int cgroup_favour_cpu(const struct cgroup *group, struct error *err);

/* Lets the group's children be limited. On v2 the group must hold no process. */
int cgroup_share_controllers(const struct cgroup *group, struct error *err);

/* Lets another user make groups beneath this one, and move processes among them. */
int cgroup_delegate(const struct cgroup *group, uid_t uid, gid_t gid, struct error *err);

enum cgroup_figure {
	CGROUP_PEAK_BYTES,
	CGROUP_OOM_KILLS,
	CGROUP_PEAK_PIDS,
	CGROUP_CPU_MICROSECONDS,
	CGROUP_FILE_BYTES,   /* page cache, shared memory included */
	CGROUP_SHARED_BYTES, /* shared memory and tmpfs */
};

/* -1 if this host does not give it. */
int64_t cgroup_read(const struct cgroup *group, enum cgroup_figure figure);

/* Removes the group and those beneath it. Their processes must have ended. */
void cgroup_remove(struct cgroup *group);

/* Removes one folder and those beneath it. */
void cgroup_remove_folder(int parent_fd, const char *name);
