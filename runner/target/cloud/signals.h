/* Holds back the signals that would end the process while it has a remote sandbox to remove. */
#pragma once

#include <signal.h>

#include "base/memory.h"

struct signal_guard {
	sigset_t held;
	int signal_fd;
	int cancel_fd; /* readable on such a signal, or when the caller's descriptor is */
};

#define SIGNAL_GUARD_INIT                        \
	{                                        \
		.signal_fd = -1, .cancel_fd = -1 \
	}

/* For this thread and those it starts. A signal that is already blocked stays the caller's. `callers_fd` may be -1. */
int signal_guard_begin(struct signal_guard *guard, int callers_fd, struct error *err);

/* A signal that came meanwhile is delivered here. */
void signal_guard_end(struct signal_guard *guard);
