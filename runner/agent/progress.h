/*
 * Passes a running program's output on, in pieces of text. A thread of its own does the sending, so that a client that
 * does not read holds up no limit.
 */
#pragma once

#include <jansson.h>

#include "sandbox/streams.h"

/* `text` is a JSON string, and is lent. `bytes` counts all output so far, and grows with each call. */
typedef void progress_send(void *context, json_t *text, size_t bytes);

struct progress;

/*
 * Makes `io` report to it. Of what comes faster than it is sent, a piece keeps the last `longest` bytes. Returns NULL,
 * and the job goes without, if no thread can be had.
 */
struct progress *progress_start(struct exec_io *io, size_t longest, progress_send *send, void *context);

/* Sends what is left and frees it. It takes NULL. */
void progress_finish(struct progress *progress);
