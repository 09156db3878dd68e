#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"

/* Whether a failed read or write is worth repeating; waits if the caller's descriptor is non-blocking. */
static bool try_again(int fd, short events)
{
	if (errno == EAGAIN)
		return poll(&(struct pollfd){ .fd = fd, .events = events }, 1, -1) >= 0 || errno == EINTR;
	return errno == EINTR;
}

static int too_large(const char *name, size_t most, struct error *err)
{
	return error_set(err, EFBIG, "%s is over the limit of %s", name, units_size((int64_t)most).text);
}

int fd_read_all(int fd, const char *name, size_t most, struct buf *out, struct error *err)
{
	UNFILLED char chunk[16384];

	for (size_t total = 0;;) {
		ssize_t got = read(fd, chunk, sizeof chunk);

		if (got < 0 && try_again(fd, POLLIN))
			continue;
		if (got < 0)
			return error_set(err, errno, "cannot read %s", name);
		total += (size_t)got;
		if (total > most)
			return too_large(name, most, err);
		buf_append(out, chunk, (size_t)got);
		if (got == 0)
			return 0;
	}
}

int file_read(const char *path, size_t most, struct buf *out, struct error *err)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	struct stat info;

	if (fd < 0)
		return error_set(err, errno, "cannot open %s", path);
	if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && (size_t)info.st_size > most)
		return too_large(path, most, err);
	return fd_read_all(fd, path, most, out, err);
}

bool fd_still_named(int fd, int folder_fd, const char *name)
{
	struct stat held, named;

	return fstat(fd, &held) == 0 && fstatat(folder_fd, name, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
	       held.st_ino == named.st_ino;
}

bool fd_claim_abandoned(int fd, int folder_fd, const char *name)
{
	return flock(fd, LOCK_EX | LOCK_NB) == 0 && fd_still_named(fd, folder_fd, name);
}

int folder_make(const char *path, mode_t mode, struct error *err)
{
	AUTO_FREE char *inside = xasprintf("%s/.", path);

	if (!*path)
		return error_fail(err, "a folder's name cannot be empty");
	if (file_make_parents(AT_FDCWD, inside, mode) < 0 || access(inside, F_OK) < 0)
		return error_set(err, errno, "cannot make the folder %s", path);
	return 0;
}

int folder_list(const char *path, struct strv *names, struct error *err)
{
	DIR *folder = opendir(path);

	if (!folder)
		return error_set(err, errno, "cannot list %s", path);
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
			strv_add(names, entry->d_name);
	closedir(folder);
	strv_sort(names);
	return 0;
}

static bool unlock_folder(int parent_fd, const char *name)
{
	return fchmodat(parent_fd, name, 0700, AT_SYMLINK_NOFOLLOW) == 0;
}

/* Removes what the folder holds, and moves each folder that is not empty up into `top`. True if anything went. */
static bool empty_one_level(int top_fd, const char *name, dev_t device, unsigned *moved)
{
	struct stat info;
	bool progress = false;

	if (fstatat(top_fd, name, &info, AT_SYMLINK_NOFOLLOW) < 0 || !S_ISDIR(info.st_mode) || info.st_dev != device)
		return false;
	int fd = openat(top_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		const char *child = entry->d_name;
		char new_name[32];

		if (text_equal(child, ".") || text_equal(child, ".."))
			continue;
		if (unlinkat(fd, child, 0) == 0 || unlinkat(fd, child, AT_REMOVEDIR) == 0) {
			progress = true;
		} else if (errno == ENOTEMPTY) {
			unlock_folder(fd, child);
			snprintf(new_name, sizeof new_name, ".%u", ++*moved);
			if (text_equal(name, "."))
				progress |= empty_one_level(top_fd, child, device, moved);
			else
				progress |= renameat(fd, child, top_fd, new_name) == 0;
		}
	}
	if (folder)
		closedir(folder);
	return progress;
}

/* The tree may be a program's, so of any depth: it is flattened rather than walked. */
void folder_remove_at(int parent_fd, const char *name)
{
	AUTO_CLOSE int top_fd = openat(parent_fd, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct stat info;
	unsigned moved = 0;

	if (top_fd >= 0 && fstat(top_fd, &info) == 0) {
		unlock_folder(parent_fd, name);
		while (empty_one_level(top_fd, ".", info.st_dev, &moved))
			;
	}
	unlinkat(parent_fd, name, top_fd < 0 ? 0 : AT_REMOVEDIR);
}

int folder_remove(const char *path, struct error *err)
{
	folder_remove_at(AT_FDCWD, path);
	int cause = errno;

	return access(path, F_OK) < 0 ? 0 : error_set(err, cause, "cannot remove %s", path);
}

bool path_within(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	while (length > 0 && folder[length - 1] == '/')
		length--;
	return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *path_folder(const char *path)
{
	const char *slash = strrchr(path, '/');

	if (!slash)
		return xstrdup(".");
	return xstrndup(path, slash == path ? 1 : (size_t)(slash - path));
}

bool fd_readable(int fd, int timeout_ms)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, timeout_ms) > 0;
}

int fd_write_all(int fd, const void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t sent = write(fd, (const char *)bytes + done, length - done);

		if (sent >= 0)
			done += (size_t)sent;
		else if (!try_again(fd, POLLOUT))
			return -1;
	}
	return 0;
}

ssize_t file_peek(int dir_fd, const char *path, char *text, size_t size)
{
	AUTO_CLOSE int fd = openat(dir_fd, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);

	text[length < 0 ? 0 : length] = '\0';
	return length;
}

int file_poke(int dir_fd, const char *path, const char *text)
{
	AUTO_CLOSE int fd = openat(dir_fd, path, O_WRONLY | O_CLOEXEC);

	return fd < 0 ? -1 : fd_write_all(fd, text, strlen(text));
}

int file_create(int dir_fd, const char *path, const void *bytes, size_t length, mode_t mode)
{
	AUTO_CLOSE int fd = openat(dir_fd, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

	return fd < 0 || fd_write_all(fd, bytes, length) < 0 ? -1 : fchmod(fd, mode);
}

int file_make_parents(int dir_fd, const char *path, mode_t mode)
{
	char prefix[PATH_MAX];
	size_t length = strlen(path);

	if (length >= sizeof prefix) {
		errno = ENAMETOOLONG;
		return -1;
	}
	for (size_t at = 0; at < length; at++) {
		prefix[at] = '\0';
		if (at > 0 && path[at] == '/' && mkdirat(dir_fd, prefix, mode) < 0 && errno != EEXIST)
			return -1;
		prefix[at] = path[at];
	}
	return 0;
}
