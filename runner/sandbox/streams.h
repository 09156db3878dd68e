/* A program's three standard streams, seen from its supervisor: pipes that are fed and drained without deadlock. */
#pragma once

#include <poll.h>

#include "sandbox/result.h"

/* Where input comes from and output goes. Start from EXEC_IO_INIT: no input, and output kept in the result. */
struct exec_io {
	const char *input;
	size_t input_length;
	int input_fd;	    /* read after `input` until it ends, or -1 */
	int out_fd, err_fd; /* output is written here as it comes instead of being kept, or -1 */
	int cancel_fd;	    /* the run is ended as soon as this is readable, or -1; it is never read */
	/* Optional, for our own sandbox: also sees output within the limit, as it comes. It must not block. */
	void (*on_output)(void *context, int stream, const char *bytes, size_t length);
	void *context;
};

#define EXEC_IO_INIT                                                        \
	{                                                                   \
		.input_fd = -1, .out_fd = -1, .err_fd = -1, .cancel_fd = -1 \
	}

#define STREAMS_POLLED 3

struct streams {
	int near[3], far[3]; /* our ends, and the program's */
	struct exec_io io;
	struct buf queued[3]; /* read from one side and not yet taken by the other */
	size_t passed[3];     /* bytes of output so far */
	size_t seen[3];	      /* the same, with those that were dropped */
	size_t cap;
	char *chunk; /* for reading; on the stack, the build's hardening would touch each of its pages */
	int write_error;
	struct exec_result *result;
};

int streams_open(struct streams *streams, struct error *err);

/* Closes the program's ends, once it has its own copies. */
void streams_hand_over(struct streams *streams);

/* Begins to move bytes. Beyond `cap` bytes a stream's output is dropped and the result is marked truncated. */
void streams_attach(struct streams *streams, const struct exec_io *io, size_t cap, struct exec_result *result);

/* One round: fill the entries, poll them together with any others, then serve them. */
void streams_watch(struct streams *streams, struct pollfd entries[STREAMS_POLLED]);
void streams_serve(struct streams *streams, const struct pollfd entries[STREAMS_POLLED]);

/*
 * Once the status is in the result: takes what is in the pipes now, without waiting for a child that still holds them.
 * Output that could not be written where `io` says makes the result a fault.
 */
void streams_drain(struct streams *streams);

void streams_close(struct streams *streams);
