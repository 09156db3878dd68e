#include "sandbox/network.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "sandbox/namespace.h"

/*
 * The parent reads errno meanwhile, so nothing here may write to it unless it fails, not even to restore it as
 * AUTO_CLOSE does. After a failure either may see the other's cause, but the launch stops in any case.
 */
static int make_network(void *argument)
{
	struct network *network = argument;

	if (unshare(CLONE_NEWNET) == 0)
		network->socket_fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (network->socket_fd >= 0 && namespace_raise_loopback_of(network->socket_fd) == 0)
		return 0;
	return errno ?: EIO;
}

/* Uses up the helper's process id, so that the program has the same one either way. */
static int stand_in_for_helper(void)
{
	/* The counter belongs to the caller's PID namespace. Not every kernel or container lets it be set. */
	if (getpid() == 1 && file_poke(AT_FDCWD, "/proc/sys/kernel/ns_last_pid", "2") == 0)
		return 0;

	pid_t pid = vfork();
	if (pid == 0)
		_exit(0);
	return pid < 0 ? -1 : process_reap(pid);
}

int network_begin(struct network *network)
{
	static _Alignas(16) char stack[65536];

	if (network->source != NETWORK_FROM_HELPER)
		return network->source == NETWORK_FROM_CLONE ? stand_in_for_helper() : 0;
	network->socket_fd = -1;
	network->helper = clone(make_network, stack + sizeof stack, CLONE_VM | CLONE_FILES | SIGCHLD, network);
	return network->helper < 0 ? -1 : 0;
}

int network_enter(struct network *network)
{
	if (network->source != NETWORK_FROM_HELPER)
		return network->source == NETWORK_FROM_CLONE ? namespace_raise_loopback() : 0;

	int status = process_reap(network->helper);
	if (status != 0) {
		errno = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
		return -1;
	}
	AUTO_CLOSE int socket_fd = TAKE_FD(network->socket_fd), fd = ioctl(socket_fd, SIOCGSKNS);
	return fd < 0 ? -1 : setns(fd, CLONE_NEWNET);
}

int network_hold(pid_t process)
{
	char path[64];

	snprintf(path, sizeof path, "/proc/%d/ns/net", process);
	return open(path, O_RDONLY | O_CLOEXEC);
}
