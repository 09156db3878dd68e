/* Fixed-size records between our own processes, on a SOCK_SEQPACKET pair. Safe after clone; -1 and errno on failure. */
#pragma once

#include <stddef.h>

int message_pair(int ends[2]);

/* `passed_fd` goes with the record, unless it is negative. */
int message_send(int fd, const void *record, size_t size, int passed_fd);

/* Fails with EPIPE if the other end is closed. `passed_fd` may be NULL; it is set to -1 if none came. */
int message_receive(int fd, void *record, size_t size, int *passed_fd);
