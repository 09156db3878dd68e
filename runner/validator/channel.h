/* Requests and replies over a socket. A message is eight decimal digits for its length, a letter, and the bytes. */
#pragma once

#include "base/buf.h"

struct deadline {
	double at_ms;  /* on the monotonic clock */
	int cancel_fd; /* or -1 */
};

/* Both fail with ETIMEDOUT, with ECANCELED, or with EPIPE if the other side has gone. */
int channel_send(int fd, char letter, const char *bytes, size_t length, const struct deadline *deadline,
		 struct error *err);
int channel_receive(int fd, char *letter, struct buf *bytes, const struct deadline *deadline, struct error *err);
