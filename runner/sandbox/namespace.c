#include "sandbox/namespace.h"

#include <fcntl.h>
#include <linux/sched.h>
#include <net/if.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/process.h"
#include "base/text.h"
#include "sandbox/message.h"

void namespace_close_cgroup(struct cgroup_entry *entry)
{
	while (entry->count > 0)
		fd_close(&entry->fds[--entry->count]);
}

/* Writing a process id to cgroup.procs can stall for 20 ms; a thread that writes 0 to v1's `tasks` does not. */
int namespace_open_cgroup(const struct cgroup *group, struct cgroup_entry *entry, struct error *err)
{
	const char *file = group->version == 1 ? "tasks" : "cgroup.procs";

	for (size_t i = 0; i < group->folder_count; i++) {
		int fd = openat(group->folders[i].fd, file, O_WRONLY | O_CLOEXEC);

		if (fd < 0) {
			namespace_close_cgroup(entry);
			return error_set(err, errno, "cannot open %s/%s", group->folders[i].path, file);
		}
		entry->fds[entry->count++] = fd;
	}
	return 0;
}

static int explain_refusal(struct error *err)
{
	if (errno == EPERM || errno == EACCES || errno == ENOSPC || errno == EUSERS || errno == EINVAL)
		return error_set(err, errno, "this host refuses new namespaces ('sandproof doctor' gives the fix)");
	return error_set(err, errno, "cannot start a process in new namespaces");
}

pid_t namespace_clone(unsigned long flags, const struct cgroup *group, struct cgroup_entry *entry, struct error *err)
{
	pid_t pid;

	entry->count = 0;
	if (group->version == 2) {
		struct clone_args args = { .flags = flags | CLONE_INTO_CGROUP,
					   .exit_signal = SIGCHLD,
					   .cgroup = (unsigned)group->folders[0].fd };

		pid = (pid_t)syscall(SYS_clone3, &args, sizeof args);
		if (pid >= 0 || errno != ENOSYS)
			return pid < 0 ? explain_refusal(err) : pid;
	}
	if (namespace_open_cgroup(group, entry, err) < 0)
		return error_result(err);
	pid = (pid_t)syscall(SYS_clone, flags | SIGCHLD, 0, 0, 0, 0);
	if (pid != 0)
		namespace_close_cgroup(entry);
	return pid < 0 ? explain_refusal(err) : pid;
}

int namespace_send_cgroup(const struct cgroup *group, int socket_fd, struct error *err)
{
	__attribute__((cleanup(namespace_close_cgroup))) struct cgroup_entry entry = { 0 };

	if (namespace_open_cgroup(group, &entry, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < entry.count; i++)
		if (message_send(socket_fd, "", 1, entry.fds[i]) < 0)
			return error_set(err, errno, "cannot hand over the cgroup");
	return 0;
}

/* Returns an errno. The descriptor that it opens goes with the process. */
static int offer_network(int users_fd, int socket_fd)
{
	if ((users_fd >= 0 && setns(users_fd, CLONE_NEWUSER) < 0) || unshare(CLONE_NEWNET) < 0 ||
	    namespace_raise_loopback() < 0)
		return errno;

	int fd = open("/proc/self/ns/net", O_RDONLY);
	return fd < 0 || message_send(socket_fd, "", 1, fd) < 0 ? errno : 0;
}

/* There is no way back from a user namespace, so a child goes in. With vfork, this thread rests until it has ended. */
int namespace_send_network(int users_fd, int socket_fd, struct error *err)
{
	volatile int cause = ECHILD;
	pid_t pid = vfork();

	if (pid == 0) {
		cause = offer_network(users_fd, socket_fd); // NOLINT(clang-analyzer-unix.Vfork): only system calls
		_exit(0);
	}
	if (pid > 0) {
		process_reap(pid);
		errno = cause;
	}
	return pid < 0 || cause ? explain_refusal(err) : 0;
}

int namespace_join_cgroup(struct cgroup_entry *entry)
{
	for (size_t i = 0; i < entry->count; i++)
		if (write(entry->fds[i], "0", 1) < 0)
			return -1;
	namespace_close_cgroup(entry);
	return 0;
}

int namespace_raise_loopback(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING };
	AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	return fd < 0 ? -1 : ioctl(fd, SIOCSIFFLAGS, &request);
}

bool namespace_step_sabotaged(const char *step)
{
	if (!text_equal(getenv("SANDPROOF_FAIL_STEP"), step))
		return false;
	errno = EIO;
	return true;
}
