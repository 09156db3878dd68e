/* A command in E2B's daemon, as a Connect stream: frames of a flag, a length and JSON. */
#pragma once

#include "target/cloud/ops.h"

/* The caller frees `pending`. */
struct e2b_stream {
	struct transcript *transcript;
	struct buf pending; /* frames straddle the pieces of a reply */
	struct ending ending;
	bool ended;
};

/* Appends the request's one frame to an empty buffer. */
void e2b_stream_request(struct buf *frame, const char *command);

/* An http_receiver whose context is a struct e2b_stream. */
int e2b_stream_take(void *context, const char *bytes, size_t length, struct error *err);
