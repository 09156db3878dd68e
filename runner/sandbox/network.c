#include "sandbox/network.h"

#include <linux/sockios.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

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

int network_begin(struct network *network)
{
	static _Alignas(16) char stack[65536];

	network->socket_fd = -1;
	network->helper = clone(make_network, stack + sizeof stack, CLONE_VM | CLONE_FILES | SIGCHLD, network);
	return network->helper < 0 ? -1 : 0;
}

int network_enter(struct network *network)
{
	int status = process_reap(network->helper);

	if (status != 0) {
		errno = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
		return -1;
	}
	AUTO_CLOSE int socket_fd = TAKE_FD(network->socket_fd), fd = ioctl(socket_fd, SIOCGSKNS);
	return fd < 0 ? -1 : setns(fd, CLONE_NEWNET);
}
