/* Requests and replies over a socket. A message is eight decimal digits for its length, a letter, and the bytes. */
#pragma once

#include "base/buf.h"

struct patience {
	double deadline_ms;
	int cancel_fd; /* or -1 */
};

/* Both fail with ETIMEDOUT, with ECANCELED, or with EPIPE if the other side has gone. */
int channel_send(int fd, char letter, const char *bytes, size_t length, const struct patience *patience,
		 struct error *err);
int channel_receive(int fd, char *letter, struct buf *bytes, const struct patience *patience, struct error *err);
