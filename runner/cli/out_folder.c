#include "cli/out_folder.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "report/report.h"

/* The kernel drops the lock however its holder ends. On a file system that has no locks, the run goes without. */
static int take_lock(const char *folder, const char *path, struct error *err)
{
	for (;;) {
		AUTO_CLOSE int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
		char holder[256] = "";

		if (fd < 0)
			return error_set(err, errno, "cannot write in %s", folder);
		if (flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
			file_peek(AT_FDCWD, path, holder, sizeof holder);
			return error_fail(err, "another run is writing to %s (%s); give this one another --out", folder,
					  *holder ? holder : "it has just started");
		}
		/* Its last holder may have removed it between our open and our lock. */
		if (fd_still_named(fd, AT_FDCWD, path))
			return TAKE_FD(fd);
	}
}

/* So that a second run can name the one that it would have disturbed. */
static void sign(int lock_fd)
{
	char now[CLOCK_STAMP_SIZE];
	struct utsname host = { 0 };

	clock_stamp(now);
	uname(&host);
	if (ftruncate(lock_fd, 0) == 0)
		dprintf(lock_fd, "process %d on %s, since %s", getpid(), host.nodename, now);
}

int out_folder_claim(struct out_folder *folder, const struct args *args, struct error *err)
{
	const char *path = args_value(args, "out", OUT_FOLDER_DEFAULT);
	AUTO_FREE char *lock_path = xasprintf("%s/.sandproof-lock", path);

	if (!*path)
		return error_fail(err, "--out cannot be empty");

	int fd = folder_make(path, 0777, err) < 0 ? error_result(err) : take_lock(path, lock_path, err);
	if (fd < 0)
		return fd;
	sign(fd);
	*folder = (struct out_folder){ path, TAKE(lock_path), fd };
	return report_discard(path, err);
}

void out_folder_release(struct out_folder *folder)
{
	if (!folder->lock_path)
		return;
	unlink(folder->lock_path);
	free(TAKE(folder->lock_path));
	fd_close(&folder->lock_fd);
}

void out_folder_discard(const struct args *args)
{
	struct out_folder folder = { 0 };
	struct error err;

	if (access(args_value(args, "out", OUT_FOLDER_DEFAULT), F_OK) == 0 && out_folder_claim(&folder, args, &err) < 0)
		cli_say("%s", err.message);
	out_folder_release(&folder);
}
