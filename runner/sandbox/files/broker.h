/*
 * Keeps the program from making a protected path that does not exist yet.
 *
 * A mount needs a name to stand on, and a placeholder would show on the host, and stay there after a crash. So the
 * program loses, through Landlock, the right to make any name at all. seccomp hands each call that would make one to
 * init, which makes it for the program unless it is forbidden. Whatever init passes back to the kernel meets Landlock,
 * so a program that changes its arguments meanwhile gains nothing.
 */
#pragma once

#include "base/strv.h"
#include "sandbox/filter/filter.h"

/* A zeroed struct forbids nothing, and then no other function is to be called but broker_free. */
struct broker {
	struct strv folders, paths; /* each path is forbidden beneath the folder of the same index */
	struct filter calls;	    /* hands the calls over */
	int listener_fd;	    /* init's, once the program has started */
};

/* `folder` exists and cannot be moved; `path` is relative, and none of its names exists yet. */
void broker_forbid(struct broker *broker, const char *folder, const char *path);

static inline bool broker_needed(const struct broker *broker)
{
	return broker->paths.count > 0;
}

/* In the supervisor. Fails on a kernel without Landlock. */
int broker_prepare(struct broker *broker, struct error *err);

void broker_free(struct broker *broker);

/* These are safe after clone. */

/* In the program, just before exec. Returns the descriptor for `listener_fd`, or -1 and sets errno. */
int broker_submit(const struct broker *broker);

/* In init, when `listener_fd` is readable: answers one call. */
void broker_serve(const struct broker *broker);
