#include "sandbox/identity.h"

#include <fcntl.h>
#include <linux/securebits.h>
#include <sched.h>
#include <stdio.h>
#include <sys/capability.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"

/* Neither distributions nor container managers hand out ids from 0x70000000 to 0x7ffdffff. */
#define SANDBOX_IDS 0x70000000U /* plus a process id */
#define MOST_PROCESS_IDS (1U << 22)
#define ARENA_IDS 0x7f000000U
#define ARENA_ID_COUNT 65536U
#define NOBODY 65534U

struct span {
	unsigned long first, end;
};

/* The longest run of ids in one of our own maps, less any that is root here or outside. */
static struct span widest_span(const char *map)
{
	struct span widest = { 0 };
	char text[4096], *at = text;

	file_peek(AT_FDCWD, map, text, sizeof text);
	for (;;) {
		unsigned long inside = strtoul(at, &at, 10), outside = strtoul(at, &at, 10),
			      count = strtoul(at, &at, 10);
		struct span span = { inside + (inside == 0 || outside == 0), inside + count };

		if (count == 0)
			return widest;
		if (span.end - span.first > widest.end - widest.first)
			widest = span;
	}
}

static bool may_map_others(void)
{
	cap_t held = cap_get_proc();
	cap_flag_value_t users = CAP_CLEAR, groups = CAP_CLEAR;

	if (held) {
		cap_get_flag(held, CAP_SETUID, CAP_EFFECTIVE, &users);
		cap_get_flag(held, CAP_SETGID, CAP_EFFECTIVE, &groups);
		cap_free(held);
	}
	return users == CAP_SET && groups == CAP_SET;
}

/* The ids that we can lend as users and as groups alike; empty if there are none but our own. */
static struct span lendable_ids(void)
{
	if (!may_map_others())
		return (struct span){ 0 };

	struct span users = widest_span("/proc/self/uid_map"), groups = widest_span("/proc/self/gid_map");
	struct span both = { users.first > groups.first ? users.first : groups.first,
			     users.end < groups.end ? users.end : groups.end };
	return both.first < both.end ? both : (struct span){ 0 };
}

static bool plentiful(struct span ids)
{
	return ids.first <= SANDBOX_IDS && ids.end >= ARENA_IDS + ARENA_ID_COUNT;
}

static int lend(unsigned long first, unsigned long count, struct id_range *range)
{
	*range = (struct id_range){ (uid_t)first, (gid_t)first, (unsigned)count, true };
	return 0;
}

static int own_id(struct id_range *range, struct error *err)
{
	struct stat kernel_file;

	/* Whatever we are called in this namespace, the kernel's own files belong to the host's root. */
	if (geteuid() != NOBODY && stat("/proc/version", &kernel_file) == 0 && kernel_file.st_uid == geteuid())
		return error_fail(err,
				  "running as the host's root with no other id to map; run as an ordinary user, or "
				  "with CAP_SETUID and CAP_SETGID");
	*range = (struct id_range){ geteuid(), getegid(), 1, false };
	return 0;
}

int identity_for_arena(struct id_range *range, struct error *err)
{
	struct span ids = lendable_ids();
	unsigned long count = ids.end - ids.first;

	if (count == 0)
		return own_id(range, err);
	if (plentiful(ids))
		return lend(ARENA_IDS, ARENA_ID_COUNT, range);
	/* In a container, accounts are at the low end. */
	count = count > 8192 ? 4096 : count;
	return lend(ids.end - count, count, range);
}

static struct span sandbox_ids(void)
{
	struct span ids = lendable_ids();

	if (plentiful(ids))
		return (struct span){ SANDBOX_IDS, SANDBOX_IDS + MOST_PROCESS_IDS };
	if (ids.end - ids.first > 2048)
		return (struct span){ ids.end - 2 - 1024, ids.end - 2 };
	return ids.end == ids.first ? ids : (struct span){ ids.end - 1, ids.end };
}

int identity_for_sandbox(pid_t init, struct id_range *range, struct error *err)
{
	struct span ids = sandbox_ids();

	if (ids.end == ids.first)
		return own_id(range, err);

	unsigned long index = (unsigned long)init % (ids.end - ids.first);
	return lend(ids.first == SANDBOX_IDS ? ids.first + index : ids.end - 1 - index, 1, range);
}

static int write_map(pid_t child, const char *file, const char *text, struct error *err)
{
	char path[64];

	snprintf(path, sizeof path, "/proc/%d/%s", child, file);
	return file_poke(AT_FDCWD, path, text) < 0 ? error_set(err, errno, "cannot write the namespace's %s", file) : 0;
}

/* `more` is further lines, for users and groups alike. */
static int write_maps(pid_t child, unsigned first, const struct id_range *range, const char *more, struct error *err)
{
	char users[128], groups[128];

	snprintf(users, sizeof users, "%u %u %u\n%s", first, range->uid, range->count, more);
	snprintf(groups, sizeof groups, "%u %u %u\n%s", first, range->gid, range->count, more);
	if ((!range->privileged && write_map(child, "setgroups", "deny", err) < 0) ||
	    write_map(child, "uid_map", users, err) < 0)
		return error_result(err);
	return write_map(child, "gid_map", groups, err);
}

int identity_map(pid_t child, unsigned first, const struct id_range *range, struct error *err)
{
	return write_maps(child, first, range, "", err);
}

int identity_map_parent(pid_t child, unsigned first, const struct id_range *id, int *users_fd, struct error *err)
{
	const struct span all = sandbox_ids();
	/* No id may be mapped twice. */
	const bool among = id->uid >= all.first && id->uid < all.end;
	const struct span others[] = { { all.first, among ? id->uid : all.first },
				       { among ? id->uid + 1UL : all.end, all.end } };
	AUTO_FREE char *path = xasprintf("/proc/%d/ns/user", child);
	AUTO_BUF struct buf more = { 0 };

	for (const struct span *span = others; span < others + COUNT_OF(others); span++)
		if (span->first < span->end)
			buf_printf(&more, "%lu %lu %lu\n", span->first, span->first, span->end - span->first);
	*users_fd = open(path, O_RDONLY | O_CLOEXEC);
	if (*users_fd < 0)
		return error_set(err, errno, "cannot open %s", path);
	return write_maps(child, first, id, buf_text(&more), err);
}

/* Only a process in the namespace above may write the maps, and one with threads cannot go there. */
int identity_map_nested(pid_t child, unsigned first, const struct id_range *id, int users_fd,
			const struct id_range *parent_id, struct error *err)
{
	const struct id_range inside = { id->uid == parent_id->uid ? first : id->uid,
					 id->gid == parent_id->gid ? first : id->gid, 1, id->privileged };
	pid_t helper = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)

	if (helper == 0) // NOLINTNEXTLINE(clang-analyzer-unix.Vfork): it allocates nothing
		_exit(setns(users_fd, CLONE_NEWUSER) < 0 ? errno : -identity_map(child, first, &inside, err));

	int status = helper < 0 ? -1 : process_reap(helper);
	return status == 0
		       ? 0
		       : error_set(err, status < 0 ? errno : WEXITSTATUS(status), "cannot map a forked sandbox's ids");
}

int identity_own_files(uid_t uid, gid_t gid)
{
	if (prctl(PR_SET_SECUREBITS, (unsigned long)SECBIT_NO_SETUID_FIXUP) < 0)
		return -1;
	setfsgid(gid);
	setfsuid(uid);
	/* These calls report no error; each returns the id from before it. */
	errno = EPERM;
	return (gid_t)setfsgid(gid) == gid && (uid_t)setfsuid(uid) == uid ? 0 : -1;
}

int identity_become(uid_t uid, gid_t gid)
{
	/* Set-up goes on after this, so the change of id must not cost the capabilities yet. */
	if (prctl(PR_SET_SECUREBITS, (unsigned long)SECBIT_NO_SETUID_FIXUP) < 0 ||
	    syscall(SYS_setresgid, gid, gid, gid) < 0 || syscall(SYS_setresuid, uid, uid, uid) < 0)
		return -1;
	return prctl(PR_SET_SECUREBITS, 0UL);
}

int identity_set_groups(size_t count, const gid_t *groups)
{
	return (int)syscall(SYS_setgroups, count, groups);
}

int identity_drop_bounding_set(void)
{
	unsigned long capability = 0;

	while (prctl(PR_CAPBSET_DROP, capability, 0UL, 0UL, 0UL) == 0)
		capability++;
	return errno == EINVAL && capability > CAP_AUDIT_READ ? 0 : -1; /* past the kernel's last one */
}

int identity_drop_capabilities(unsigned kept)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { { kept, kept } };

	return capset(&header, sets);
}

int identity_keep_capabilities(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	if (capget(&header, sets) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(sets); i++)
		sets[i].inheritable = sets[i].permitted;
	if (capset(&header, sets) < 0)
		return -1;
	for (unsigned long capability = 0; capability < 32 * COUNT_OF(sets); capability++)
		prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability, 0UL, 0UL);
	return 0;
}
