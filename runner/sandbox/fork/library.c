/* Runs in the parent, which has one thread, and in its children. See parent.h. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/process.h"
#include "sandbox/fork/image.h"
#include "sandbox/fork/parent.h"
#include "sandbox/message.h"

static int receive_descriptor(int control_fd, void *record, size_t size)
{
	int fd;

	if (message_receive(control_fd, record, size, &fd) < 0 || fd < 0)
		_exit(1);
	return fd;
}

static int receive_cgroup_entry(int control_fd)
{
	bool reopen;
	AUTO_CLOSE int fd = receive_descriptor(control_fd, &reopen, sizeof reopen);
	char path[32];

	snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
	return reopen ? open(path, O_WRONLY | O_CLOEXEC) : TAKE_FD(fd);
}

/* By way of being init. */
static struct buf become_program(int control_fd)
{
	const struct init_report report = { REPORT_CLONED };
	int self_fd = process_watch(getpid()), stdio[3];
	size_t size;
	char sign;

	if (message_send(control_fd, &report, sizeof report, self_fd) < 0)
		_exit(1);
	close(self_fd);

	int image_fd = receive_descriptor(control_fd, &size, sizeof size);
	char *image = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, image_fd, 0);
	if (image == MAP_FAILED)
		_exit(1);
	close(image_fd);

	struct launch *launch = image_read(image);
	for (size_t i = 0; i < COUNT_OF(stdio); i++)
		stdio[i] = receive_descriptor(control_fd, &sign, 1);
	((struct sandbox_spec *)launch->spec)->channel_fd = receive_descriptor(control_fd, &sign, 1);
	for (size_t i = 0; i < launch->entry.count; i++)
		launch->entry.fds[i] = receive_cgroup_entry(control_fd);
	launch->stdio = stdio;
	launch->control_fd = control_fd;
	launch->supervisor_fd = -1; /* we end with the parent's sandbox, and that ends with the supervisor */
	close(SANDBOX_CHANNEL_FD);
	init_main(launch);

	/* The program has no exec to take this away, with its host paths and the supervisor's addresses. */
	struct buf environment = { 0 };
	for (size_t i = 0; i < launch->environment.count; i++)
		buf_append(&environment, launch->environment.items[i], strlen(launch->environment.items[i]) + 1);
	munmap(image, size);
	return environment;
}

__attribute__((visibility("default"))) void *sandproof_fork_children(void *(*keep)(const char *bytes, ssize_t length))
{
	struct fork_request request;

	fflush(NULL); /* or every child would write it */
	for (int control_fd; message_receive(SANDBOX_CHANNEL_FD, &request, sizeof request, &control_fd) == 0;) {
		/* As our sibling, so that our own init reaps it. */
		long pid = syscall(SYS_clone, request.namespaces | CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);
		const struct init_report failure = { REPORT_FAILED, .errnum = errno };

		if (pid == 0) {
			AUTO_BUF struct buf environment = become_program(control_fd);

			return keep(environment.data, (ssize_t)environment.length);
		}
		if (pid < 0)
			message_send(control_fd, &failure, sizeof failure, -1);
		close(control_fd);
	}
	_exit(0);
}
