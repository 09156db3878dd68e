#include "sandbox/fork/parent.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "sandbox/fork/image.h"
#include "sandbox/instance.h"
#include "sandbox/message.h"

#define PATIENCE_MS 10000

/* In v1 a process can be moved only through a file that its own id opened, or the host's root. */
static int send_cgroup_entry(const struct sandbox *sandbox, const struct launch *launch)
{
	const struct id_range *ids = &launch->spec->parent->ids;
	const bool reopen = sandbox->cgroup.version == 1 && ids->privileged;

	for (const int *fd = launch->entry.fds; fd < launch->entry.fds + launch->entry.count; fd++)
		if ((reopen && fchown(*fd, ids->uid, ids->gid) < 0) ||
		    message_send(sandbox->control_fd, &reopen, sizeof reopen, *fd) < 0)
			return -1;
	return 0;
}

static int send_launch(const struct sandbox *sandbox, const struct launch *launch)
{
	const int streams[] = { launch->stdio[0], launch->stdio[1], launch->stdio[2], launch->spec->channel_fd };
	AUTO_CLOSE int image_fd = memfd_create("launch", MFD_CLOEXEC);
	AUTO_BUF struct buf image = { 0 };

	image_write(launch, &image);
	if (image_fd < 0 || fd_write_all(image_fd, image.data, image.length) < 0 ||
	    message_send(sandbox->control_fd, &image.length, sizeof image.length, image_fd) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(streams); i++)
		if (message_send(sandbox->control_fd, "", 1, streams[i]) < 0)
			return -1;
	return send_cgroup_entry(sandbox, launch);
}

/* The kernel says which process a pidfd is, so the parent cannot name one that it does not see. */
static pid_t process_of(int pidfd)
{
	char path[64], text[512];

	snprintf(path, sizeof path, "/proc/self/fdinfo/%d", pidfd);
	file_peek(AT_FDCWD, path, text, sizeof text);

	const char *line = strstr(text, "\nPid:");
	return line ? (pid_t)strtol(line + strlen("\nPid:"), NULL, 10) : -1;
}

static int await_child(struct sandbox *sandbox, struct error *err)
{
	AUTO_CLOSE int pidfd = -1;
	struct init_report report;

	if (poll(&(struct pollfd){ sandbox->control_fd, POLLIN }, 1, PATIENCE_MS) <= 0 ||
	    message_receive(sandbox->control_fd, &report, sizeof report, &pidfd) < 0)
		return error_fail(err, "the parent does not answer");

	pid_t pid = process_of(pidfd);
	if (pid <= 0)
		return error_set(err, report.errnum, "the parent cannot make namespaces within its own");
	sandbox->init = pid;
	sandbox->init_fd = TAKE_FD(pidfd);
	return 0;
}

int parent_clone(struct sandbox *sandbox, struct launch *launch, unsigned long namespaces, struct error *err)
{
	const struct sandbox_spec *spec = launch->spec;
	const struct fork_request request = { namespaces };

	/* Both must see the files as they are now, and the parent's view of them is older. */
	if (spec->policy.hidden.count || spec->policy.protected.count)
		return error_fail(err, "a sandbox with hidden or protected paths cannot be forked");
	if (message_send(spec->parent_channel_fd, &request, sizeof request, launch->control_fd) < 0)
		return error_set(err, errno, "cannot reach the parent");
	fd_close(&launch->control_fd);
	if (await_child(sandbox, err) < 0 || namespace_open_cgroup(&sandbox->cgroup, &launch->entry, err) < 0)
		return error_result(err);

	int r = send_launch(sandbox, launch);
	namespace_close_cgroup(&launch->entry);
	return r < 0 ? error_set(err, errno, "cannot reach the parent's child") : 0;
}
