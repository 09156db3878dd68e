#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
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

int fd_read_all(int fd, const char *name, size_t most, struct buf *out, struct error *err)
{
	char chunk[16384];

	for (size_t total = 0;;) {
		ssize_t got = read(fd, chunk, sizeof chunk);

		if (got < 0 && try_again(fd, POLLIN))
			continue;
		if (got < 0)
			return error_set(err, errno, "cannot read %s", name);
		total += (size_t)got;
		if (total > most)
			return error_set(err, EFBIG, "%s is over the limit of %s", name,
					 units_size((int64_t)most).text);
		buf_append(out, chunk, (size_t)got);
		if (got == 0)
			return 0;
	}
}

int file_read(const char *path, size_t most, struct buf *out, struct error *err)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	if (fd < 0)
		return error_set(err, errno, "cannot open %s", path);
	return fd_read_all(fd, path, most, out, err);
}

int file_replace(const char *path, const void *bytes, size_t length, struct error *err)
{
	AUTO_FREE char *draft = xasprintf("%s.%d.part", path, getpid());
	AUTO_CLOSE int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);

	if (fd >= 0 && fd_write_all(fd, bytes, length) == 0 && close(TAKE_FD(fd)) == 0 && rename(draft, path) == 0)
		return 0;
	int cause = errno;
	unlink(draft);
	return error_set(err, cause, "cannot write %s", path);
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

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
	return remove(path) < 0 && errno != ENOENT ? -1 : 0;
}

int folder_remove(const char *path, struct error *err)
{
	if (nftw(path, remove_entry, 32, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) < 0 && errno != ENOENT)
		return error_set(err, errno, "cannot remove %s", path);
	return 0;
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
