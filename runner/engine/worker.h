/*
 * A worker is this program started afresh, with one thread and a small heap, so that it can clone sandboxes cheaply.
 * Over a socket it gets one line of set-up, then a line for each definition, and answers each with a record.
 */
#pragma once

#include <jansson.h>
#include <poll.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/buf.h"

#define WORKER_FD 3

/* The worker's side. Returns when the runner has no more cases, or `cancel_fd` is readable. */
int worker_serve(int cancel_fd, struct error *err);

/* The runner's side. A zeroed struct is a worker that is not running. */
struct worker {
	pid_t pid;
	int fd;
	struct buf outgoing, incoming;
	size_t sent;
};

/* `setup` is `{target, host, settings}`. */
int worker_start(struct worker *worker, const json_t *setup, struct error *err);

void worker_send(struct worker *worker, const json_t *message);

/* What to poll for. */
struct pollfd worker_watch(const struct worker *worker);

/* Moves what bytes it can. Returns 1 with a record, 0 if none is whole yet, or fails if the worker is of no more use.
 */
int worker_exchange(struct worker *worker, json_t **record, struct error *err);

/* Asks it to clean up and end. Records that it still sends are lost. */
void worker_dismiss(struct worker *worker);

bool worker_has_ended(const struct worker *worker);

/* Waits until the deadline for it to end, then kills it and whatever it left. Returns the status of wait(2). */
int worker_reap(struct worker *worker, double deadline_ms);
