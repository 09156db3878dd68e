#include "base/lease.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"

#define PREFIX "sandproof-"
#define OWNER_FORMAT PREFIX "%06x"
#define DIGITS 22
#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

int lease_name(char name[LEASE_NAME_SIZE], struct error *err)
{
	int length = snprintf(name, LEASE_NAME_SIZE, OWNER_FORMAT, getpid());

	return random_hex(name + length, strlen(PREFIX) + DIGITS + 1 - (size_t)length, err);
}

bool lease_is_own(const char *name)
{
	char owner[LEASE_NAME_SIZE];

	snprintf(owner, sizeof owner, OWNER_FORMAT, getpid());
	return text_starts_with(name, owner);
}

static bool is_lease_name(const char *name)
{
	return strlen(name) == strlen(PREFIX) + DIGITS && text_starts_with(name, PREFIX) &&
	       strspn(name + strlen(PREFIX), "0123456789abcdef") == DIGITS;
}

int lease_take(int parent_fd, const char *name, mode_t mode)
{
	/* A sweep may take the folder between our making and locking it; then we make it again. */
	for (;;) {
		if (mkdirat(parent_fd, name, mode) < 0)
			return -1;
		AUTO_CLOSE int fd = openat(parent_fd, name, OPEN_FOLDER);
		if (fd >= 0 && flock(fd, LOCK_EX) == 0 && faccessat(parent_fd, name, F_OK, 0) == 0)
			return TAKE_FD(fd);
		if (errno != ENOENT && errno != ENODEV) {
			int cause = errno;

			unlinkat(parent_fd, name, AT_REMOVEDIR);
			errno = cause;
			return -1;
		}
	}
}

static bool is_ours(int fd)
{
	struct stat info;

	return fstat(fd, &info) == 0 && info.st_uid == geteuid();
}

void lease_sweep(int parent_fd, void (*remove)(int parent_fd, const char *name))
{
	int listing_fd = openat(parent_fd, ".", OPEN_FOLDER);
	DIR *listing = listing_fd < 0 ? NULL : fdopendir(listing_fd);

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		AUTO_CLOSE int fd = is_lease_name(entry->d_name) ? openat(parent_fd, entry->d_name, OPEN_FOLDER) : -1;

		if (fd >= 0 && is_ours(fd) && fd_claim_abandoned(fd, parent_fd, entry->d_name))
			remove(parent_fd, entry->d_name);
	}
	closedir(listing);
}

static const char *usual_parent(void)
{
	const char *chosen = getenv("TMPDIR");

	return chosen && *chosen ? chosen : "/tmp";
}

void scratch_sweep(void)
{
	AUTO_CLOSE int parent_fd = open(usual_parent(), O_PATH | O_DIRECTORY | O_CLOEXEC);

	lease_sweep(parent_fd, folder_remove_at);
}

int scratch_make(struct scratch *scratch, const char *parent, struct error *err)
{
	const char *spelled = parent ?: usual_parent();
	AUTO_FREE char *place = realpath(spelled, NULL);
	AUTO_CLOSE int parent_fd = place ? open(place, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	char name[LEASE_NAME_SIZE];

	if (parent_fd < 0)
		return error_set(err, errno, "cannot make a temporary folder in %s", spelled);
	lease_sweep(parent_fd, folder_remove_at);
	if (lease_name(name, err) < 0)
		return error_result(err);
	int fd = lease_take(parent_fd, name, 0700);
	if (fd < 0)
		return error_set(err, errno, "cannot make a temporary folder in %s", spelled);
	fchmod(fd, 0711);
	*scratch = (struct scratch){ .path = xasprintf("%s/%s", place, name), .fd = fd };
	return 0;
}

void scratch_remove(struct scratch *scratch)
{
	if (!scratch->path)
		return;
	folder_remove_at(AT_FDCWD, scratch->path);
	fd_close(&scratch->fd);
	free(TAKE(scratch->path));
}
