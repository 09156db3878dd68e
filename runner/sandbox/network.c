#include "sandbox/network.h"

#include <linux/sockios.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/process.h"
#include "sandbox/namespace.h"

/* Exits with the cause of its failure, which may be another of the parent's: any failure stops the launch. */
static int make_network(void *argument)
{
	struct network *network = argument;

	if (unshare(CLONE_NEWNET) < 0 || namespace_raise_loopback() < 0)
		return errno ?: EIO;
	AUTO_CLOSE int handle = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	network->fd = handle < 0 ? -1 : ioctl(handle, SIOCGSKNS);
	return network->fd < 0 ? errno ?: EIO : 0;
}

int network_begin(struct network *network)
{
	static _Alignas(16) char stack[65536];

	network->fd = -1;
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
	AUTO_CLOSE int fd = TAKE_FD(network->fd);
	return setns(fd, CLONE_NEWNET);
}
