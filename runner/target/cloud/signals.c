#include "target/cloud/signals.h"

#include <sys/epoll.h>
#include <sys/signalfd.h>

int signal_guard_begin(struct signal_guard *guard, int callers_fd, struct error *err)
{
	static const int stops[] = { SIGINT, SIGTERM, SIGHUP };
	struct epoll_event readable = { .events = EPOLLIN };
	struct sigaction current;
	sigset_t blocked;

	/* One that is already blocked is the caller's to read, and one that is ignored must stay harmless. */
	sigemptyset(&guard->held);
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	for (size_t i = 0; i < COUNT_OF(stops); i++)
		if (!sigismember(&blocked, stops[i]) && sigaction(stops[i], NULL, &current) == 0 &&
		    current.sa_handler != SIG_IGN)
			sigaddset(&guard->held, stops[i]);
	pthread_sigmask(SIG_BLOCK, &guard->held, NULL);
	guard->signal_fd = signalfd(-1, &guard->held, SFD_CLOEXEC);
	/* An epoll descriptor is readable when any of its members is, so it joins two causes to cancel into one. */
	guard->cancel_fd = epoll_create1(EPOLL_CLOEXEC);
	if (epoll_ctl(guard->cancel_fd, EPOLL_CTL_ADD, guard->signal_fd, &readable) < 0 ||
	    (callers_fd >= 0 && epoll_ctl(guard->cancel_fd, EPOLL_CTL_ADD, callers_fd, &readable) < 0))
		return error_set(err, errno, "cannot watch for signals");
	return 0;
}

void signal_guard_end(struct signal_guard *guard)
{
	fd_close(&guard->cancel_fd);
	fd_close(&guard->signal_fd);
	pthread_sigmask(SIG_UNBLOCK, &guard->held, NULL);
}
