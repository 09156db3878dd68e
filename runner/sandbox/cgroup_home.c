/* Finds the caller's own cgroup, and whether groups can be made in it. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "sandbox/cgroup.h"

static const char *const controller_names[CONTROLLER_COUNT] = { "memory", "pids", "cpu", "cpuacct" };

static struct cgroup home;
static pid_t moved_pid; /* the process that moved itself into the supervisor's leaf */

static unsigned controllers_in(const char *list)
{
	AUTO_STRV struct strv names = { 0 };
	unsigned found = 0;

	strv_split(&names, list, ", \n");
	for (enum controller controller = 0; controller < CONTROLLER_COUNT; controller++)
		if (strv_contains(&names, controller_names[controller]))
			found |= 1U << controller;
	return found;
}

static unsigned controllers_in_file(int fd, const char *file)
{
	char text[512];

	file_peek(fd, file, text, sizeof text);
	return controllers_in(text);
}

static void read_lines(const char *path, struct strv *lines)
{
	AUTO_BUF struct buf text = { 0 };
	struct error ignored;

	if (file_read(path, 64 * MIB, &text, &ignored) == 0)
		strv_split(lines, buf_text(&text), "\n");
}

/* Where the group is mounted, for the v1 hierarchy with these controllers or, if there are none, for v2. */
static char *find_folder(const struct strv *mounts, unsigned controllers, const char *group)
{
	enum {
		ROOT = 3,
		PLACE = 4
	};
	char *folder = NULL;

	for (size_t i = 0; i < mounts->count; i++) {
		const char *kind = strstr(mounts->items[i], controllers ? " - cgroup " : " - cgroup2 ");
		AUTO_STRV struct strv fields = { 0 };

		if (!kind || (controllers && controllers_in(strrchr(kind, ' ')) != controllers))
			continue;
		strv_split(&fields, mounts->items[i], " ");
		if (fields.count <= PLACE || !path_within(group, fields.items[ROOT]))
			continue;
		size_t skipped =
			text_equal(fields.items[ROOT], "/") ? text_equal(group, "/") : strlen(fields.items[ROOT]);
		free(folder);
		folder = xasprintf("%s%s", fields.items[PLACE], group + skipped);
	}
	return folder;
}

static bool adopt(int version, const char *path, unsigned controllers)
{
	int fd = path && access(path, W_OK) == 0 ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;

	if (fd < 0)
		return false;
	/* A kernel may have the cpu controller without its quotas. */
	if (version == 1 && controllers & 1U << CONTROLLER_CPU && faccessat(fd, "cpu.cfs_quota_us", F_OK, 0) < 0)
		controllers &= ~(1U << CONTROLLER_CPU);
	home.version = version;
	home.folders[home.folder_count].fd = fd;
	home.folders[home.folder_count].controllers = controllers;
	home.folders[home.folder_count++].path = xstrdup(path);
	return true;
}

__attribute__((destructor)) static void leave_leaf(void)
{
	int fd = home.folders[0].fd;

	if (moved_pid != getpid())
		return;
	moved_pid = 0;
	file_poke(fd, "cgroup.subtree_control", "-memory -pids -cpu");
	file_poke(fd, "cgroup.procs", "0");
	unlinkat(fd, CGROUP_SUPERVISOR, AT_REMOVEDIR);
}

/* We move only ourselves, so this works only if we are alone in the group, as under systemd-run --scope. */
static bool enter_leaf(int fd)
{
	AUTO_FREE char *alone = xasprintf("%d\n", getpid());
	char members[64];

	if (file_peek(fd, "cgroup.procs", members, sizeof members) < 0 || !text_equal(members, alone))
		return false;
	if (mkdirat(fd, CGROUP_SUPERVISOR, 0755) < 0 && errno != EEXIST)
		return false;
	moved_pid = getpid();
	return file_poke(fd, CGROUP_SUPERVISOR "/cgroup.procs", "0") == 0;
}

static void adopt_unified(const char *own)
{
	AUTO_FREE char *path = text_equal(path_name(own), CGROUP_SUPERVISOR) ? path_folder(own) : xstrdup(own);
	struct error ignored;

	if (!adopt(2, path, 0))
		return;
	int fd = home.folders[0].fd;
	unsigned offered = controllers_in_file(fd, "cgroup.controllers");
	unsigned shared = controllers_in_file(fd, "cgroup.subtree_control");
	bool is_top = faccessat(fd, "cgroup.type", F_OK, 0) < 0;

	home.folders[0].controllers = offered | 1U << CONTROLLER_CPU_USAGE;
	if (offered &&
	    (shared == offered || ((is_top || enter_leaf(fd)) && cgroup_share_controllers(&home, &ignored) == 0)))
		return;
	leave_leaf();
	close(fd);
	free(home.folders[0].path);
	home = (struct cgroup){ 0 };
}

static void find_home(void)
{
	AUTO_STRV struct strv memberships = { 0 }, mounts = { 0 };
	AUTO_FREE char *unified = NULL;

	read_lines("/proc/self/cgroup", &memberships);
	read_lines("/proc/self/mountinfo", &mounts);
	for (size_t i = 0; i < memberships.count; i++) {
		char *list = strchr(memberships.items[i], ':');
		char *group = list ? strchr(++list, ':') : NULL;

		if (!group)
			continue;
		*group++ = '\0';
		unsigned controllers = controllers_in(list);
		if (controllers) {
			AUTO_FREE char *folder = find_folder(&mounts, controllers, group);

			adopt(1, folder, controllers);
		} else if (!*list && !unified) {
			unified = find_folder(&mounts, 0, group);
		}
	}
	if (home.version == 0 && unified)
		adopt_unified(unified);
	for (size_t i = 0; i < home.folder_count; i++)
		lease_sweep(home.folders[i].fd, cgroup_remove_folder);
}

const char *cgroup_folder_name(const struct cgroup *group, size_t folder)
{
	unsigned controllers = group->folders[folder].controllers;

	return controller_names[controllers ? __builtin_ctz(controllers) : CONTROLLER_CPU];
}

const struct cgroup *cgroup_home(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_home);
	return &home;
}
