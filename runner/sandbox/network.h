/*
 * A network namespace with only loopback. It is by far the slowest namespace to make, so a helper process can make it
 * while its parent goes on. The functions return -1 and set errno, and the first two are safe after clone.
 */
#pragma once

#include <sys/types.h>

enum network_source {
	NETWORK_SHARED,	    /* the supervisor's own, with which nothing is done */
	NETWORK_FROM_CLONE, /* the caller was born in it */
	NETWORK_FROM_HELPER,
};

struct network {
	enum network_source source;
	pid_t helper;
	int socket_fd; /* keeps the namespace alive once the helper has ended */
};

/* The helper shares the caller's memory, descriptors and errno, so only a process with one thread may call this. */
int network_begin(struct network *network);

/* Leaves the caller in the namespace, with loopback up and the helper reaped. */
int network_enter(struct network *network);

/* For the supervisor: a descriptor that keeps the process's namespace from being removed. */
int network_hold(pid_t process);
