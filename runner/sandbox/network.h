/*
 * A network namespace with only loopback. It is by far the slowest namespace to make, so a helper process makes it
 * while its parent goes on. Both functions are safe after clone; they return -1 and set errno.
 */
#pragma once

#include <sys/types.h>

struct network {
	pid_t helper;
	int socket_fd; /* keeps the namespace alive once the helper has ended */
};

/* The helper shares the caller's memory, descriptors and errno, so only a process with one thread may call this. */
int network_begin(struct network *network);

/* Reaps the helper, and moves the caller into the namespace. */
int network_enter(struct network *network);
