/* Writing to what others share or read at their own pace: logs, pipes and terminals. */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

#define PATIENCE_MS 1000

int file_open_log(const char *path, mode_t mode)
{
	const int flags = O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY;
	struct stat info;

	/* Reading is only for the last byte. A FIFO opened for it would never see its real reader go. */
	int fd = stat(path, &info) < 0 || S_ISREG(info.st_mode) ? open(path, O_RDWR | flags, mode) : -1;
	return fd >= 0 ? fd : open(path, O_WRONLY | flags, mode);
}

int fd_append_line(int fd, const struct buf *line)
{
	bool locked = flock(fd, LOCK_EX) == 0;
	off_t end = lseek(fd, 0, SEEK_END);
	char last;

	bool torn = end > 0 && pread(fd, &last, 1, end - 1) == 1 && last != '\n';
	int r = torn && fd_write_all(fd, "\n", 1) < 0 ? -1 : fd_write_all(fd, line->data, line->length);
	int cause = errno;

	/* A full disk takes part of a line. Without the lock, what follows `end` might be another writer's. */
	if (r < 0 && locked && end >= 0 && ftruncate(fd, end) < 0)
		r = -1; /* the next line ends the fragment instead */
	flock(fd, LOCK_UN);
	errno = cause;
	return r;
}

/*
 * The descriptor is shared with other programs, so it cannot be made non-blocking. But a pipe that polls as writable
 * takes PIPE_BUF bytes without waiting.
 */
int fd_write_until_stopped(int fd, const void *bytes, size_t length, int stop_fd)
{
	struct pollfd events[] = { { fd, POLLOUT }, { stop_fd, POLLIN } };

	if (stop_fd < 0)
		return fd_write_all(fd, bytes, length);
	for (size_t done = 0; done < length;) {
		int ready = poll(events, COUNT_OF(events), -1);

		if (ready > 0 && !events[0].revents)
			ready = poll(events, 1, PATIENCE_MS);
		if (ready == 0)
			errno = ECANCELED;

		size_t piece = length - done < PIPE_BUF ? length - done : PIPE_BUF;
		ssize_t sent = ready > 0 ? write(fd, (const char *)bytes + done, piece) : -1;
		if (sent < 0 && errno != EINTR && errno != EAGAIN)
			return -1;
		done += sent > 0 ? (size_t)sent : 0;
	}
	return 0;
}
