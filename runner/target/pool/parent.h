/*
 * The interpreters that one worker's jobs are forked from. sandbox/fork/parent.h says how that is done.
 *
 * A parent is started from the operator's flags alone: nothing of a job reaches it. Its hook (language/hooks/) loads
 * the modules, checks that they leave nothing which children would share, and answers with the names of all modules.
 * Each child is then a waiting sandbox, as in warm.h.
 */
#pragma once

#include "target/job.h"

struct parent {
	struct sandbox *sandbox; /* NULL if there is none */
	int channel;
	struct strv modules; /* empty until it is ready */
	struct buf grants;   /* which files its grants were */
	bool ready, failed;
};

/* A zeroed struct is empty. It belongs to one thread. */
struct parents {
	struct job usual; /* the grants, variables and limits that they start with */
	struct strv preload;
	defence_set without;
	struct parent of[2]; /* a program lies in the code folder, or among its files, and Python is told which as it
				starts */
};

/* `usual` must name a language that has a fork_hook. This starts nothing. */
void parents_init(struct parents *parents, const struct job *usual, const struct strv *preload, defence_set without);

/* Why no job with these grants and this language can be forked, or NULL. */
const char *parents_obstacle(const struct job *usual);

/* Begins to start the first parent, unless there is an obstacle. If it did, the second waits until that is ready. */
int parents_start(struct parents *parents, struct error *err);
int parents_await(struct parents *parents, int cancel_fd, struct error *err);

/* A ready parent whose child would run this job as a new interpreter does, or NULL. It starts one if need be. */
const struct parent *parents_find(struct parents *parents, const struct job *job, int cancel_fd);

/* Their children end too. */
void parents_free(struct parents *parents);
