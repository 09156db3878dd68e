#include "target/cloud/signals.h"

#include <sys/epoll.h>
#include <sys/signalfd.h>

int shield_raise(struct shield *shield, int callers_fd, struct error *err)
{
	static const int stops[] = { SIGINT, SIGTERM, SIGHUP };
	struct epoll_event readable = { .events = EPOLLIN };
	struct sigaction current;
	sigset_t blocked;

	sigemptyset(&shield->held);
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	for (size_t i = 0; i < COUNT_OF(stops); i++)
		if (!sigismember(&blocked, stops[i]) && sigaction(stops[i], NULL, &current) == 0 &&
		    current.sa_handler != SIG_IGN)
			sigaddset(&shield->held, stops[i]);
	pthread_sigmask(SIG_BLOCK, &shield->held, NULL);
	shield->signal_fd = signalfd(-1, &shield->held, SFD_CLOEXEC);
	shield->cancel_fd = epoll_create1(EPOLL_CLOEXEC);
	if (epoll_ctl(shield->cancel_fd, EPOLL_CTL_ADD, shield->signal_fd, &readable) < 0 ||
	    (callers_fd >= 0 && epoll_ctl(shield->cancel_fd, EPOLL_CTL_ADD, callers_fd, &readable) < 0))
		return error_set(err, errno, "cannot watch for signals");
	return 0;
}

void shield_lower(struct shield *shield)
{
	fd_close(&shield->cancel_fd);
	fd_close(&shield->signal_fd);
	pthread_sigmask(SIG_UNBLOCK, &shield->held, NULL);
}
