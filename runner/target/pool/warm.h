/*
 * One sandbox that waits for its job.
 *
 * The real interpreter is started on the program's real path, while that file is empty, and a start-up hook (hooks/)
 * holds it. The hook writes one byte to the channel when it is ready, and reads the order: the job's arguments and
 * variables. The end of the channel lets it go. A plain command is held by a shell instead.
 */
#pragma once

#include "target/pool/pool.h"

struct spare {
	struct sandbox *sandbox; /* NULL if there is none */
	int channel;
	bool ready;
};

/* Whether a hook can hold this job without the program seeing a difference. */
bool spare_can_hold(const struct job *job);

/* Copies into `shape`, a fresh job, all of the job that must be known when its sandbox starts. */
void spare_shape(const struct job *job, struct job *shape);

/* Whether a spare that was started for `shape` serves this job exactly. */
bool spare_fits(const struct job *shape, const struct job *job);

/*
 * Starts a sandbox for jobs like this one. The interpreter is still starting when this returns. `without` and `remains`
 * go to the sandbox's spec.
 */
int spare_start(struct spare *spare, const struct job *job, defence_set without, struct remains *remains,
		struct error *err);

/* Takes note of what made the channel readable. Returns false if the spare is dead. */
bool spare_listen(struct spare *spare);

/* Hands over the job and gives up the sandbox; NULL if the job did not start. Either way the spare is then empty. */
struct sandbox *spare_release(struct spare *spare, const struct job *job, int cancel_fd);

void spare_discard(struct spare *spare);
