/*
 * What init does for the supervisor of a sandbox that runs several jobs. Only init can signal all of the sandbox's
 * processes in one step, and only it writes files as the sandbox's user and at the sandbox's cost.
 *
 * These run in init, so they allocate nothing.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

enum order_kind {
	ORDER_SIGNAL = 1,
	ORDER_SHOW_PROCESSES, /* the answer comes with a descriptor of the sandbox's /proc */
	ORDER_PUT_FILE,	      /* comes with a descriptor of the contents */
};

/* Travels on the control socket, and is answered there by a REPORT_OBEYED. */
struct order {
	enum order_kind kind;
	int signal;
	mode_t mode;
	char name[PATH_MAX / 2 + 1]; /* relative to the work directory */
};

/* Takes one order and answers it. Returns false if none came, which means that the supervisor has let go. */
bool orders_obey(int control_fd);

/* Takes away the means by which a stopped process could have the kernel wake it. Returns -1 and sets errno. */
int orders_forbid_waking(void);
