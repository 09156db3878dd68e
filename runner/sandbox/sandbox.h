/*
 * The native sandbox. The caller becomes its supervisor, and may supervise several at once.
 *
 * The caller must ignore SIGPIPE, and the thread that starts a sandbox must outlive it. Nothing that runs between
 * clone and exec allocates, so other threads may exist.
 */
#pragma once

#include <sys/types.h>

#include "config/limits.h"
#include "sandbox/defence.h"
#include "sandbox/policy.h"
#include "sandbox/result.h"
#include "sandbox/streams.h"

#define SANDBOX_WORK "/work" /* writable; the program starts here */
#define SANDBOX_CODE "/code" /* read-only */
#define SANDBOX_CHANNEL_FD 3

struct sandbox_file {
	const char *path; /* absolute, beneath SANDBOX_WORK or SANDBOX_CODE; folders are made as needed */
	const char *bytes;
	size_t length;
	mode_t mode;
};

struct sandbox_link {
	const char *path, *target; /* there is none if `target` is NULL */
};

struct sandbox;

/* All of it is borrowed, until sandbox_start returns. */
struct sandbox_spec {
	char *const *argv;	/* argv[0] is a path inside the sandbox */
	char *const *env;	/* NAME=VALUE, over a small fixed environment; may be NULL */
	char *const *read_only; /* host paths to show at the same place; may be NULL */
	char *const *writable;	/* likewise, and shared with the host */
	char *const *toolchain; /* like `read_only`, but for what the program needs and the caller did not name */
	struct sandbox_policy policy;
	const struct sandbox_file *files;
	size_t file_count;
	struct sandbox_link link; /* a symbolic link to make in the root */
	struct limits limits;
	int64_t reserved_bytes; /* added to the memory limit when only an rlimit enforces it */
	bool network;		/* share the caller's network */
	bool require_cgroup;	/* fail rather than fall back to rlimits */
	bool alone;		/* the caller runs nothing else, so set-up may take a second processor */
	int channel_fd;		/* becomes SANDBOX_CHANNEL_FD of the program; 0 for none */
	bool pausable;		/* it runs several jobs, with sandbox_take_turn; it needs a channel and every defence */
	defence_set without;	/* only ever set inside an arena */

	/* See fork/parent.h. A forked sandbox needs a channel, and the grants, network and stack of its parent. */
	bool forks;		      /* the program is a parent */
	const struct sandbox *parent; /* whose program is copied instead of starting `argv`; or NULL */
	int parent_channel_fd;	      /* the caller's end of its channel, made by message_pair */
};

/* The limit on the stack that a program gets. */
double sandbox_stack_bytes(const struct limits *limits);

/* Returns once the program has been started. If any step fails, the program never starts. */
int sandbox_start(const struct sandbox_spec *spec, struct sandbox **sandbox, struct error *err);

/*
 * Feeds and watches the program until it ends or meets a limit. On return the result is whole except for `cleanup_ms`,
 * and no process is left in the sandbox.
 */
void sandbox_wait(struct sandbox *sandbox, const struct exec_io *io, struct exec_result *result);

/*
 * For a sandbox with a channel, before sandbox_wait. The first replaces the contents of a file that the spec put
 * directly in SANDBOX_CODE; the second takes the timeout and the output limit from `limits`, and starts the clocks.
 */
int sandbox_fill_file(struct sandbox *sandbox, const char *name, const void *bytes, size_t length, struct error *err);
void sandbox_begin(struct sandbox *sandbox, const struct limits *limits);

/*
 * For a pausable sandbox, in place of sandbox_wait: lets it run, under the timeout, processor time and output limit of
 * `limits`, until a message comes on `channel`. It then stops every process and returns true, with the message in
 * `reply` and EXEC_OK in the result unless a limit was met. A limit of time or a cancellation sends SIGINT first, and
 * kills only a program that then does not reply. If it returns false, all is as after sandbox_wait.
 */
bool sandbox_take_turn(struct sandbox *sandbox, const struct limits *limits, const struct exec_io *io, int channel,
		       struct buf *reply, struct exec_result *result);

/* Whether it waits for another turn. */
bool sandbox_is_paused(const struct sandbox *sandbox);

/* While it is paused or waits on its channel: makes or replaces a file beneath the work directory. It follows no link.
 */
int sandbox_put_file(struct sandbox *sandbox, const char *name, const struct buf *bytes, mode_t mode,
		     struct error *err);

/* Ends a paused sandbox, and leaves its work directory to be read. */
void sandbox_kill(struct sandbox *sandbox);

/* A descriptor of the work directory, which the sandbox owns. Its contents are the program's: trust none of them. */
int sandbox_work_fd(const struct sandbox *sandbox);

/* Kills what is left, waits until it is gone and frees everything. `sandbox` and `result` may be NULL. */
void sandbox_destroy(struct sandbox *sandbox, struct exec_result *result);
