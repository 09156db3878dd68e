/* Holds back the signals that would end the process while it has a rented sandbox to remove. */
#pragma once

#include <signal.h>

#include "base/memory.h"

struct shield {
	sigset_t held;
	int signal_fd;
	int cancel_fd; /* readable on such a signal, or when the caller's descriptor is */
};

#define SHIELD_INIT                              \
	{                                        \
		.signal_fd = -1, .cancel_fd = -1 \
	}

/* For this thread and those it starts. A signal that is already blocked stays the caller's. `callers_fd` may be -1. */
int shield_raise(struct shield *shield, int callers_fd, struct error *err);

/* A signal that came meanwhile is delivered here. */
void shield_lower(struct shield *shield);

#define AUTO_SHIELD __attribute__((cleanup(shield_lower)))
