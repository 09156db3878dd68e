/* Finds the caller's own cgroup, and whether groups can be made in it. */
#include <fcntl.h>
#include <linux/magic.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "sandbox/cgroup.h"

static const char *const controller_names[CONTROLLER_COUNT] = { "memory", "pids", "cpu", "cpuacct" };

static struct cgroup home;
static enum cgroup_obstacle obstacle = CGROUP_NOT_DELEGATED;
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

static bool is_ours(pid_t pid)
{
	struct process_info info = { .parent = pid };

	while (info.parent > 0 && info.parent != getpid())
		if (!process_describe(info.parent, &info))
			return false;
	return info.parent == getpid();
}

/* Lists the processes of a group. False if there is one that is neither we nor started by us. */
static bool list_family(const char *file, struct strv *members)
{
	char text[4096];
	ssize_t length = file_peek(home.folders[0].fd, file, text, sizeof text);

	strv_split(members, text, "\n");
	for (size_t i = 0; i < members->count; i++)
		if (!is_ours((pid_t)strtol(members->items[i], NULL, 10)))
			return false;
	return length >= 0;
}

static void move_all(const struct strv *members, const char *file)
{
	for (size_t i = 0; i < members->count; i++)
		file_poke(home.folders[0].fd, file, members->items[i]);
}

/* Another runner that was put in the leaf since would lose the limits of its sandboxes, so then all stays as it is. */
__attribute__((destructor)) static void leave_leaf(void)
{
	AUTO_STRV struct strv members = { 0 };

	if (moved_pid != getpid() || !list_family(CGROUP_SUPERVISOR "/cgroup.procs", &members))
		return;
	moved_pid = 0;
	file_poke(home.folders[0].fd, "cgroup.subtree_control", "-memory -pids -cpu");
	move_all(&members, "cgroup.procs");
	unlinkat(home.folders[0].fd, CGROUP_SUPERVISOR, AT_REMOVEDIR);
}

/* We move only our own processes, so this works only if the group has no others, as under systemd-run --scope. */
static bool move_out_of_home(void)
{
	AUTO_STRV struct strv members = { 0 };

	if (!list_family("cgroup.procs", &members)) {
		obstacle = CGROUP_CROWDED;
		return false;
	}
	if (members.count == 0)
		return true;
	if (mkdirat(home.folders[0].fd, CGROUP_SUPERVISOR, 0755) < 0 && errno != EEXIST)
		return false;
	moved_pid = getpid();
	move_all(&members, CGROUP_SUPERVISOR "/cgroup.procs");
	return true;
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

	obstacle = CGROUP_NOT_OFFERED;
	home.folders[0].controllers = offered | 1U << CONTROLLER_CPU_USAGE;
	if (offered &&
	    (shared == offered || ((is_top || move_out_of_home()) && cgroup_share_controllers(&home, &ignored) == 0)))
		return;
	leave_leaf();
	moved_pid = 0;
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
}

const char *cgroup_folder_name(const struct cgroup *group, size_t folder)
{
	unsigned controllers = group->folders[folder].controllers;

	return controller_names[controllers ? __builtin_ctz(controllers) : CONTROLLER_CPU];
}

bool cgroup_is_unified(void)
{
	struct statfs info;

	return statfs("/sys/fs/cgroup", &info) == 0 && info.f_type == CGROUP2_SUPER_MAGIC;
}

const struct cgroup *cgroup_home(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_home);
	return &home;
}

enum cgroup_obstacle cgroup_home_obstacle(void)
{
	cgroup_home();
	return obstacle;
}

static void sweep_home(void)
{
	for (size_t i = 0; i < cgroup_home()->folder_count; i++)
		lease_sweep(home.folders[i].fd, cgroup_remove_folder);
}

void cgroup_sweep(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, sweep_home);
}
