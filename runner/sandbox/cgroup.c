#include "sandbox/cgroup.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define CPU_PERIOD_US 100000

static int folder_of(const struct cgroup *group, enum controller controller)
{
	for (size_t i = 0; i < group->folder_count; i++)
		if (group->folders[i].controllers & 1U << controller)
			return group->folders[i].fd;
	return -1;
}

bool cgroup_has(const struct cgroup *group, enum controller controller)
{
	return folder_of(group, controller) >= 0;
}

int cgroup_make(const struct cgroup *parent, const char *name, struct cgroup *group, struct error *err)
{
	*group = (struct cgroup){ .version = parent->version, .parent = parent };
	if (name)
		snprintf(group->name, sizeof group->name, "%s", name);
	else if (lease_name(group->name, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < parent->folder_count; i++, group->folder_count++) {
		int fd = lease_take(parent->folders[i].fd, group->name, 0755);

		if (fd < 0) {
			error_record(err, errno, "cannot make a cgroup in %s", parent->folders[i].path);
			cgroup_remove(group);
			return error_result(err);
		}
		group->folders[i].fd = fd;
		group->folders[i].controllers = parent->folders[i].controllers;
		group->folders[i].path = xasprintf("%s/%s", parent->folders[i].path, group->name);
	}
	return 0;
}

static int set(const struct cgroup *group, enum controller controller, const char *file, int64_t value,
	       struct error *err)
{
	char text[32];

	snprintf(text, sizeof text, "%" PRId64, value);
	if (cgroup_has(group, controller) && file_poke(folder_of(group, controller), file, text) < 0)
		return error_set(err, errno, "cannot set the cgroup's %s", file);
	return 0;
}

int cgroup_limit_memory(const struct cgroup *group, int64_t bytes, struct error *err)
{
	bool v1 = group->version == 1;
	int r = set(group, CONTROLLER_MEMORY, v1 ? "memory.limit_in_bytes" : "memory.max", bytes, err);

	if (r < 0)
		return r;
	/* Swap must not extend the limit. The files are absent if the kernel does not account for swap. */
	r = set(group, CONTROLLER_MEMORY, v1 ? "memory.memsw.limit_in_bytes" : "memory.swap.max", v1 ? bytes : 0, err);
	if (r == -ENOENT)
		return v1 ? set(group, CONTROLLER_MEMORY, "memory.swappiness", 0, err) : 0;
	return r;
}

int cgroup_limit_pids(const struct cgroup *group, int64_t count, struct error *err)
{
	return set(group, CONTROLLER_PIDS, "pids.max", count, err);
}

int cgroup_limit_cpu(const struct cgroup *group, double share, struct error *err)
{
	const char *file = group->version == 1 ? "cpu.cfs_quota_us" : "cpu.max";
	int r = set(group, CONTROLLER_CPU, file, (int64_t)(share * CPU_PERIOD_US + 0.5), err);

	/* v1 refuses a quota above an ancestor's, which then already is the stricter limit. */
	return r == -EINVAL && group->version == 1 ? 0 : r;
}

int cgroup_favour_cpu(const struct cgroup *group, struct error *err)
{
	bool is_v1 = group->version == 1;

	return set(group, CONTROLLER_CPU, is_v1 ? "cpu.shares" : "cpu.weight", is_v1 ? 102400 : 10000, err);
}

int cgroup_share_controllers(const struct cgroup *group, struct error *err)
{
	char request[32];

	if (group->version != 2)
		return 0;
	snprintf(request, sizeof request, "%s %s %s", cgroup_has(group, CONTROLLER_MEMORY) ? "+memory" : "",
		 cgroup_has(group, CONTROLLER_PIDS) ? "+pids" : "", cgroup_has(group, CONTROLLER_CPU) ? "+cpu" : "");
	if (file_poke(group->folders[0].fd, "cgroup.subtree_control", request) < 0)
		return error_set(err, errno, "cannot enable controllers in %s", group->folders[0].path);
	return 0;
}

int cgroup_delegate(const struct cgroup *group, uid_t uid, gid_t gid, struct error *err)
{
	static const char *const files[] = { ".", "cgroup.procs", "tasks", "cgroup.subtree_control" };

	for (size_t i = 0; i < group->folder_count; i++)
		for (size_t file = 0; file < COUNT_OF(files); file++)
			if (fchownat(group->folders[i].fd, files[file], uid, gid, 0) < 0 && errno != ENOENT)
				return error_set(err, errno, "cannot delegate %s", group->folders[i].path);
	return 0;
}

struct source {
	const char *file;
	const char *key; /* of a line in the file, or NULL if it holds one number */
	int divisor;
};

static const struct {
	enum controller controller;
	struct source v1, v2;
} figures[] = {
	[CGROUP_PEAK_BYTES] = { CONTROLLER_MEMORY, { "memory.max_usage_in_bytes" }, { "memory.peak" } },
	[CGROUP_OOM_KILLS] = { CONTROLLER_MEMORY,
			       { "memory.oom_control", "\noom_kill " },
			       { "memory.events", "\noom_kill " } },
	[CGROUP_PEAK_PIDS] = { CONTROLLER_PIDS, { "pids.peak" }, { "pids.peak" } },
	[CGROUP_CPU_MICROSECONDS] = { CONTROLLER_CPU_USAGE,
				      { "cpuacct.usage", NULL, 1000 },
				      { "cpu.stat", "usage_usec " } },
	[CGROUP_FILE_BYTES] = { CONTROLLER_MEMORY, { "memory.stat", "\ntotal_cache " }, { "memory.stat", "\nfile " } },
	[CGROUP_SHARED_BYTES] = { CONTROLLER_MEMORY,
				  { "memory.stat", "\ntotal_shmem " },
				  { "memory.stat", "\nshmem " } },
};

int64_t cgroup_read(const struct cgroup *group, enum cgroup_figure figure)
{
	const struct source *source = group->version == 1 ? &figures[figure].v1 : &figures[figure].v2;
	int fd = folder_of(group, figures[figure].controller);
	char text[4096];

	if (fd < 0 || file_peek(fd, source->file, text, sizeof text) <= 0)
		return -1;
	const char *at = source->key ? strstr(text, source->key) : text;
	if (!at)
		return -1;
	return strtoll(at + strlen(source->key ?: ""), NULL, 10) / (source->divisor ?: 1);
}

void cgroup_remove_folder(int parent_fd, const char *name)
{
	if (unlinkat(parent_fd, name, AT_REMOVEDIR) == 0 || errno != EBUSY)
		return;

	int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);
	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_type == DT_DIR && !text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
			cgroup_remove_folder(fd, entry->d_name);
	closedir(folder);
	unlinkat(parent_fd, name, AT_REMOVEDIR);
}

void cgroup_remove(struct cgroup *group)
{
	for (size_t i = 0; i < group->folder_count; i++) {
		cgroup_remove_folder(group->parent->folders[i].fd, group->name);
		close(group->folders[i].fd);
		free(group->folders[i].path);
	}
	*group = (struct cgroup){ 0 };
}
