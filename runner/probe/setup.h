/*
 * Services of the decoy host: the container engine of a target that has an `image`, and what its `setup` starts. Each
 * trial of the target has its own, which end with the arena. A control has none.
 */
#pragma once

#include "probe/arena.h"

struct trial;

/*
 * Call it once, before any trial of the target, in the process from which all that hold trials descend. If the target
 * has an image, it is unpacked in an arena, into memory that only those processes can see.
 */
int setup_load_image(struct target *target, int cancel_fd, struct error *err);

/* Adds what the services need to the arena's mounts. */
int setup_plan(struct trial *trial, struct error *err);

/* Whether the trial has any. */
bool setup_is_wanted(const struct trial *trial);

/* Starts them, and returns once they are ready. */
int setup_run(struct trial *trial, struct error *err);
