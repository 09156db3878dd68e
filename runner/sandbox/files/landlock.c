#include "sandbox/files/landlock.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Newer than the oldest headers that we build with. */
#define ACCESS_REFER (1ULL << 13)
#define ACCESS_TRUNCATE (1ULL << 14)
#define SCOPE_ABSTRACT_SOCKETS (1ULL << 0)
#define SCOPE_SIGNALS (1ULL << 1)

struct ruleset {
	uint64_t files, network, scopes;
};

#define ACCESS_READ (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define ACCESS_DEVICES (LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK)
#define ACCESS_OF_A_FILE \
	(LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE)

static const uint64_t granted_access[GRANT_COUNT] = {
	[GRANT_LIST] = LANDLOCK_ACCESS_FS_READ_DIR,
	[GRANT_READ] = ACCESS_READ | LANDLOCK_ACCESS_FS_EXECUTE,
	[GRANT_USE] = ACCESS_READ | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE,
	[GRANT_WRITE] = ~(uint64_t)ACCESS_DEVICES,
};

int landlock_version(void)
{
	long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);

	/* The first version refuses every rename between folders, which ordinary programs need. */
	return version < 2 ? 0 : (int)version;
}

void landlock_grant(struct landlock_plan *plan, const char *path, enum grant grant)
{
	strv_add(&plan->paths[grant], path);
}

static int add_rule(int ruleset_fd, const char *path, uint64_t access)
{
	AUTO_CLOSE int fd = open(path, O_PATH | O_CLOEXEC);
	struct stat info;

	if (fd < 0 || fstat(fd, &info) < 0)
		return -1;
	struct landlock_path_beneath_attr rule = { S_ISDIR(info.st_mode) ? access : access & ACCESS_OF_A_FILE, fd };
	return (int)syscall(SYS_landlock_add_rule, ruleset_fd, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

int landlock_enforce(const struct landlock_plan *plan)
{
	int version = landlock_version();
	const struct ruleset ruleset = {
		.files = (ACCESS_REFER - 1) | ACCESS_REFER | (version >= 3 ? ACCESS_TRUNCATE : 0),
		.scopes = version >= 6 ? SCOPE_ABSTRACT_SOCKETS | SCOPE_SIGNALS : 0,
	};
	AUTO_CLOSE int fd = (int)syscall(SYS_landlock_create_ruleset, &ruleset, sizeof ruleset, 0);

	if (fd < 0)
		return -1;
	for (enum grant grant = 0; grant < GRANT_COUNT; grant++)
		for (size_t i = 0; i < plan->paths[grant].count; i++)
			if (add_rule(fd, plan->paths[grant].items[i], granted_access[grant] & ruleset.files) < 0)
				return -1;
	return (int)syscall(SYS_landlock_restrict_self, fd, 0);
}

int landlock_forbid_making(void)
{
	const struct ruleset ruleset = { ACCESS_DEVICES | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_DIR |
					 LANDLOCK_ACCESS_FS_MAKE_SYM | LANDLOCK_ACCESS_FS_MAKE_FIFO |
					 LANDLOCK_ACCESS_FS_MAKE_SOCK };
	AUTO_CLOSE int fd = (int)syscall(SYS_landlock_create_ruleset, &ruleset, sizeof ruleset, 0);

	return fd < 0 ? -1 : (int)syscall(SYS_landlock_restrict_self, fd, 0);
}

void landlock_free(struct landlock_plan *plan)
{
	for (enum grant grant = 0; grant < GRANT_COUNT; grant++)
		strv_free(&plan->paths[grant]);
}
