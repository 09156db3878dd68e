/*
 * Sandboxes that are started ahead of their jobs, with the interpreter waiting. Each runs one job and is destroyed.
 *
 * A pool belongs to one thread, which must outlive it.
 */
#pragma once

#include "target/target.h"

/* A sandbox whose program has just been started. The holder calls booking_wait, then sandbox_destroy. */
struct booking {
	struct sandbox *sandbox;
	bool warm;
	double create_ms; /* how long the job waited for it */
};

/* Starts the job as `native` does. */
int booking_cold(const struct job *job, defence_set without, struct booking *booking, struct error *err);

/* Warms a sandbox for this one job and hands the job over; or, if that cannot be done exactly, starts it cold. */
int booking_warm(const struct job *job, defence_set without, int cancel_fd, struct booking *booking, struct error *err);

void booking_wait(const struct booking *booking, const struct exec_io *io, struct exec_result *result);

struct pool;

/*
 * A pool that keeps one sandbox for each of the named languages, for jobs with the limits and variables of `usual`.
 * It also learns the other kinds of job that keep coming. Opening it starts nothing.
 */
struct pool *pool_open(const struct job *usual, const struct strv *language_names) NEVER_NULL;

/* Starts the job: in a sandbox of the pool if one can serve it exactly, or else cold. */
int pool_book(struct pool *pool, const struct job *job, int cancel_fd, struct booking *booking, struct error *err);

/* Starts one missing sandbox, the last one used first. Returns false if none was missing. */
bool pool_refill(struct pool *pool);

/* Sleeps until `wake_fd` is readable, or a sandbox has become ready or died. */
void pool_rest(struct pool *pool, int wake_fd);

/* How many sandboxes are known to be waiting. Any thread may ask. */
size_t pool_ready(const struct pool *pool);

void pool_close(struct pool **pool);
