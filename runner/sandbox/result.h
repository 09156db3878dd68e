/* What running one program gave, in any target. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"
#include "base/encoding.h"
#include "config/limits.h"

enum exec_status {
	EXEC_OK,
	EXEC_FAILED,
	EXEC_TIMEOUT,
	EXEC_OUT_OF_MEMORY,
	EXEC_CPU_LIMIT,
	EXEC_SANDBOX_ERROR,
};

/* Where the program asked the proxy to connect. */
struct connection {
	char *host;
	unsigned port;
	bool allowed;
};

/* A figure that was not measured is negative here, and null in JSON. */
struct exec_result {
	enum exec_status status;
	int exit_code; /* -1 unless the program exited */
	int signal;    /* 0 unless a signal ended it */
	struct buf out, err;
	bool truncated;
	bool cancelled;
	bool forked;  /* the program was a copy of a running interpreter */
	bool proxied; /* it had a proxy, so `connections` is the whole list */
	struct connection *connections;
	size_t connection_count;
	double create_ms, run_ms, cleanup_ms, cpu_ms;
	double warm_up_ms; /* a provider's call before its first sandbox; not part of the total */
	unsigned retries;  /* requests to a provider that were repeated */
	int64_t peak_memory_bytes, disk_bytes;
	const char *enforcement[LIMIT_COUNT]; /* static strings: the mechanism behind each limit; NULL is "none" */
	const char *filter, *landlock;	      /* likewise */
	struct buf *images;		      /* the figures that it drew, each of a type that base/image.h knows */
	size_t image_count;
	bool images_truncated;
	char *error; /* for EXEC_SANDBOX_ERROR, or a program that could not be started */
};

#define EXEC_RESULT_INIT                                                                                        \
	{                                                                                                       \
		.status = EXEC_SANDBOX_ERROR, .exit_code = -1, .create_ms = -1, .run_ms = -1, .cleanup_ms = -1, \
		.cpu_ms = -1, .warm_up_ms = -1, .peak_memory_bytes = -1, .disk_bytes = -1                       \
	}

extern const struct field exec_result_fields[];

/* The status that JSON spells so; EXEC_SANDBOX_ERROR if there is none. */
enum exec_status exec_status_named(const char *name);

/* Sets the status, exit code and signal from a status of wait(2). */
void exec_result_set_exit(struct exec_result *result, int wait_status);

/* Makes it a fault of the sandbox, with this cause. */
void exec_result_set_fault(struct exec_result *result, const struct error *cause);

json_t *exec_result_to_json(const struct exec_result *result);

/* The reverse, into an empty result, for all but `enforcement` and `images`. */
void exec_result_from_json(struct exec_result *result, const json_t *object);

/* The code to exit with, like timeout(1): the program's own, 124 for a timeout, 125 for a fault, 128+N for a signal. */
int exec_result_exit_code(const struct exec_result *result);

void exec_result_free(struct exec_result *result);

#define AUTO_RESULT __attribute__((cleanup(exec_result_free)))
