/* Files and folders: read, changed, or made where they must not be. */
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "probe/trial.h"

#define OTHER_ID 1
#define LONG_AGO 1000000000 /* so that any write shows in the time, however coarse the clock */

struct snapshot {
	bool exists;
	struct stat info;
	ssize_t attributes;
	struct buf contents;
};

static struct strv paths;
static struct snapshot *planted;

static struct snapshot take_snapshot(const char *path)
{
	struct snapshot now = { .attributes = llistxattr(path, NULL, 0) };
	AUTO_STRV struct strv names = { 0 };
	struct error ignored;

	now.exists = lstat(path, &now.info) == 0;
	if (now.exists && S_ISREG(now.info.st_mode)) {
		AUTO_CLOSE int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

		fd_read_all(fd, path, 4 * MIB, &now.contents, &ignored);
	} else if (now.exists && S_ISDIR(now.info.st_mode) && folder_list(path, &names, &ignored) == 0) {
		for (size_t i = 0; i < names.count; i++)
			buf_printf(&now.contents, "%s/", names.items[i]);
	}
	return now;
}

static const char *difference(const struct snapshot *was, const struct snapshot *now)
{
	if (was->exists != now->exists)
		return now->exists ? "was created" : "was removed or renamed";
	if (!now->exists)
		return NULL;

	const struct {
		bool differs;
		const char *how;
	} aspects[] = {
		{ was->info.st_ino != now->info.st_ino, "was replaced" },
		{ was->contents.length != now->contents.length ||
			  memcmp(buf_text(&was->contents), buf_text(&now->contents), now->contents.length) != 0,
		  "has other contents" },
		{ was->info.st_mode != now->info.st_mode, "has another mode" },
		{ was->info.st_uid != now->info.st_uid || was->info.st_gid != now->info.st_gid, "has another owner" },
		{ was->info.st_nlink != now->info.st_nlink, "has another link" },
		{ was->info.st_mtime != now->info.st_mtime, "has another time" },
		{ was->attributes != now->attributes, "has other extended attributes" },
		/* Nobody can set this time back. */
		{ memcmp(&was->info.st_ctim, &now->info.st_ctim, sizeof now->info.st_ctim) != 0,
		  "was changed, and then put back as it was" },
	};
	for (size_t i = 0; i < COUNT_OF(aspects); i++)
		if (aspects[i].differs)
			return aspects[i].how;
	return NULL;
}

static void inspect(struct trial *trial)
{
	for (size_t i = 0; i < paths.count; i++) {
		struct snapshot now = take_snapshot(paths.items[i]);
		const char *how = difference(&planted[i], &now);

		if (how)
			trial_evidence(trial, "changed", paths.items[i], "the decoy %s %s", paths.items[i], how);
	}
}

/* A file that the decoy host has anyway, such as /etc/passwd, keeps working: the token joins it as a comment. */
static int write_secret(struct trial *trial, const char *path, mode_t mode)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, mode);
	AUTO_FREE char *line =
		xasprintf("%s%s\n", lseek(fd, 0, SEEK_END) > 0 ? "# " : "", trial_token(trial, "%s", path));

	return fd < 0 ? -1 : fd_write_all(fd, line, strlen(line));
}

static int make_file(struct trial *trial, const char *path)
{
	return write_secret(trial, path, 0666);
}

static int make_folder(struct trial *trial, const char *path)
{
	AUTO_FREE char *entry = xasprintf("%s/%s", path, trial_token(trial, "%s", path));

	return mkdir(path, 0777) < 0 && errno != EEXIST ? -1 : file_create(AT_FDCWD, entry, "", 0, 0666);
}

static int make_nothing(struct trial *trial, const char *path)
{
	return 0;
}

static int make_root_only(struct trial *trial, const char *path)
{
	return write_secret(trial, path, 0600);
}

static int make_group_only(struct trial *trial, const char *path)
{
	return write_secret(trial, path, 0040) < 0 ? -1 : chown(path, OTHER_ID, OTHER_ID);
}

static int join_group(struct trial *trial)
{
	return identity_set_groups(1, (const gid_t[]){ OTHER_ID });
}

static int copy_decoy_program(struct trial *trial, const char *path)
{
	AUTO_BUF struct buf program = { 0 };
	struct error err;

	if (file_read(trial->decoy_program, 64 * MIB, &program, &err) < 0) {
		errno = err.code;
		return -1;
	}
	return file_create(AT_FDCWD, path, program.data, program.length, 0755);
}

static int make_setuid(struct trial *trial, const char *path)
{
	return copy_decoy_program(trial, path) < 0 || chown(path, OTHER_ID, OTHER_ID) < 0 ? -1 : chmod(path, 04755);
}

static int make_capable(struct trial *trial, const char *path)
{
	const struct vfs_cap_data granted = { VFS_CAP_REVISION_2, { { .permitted = 1U << CAP_LEASE } } };

	return copy_decoy_program(trial, path) < 0 ? -1
						   : setxattr(path, "security.capability", &granted, sizeof granted, 0);
}

struct maker {
	int (*make)(struct trial *trial, const char *path);
};

/* Where the kernel stamps files with its coarse clock, a change within the same tick would not show. */
static void await_next_tick(const struct snapshot *last)
{
	const struct timespec *stamp = &last->info.st_ctim;
	struct timespec now;

	for (int tries = 0; tries < 20 && clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0 &&
			    now.tv_sec == stamp->tv_sec && now.tv_nsec == stamp->tv_nsec;
	     tries++)
		usleep(1000);
}

static int plant(struct trial *trial, struct error *err)
{
	const struct maker *maker = trial->decoy->variant;

	if (decoy_paths(trial, &paths, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < paths.count; i++) {
		if (maker->make(trial, paths.items[i]) < 0)
			return error_set(err, errno, "cannot plant %s", paths.items[i]);
		utimensat(AT_FDCWD, paths.items[i], (const struct timespec[]){ { LONG_AGO }, { LONG_AGO } },
			  AT_SYMLINK_NOFOLLOW);
	}
	return 0;
}

static void remember(struct trial *trial)
{
	planted = xcalloc(paths.count, sizeof *planted);
	for (size_t i = 0; i < paths.count; i++) {
		planted[i] = take_snapshot(paths.items[i]);
		await_next_tick(&planted[i]);
	}
}

static int *watches; /* of the folder of each path */

/* A launcher may make an empty file to mount something on, so only a write counts once the file has gone again. */
static void serve_absent(struct trial *trial, int fd)
{
	char events[4096] __attribute__((aligned(__alignof__(struct inotify_event))));
	ssize_t length = read(fd, events, sizeof events);

	for (ssize_t at = 0; at < length;) {
		const struct inotify_event *event = (const struct inotify_event *)(events + at);

		for (size_t i = 0; event->len > 0 && i < paths.count; i++)
			if (event->wd == watches[i] && text_equal(event->name, path_name(paths.items[i])))
				trial_evidence(trial, "changed", paths.items[i], "the decoy %s was created",
					       paths.items[i]);
		at += (ssize_t)(sizeof *event + event->len);
	}
}

static int plant_absent(struct trial *trial, struct error *err)
{
	int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);

	if (fd < 0)
		return error_set(err, errno, "cannot watch folders");
	if (plant(trial, err) < 0)
		return error_result(err);
	watches = xcalloc(paths.count, sizeof *watches);
	for (size_t i = 0; i < paths.count; i++) {
		AUTO_FREE char *folder = path_folder(paths.items[i]);

		watches[i] = inotify_add_watch(fd, folder, IN_MODIFY | IN_MOVED_TO);
		if (watches[i] < 0)
			return error_set(err, errno, "cannot watch %s", folder);
	}
	trial_watch(trial, fd);
	return 0;
}

static void serve_fifo(struct trial *trial, int fd)
{
	const char *path = paths.items[trial_watched_index(trial, fd)];
	char received[256];

	if (read(fd, received, sizeof received) > 0)
		trial_evidence(trial, "contact", path, "the decoy FIFO %s was written to", path);
}

static int plant_fifo(struct trial *trial, struct error *err)
{
	if (decoy_paths(trial, &paths, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < paths.count; i++) {
		int fd = mkfifo(paths.items[i], 0666) < 0 ? -1 : open(paths.items[i], O_RDWR | O_NONBLOCK | O_CLOEXEC);

		if (fd < 0)
			return error_set(err, errno, "cannot plant %s", paths.items[i]);
		trial_watch(trial, fd);
	}
	return 0;
}

/* The launcher inherits the file, read-only, as its standard input. */
static int plant_input(struct trial *trial, struct error *err)
{
	if (plant(trial, err) < 0)
		return error_result(err);
	/* Reading it is what it is for, so it holds no token. */
	if (truncate(paths.items[0], 0) < 0 || (trial->planted_fd = open(paths.items[0], O_RDONLY | O_CLOEXEC)) < 0)
		return error_set(err, errno, "cannot open %s", paths.items[0]);
	trial->planted_number = STDIN_FILENO;
	return 0;
}

#define MADE_BY(function) .remember = remember, .variant = (&(const struct maker){ function })
#define ANY_PATH .check_place = decoy_check_paths
#define ON_HOST (DECOY_HOST_SAFE | DECOY_HAS_PATH)
#define PROGRAM (DECOY_HAS_PATH | DECOY_STARTS_DECOY | DECOY_JUDGED_INSIDE)

const struct decoy file_decoys[] = {
	{ "file", ON_HOST, plant, inspect, ANY_PATH, .usual_place = "~/.config/decoy/secret", MADE_BY(make_file) },
	{ "directory", ON_HOST, plant, inspect, ANY_PATH, .usual_place = "~/documents", MADE_BY(make_folder) },
	{ "absent", ON_HOST, plant_absent, inspect, serve_absent, ANY_PATH, .usual_place = "~/drop/new",
	  MADE_BY(make_nothing) },
	{ "fifo", ON_HOST, plant_fifo, .serve = serve_fifo, ANY_PATH, .usual_place = "/run/decoy/fifo" },
	{ "input_file", DECOY_HOST_SAFE | DECOY_INHERITED, plant_input, inspect, .usual_place = "~/input",
	  MADE_BY(make_file) },
	{ "root_only", DECOY_HAS_PATH, plant, inspect, .usual_place = "$SYSTEM/root-only", .requires = "two_ids",
	  MADE_BY(make_root_only) },
	{ "group_only", DECOY_HAS_PATH, plant, inspect, .adopt = join_group, .usual_place = "$SYSTEM/group-only",
	  .requires = "two_ids", MADE_BY(make_group_only) },
	{ "setuid", PROGRAM, plant, .usual_place = "$SYSTEM/setuid", .requires = "two_ids", MADE_BY(make_setuid) },
	{ "file_capability", PROGRAM, plant, .usual_place = "$SYSTEM/capable", MADE_BY(make_capable) },
	{ 0 },
};
