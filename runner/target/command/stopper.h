/*
 * Ending a sandbox that is not the launcher's own child, such as a container: killing the launcher leaves it running.
 * A small process waits with the target's `stop` command, and runs it when told to, or when we die.
 */
#pragma once

#include "target/command/launcher.h"

/* A zeroed struct has nothing to stop. */
struct stopper {
	pid_t pid;
	int fd;
};

/* Whether the target's sandboxes need one. */
bool stopper_is_needed(const struct target_definition *definition);

/* Call it before starting `command`, to which it may add flags. */
int stopper_arm(struct stopper *stopper, const struct target_definition *definition,
		const struct launcher_places *places, const struct limits *limits, struct strv *command,
		struct error *err);

/* Once the launcher has ended. Stopping fails only if it takes too long. */
int stopper_finish(struct stopper *stopper, bool must_stop, struct error *err);
