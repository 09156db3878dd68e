/*
 * Moves bytes between two sockets that do not block. Nothing is read until what was read before has been sent, so
 * a connection holds little memory however fast one end is.
 */
#pragma once

#include "sandbox/proxy/rewrite.h"

/* One direction. It borrows its descriptors and its message; the caller frees `queued`. */
struct flow {
	int from_fd, to_fd;
	struct buf queued;
	struct rewrite *message; /* through which the bytes go; NULL in a tunnel */
	bool ended;
};

/* Reads until the message has its head. What came after the message's end is appended to `rest`. */
bool relay_read_head(int fd, struct rewrite *message, struct buf *rest, int patience_ms);

/* Returns once the response or both directions of the tunnel have ended, or an end is gone. */
void relay_run(struct flow *outward, struct flow *inward);

/* Before closing: with bytes unread the kernel would reset the connection, and the peer could lose our last ones. */
void relay_linger(int fd);
