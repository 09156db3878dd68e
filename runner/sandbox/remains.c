#include "sandbox/remains.h"

int remains_take_cgroup(struct remains *remains, struct cgroup *group, struct error *err)
{
	if (!remains || !remains->cgroup.version)
		return cgroup_make(cgroup_home(), NULL, group, err);
	*group = TAKE_VALUE(remains->cgroup, (struct cgroup){ 0 });
	return cgroup_renew(group, err);
}

static void release_networks(struct remains *remains)
{
	while (remains->network_count > 0)
		fd_close(&remains->networks[--remains->network_count]);
}

void remains_keep(struct remains *remains, struct cgroup *group, int *network_fd)
{
	if (!remains->cgroup.version) {
		cgroup_retire(group);
		remains->cgroup = TAKE_VALUE(*group, (struct cgroup){ 0 });
	}
	remains->networks[remains->network_count++] = TAKE_FD(*network_fd);
	if (remains->network_count == MOST_DEAD_NETWORKS)
		release_networks(remains);
}

void remains_clear(struct remains *remains)
{
	release_networks(remains);
	cgroup_remove(&remains->cgroup);
}
