/*
 * One sandbox that waits for its job.
 *
 * The real interpreter is started on the program's real path, while that file is empty, and a start-up hook
 * (language/hooks/) holds it. The hook writes one byte to the channel when it is ready, and reads the job's arguments
 * and variables. The end of the channel lets it go. A command or an executable is held by a shell instead.
 */
#pragma once

#include "target/job.h"

#define WARM_PLACEHOLDER ".waiting" /* in a shape, it stands for the files of a job that is forked */

struct parent;

struct warm_sandbox {
	struct sandbox *sandbox; /* NULL if there is none */
	int channel;
	bool ready, forked;
};

/* Whether a hook can hold this job without the program seeing a difference. */
bool warm_can_hold(const struct job *job);

/* The parts of that which hold for a forked job too: its code and arguments can be passed, and when a variable can. */
bool warm_can_pass(const struct job *job);
bool warm_comes_early(const struct job *job, const char *assignment);

/* Copies into `shape`, a fresh job, all of the job that must be known when its sandbox starts. */
void warm_shape(const struct job *job, struct job *shape);

/* Whether a sandbox that was started for `shape` serves this job exactly. */
bool warm_fits(const struct job *shape, const struct job *job);

/* Starts a sandbox for jobs like this one, from `parent` unless that is NULL. It need not be ready when this returns.
 */
int warm_start(struct warm_sandbox *warm, const struct job *job, const struct parent *parent, defence_set without,
	       struct error *err);

/* Takes note of what made the channel readable. Returns false if the sandbox is dead. */
bool warm_listen(struct warm_sandbox *warm);

/* Waits until it is ready, and writes the job's program and files. If that fails it is discarded. */
bool warm_load(struct warm_sandbox *warm, const struct job *job, int cancel_fd);

/* Lets the loaded job start, and gives up the sandbox; NULL if it had died. Either way `warm` is then empty. */
struct sandbox *warm_release(struct warm_sandbox *warm, const struct job *job);

void warm_discard(struct warm_sandbox *warm);
