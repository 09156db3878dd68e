/*
 * A file is replaced by way of a draft beside it, NAME.PID.part. Its writer holds a lock on the draft, which the kernel
 * drops however the writer ends, so the draft of a killed one can be told from that of a live one.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define SUFFIX ".part"
#define OPEN_DRAFT (O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

static bool is_draft_of(const char *name, const char *file)
{
	if (!text_starts_with(name, file) || name[strlen(file)] != '.')
		return false;
	const char *pid = name + strlen(file) + 1;
	size_t digits = strspn(pid, "0123456789");

	return digits > 0 && text_equal(pid + digits, SUFFIX);
}

void file_sweep_drafts(const char *path)
{
	AUTO_FREE char *folder = path_folder(path);
	AUTO_STRV struct strv names = { 0 };
	struct error ignored;

	folder_list(folder, &names, &ignored);
	for (size_t i = 0; i < names.count; i++) {
		if (!is_draft_of(names.items[i], path_name(path)))
			continue;
		AUTO_FREE char *draft = xasprintf("%s/%s", folder, names.items[i]);
		AUTO_CLOSE int fd = open(draft, OPEN_DRAFT);

		if (fd >= 0 && fd_claim_abandoned(fd, AT_FDCWD, draft))
			unlink(draft);
	}
}

/* Where the file system has no locks the draft goes without one, and no sweep takes it. */
static int draft_take(const char *draft)
{
	/* Until it is locked, a sweep may take the draft, or a writer with our id in another container rename it. */
	for (;;) {
		AUTO_CLOSE int fd = open(draft, OPEN_DRAFT | O_CREAT, 0666);

		if (fd < 0)
			return -1;
		if (flock(fd, LOCK_EX) < 0 ? errno != EINTR : fd_still_named(fd, AT_FDCWD, draft))
			return TAKE_FD(fd);
	}
}

/* Some file systems report a failed write only on closing, so a copy is closed while `fd` keeps the lock. */
static int draft_fill(int fd, const void *bytes, size_t length)
{
	AUTO_CLOSE int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);

	if (copy < 0 || ftruncate(copy, 0) < 0 || fd_write_all(copy, bytes, length) < 0)
		return -1;
	return close(TAKE_FD(copy));
}

int file_replace(const char *path, const void *bytes, size_t length, struct error *err)
{
	file_sweep_drafts(path);

	AUTO_FREE char *draft = xasprintf("%s.%d" SUFFIX, path, getpid());
	AUTO_CLOSE int fd = draft_take(draft);

	if (fd >= 0 && draft_fill(fd, bytes, length) == 0 && rename(draft, path) == 0)
		return 0;
	int cause = errno;
	if (fd >= 0)
		unlink(draft);
	return error_set(err, cause, "cannot write %s", path);
}
