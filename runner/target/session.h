/*
 * One sandbox whose interpreter runs job after job and keeps its state. Between jobs all its processes are stopped.
 *
 * The language's driver (language/hooks/session.*) runs as the program. For each job we fill three files beside it:
 * `job`, `input` and `order`, whose words end in NUL: the job's number, then arguments that begin with A and
 * variables that begin with E. One byte on the channel starts the job. The driver replies with one message, "NUMBER
 * EXIT_CODE" and perhaps " VALUE", and with "0 0" when it first is ready.
 *
 * A job can take the driver's place, so a reply gives only what is the program's to choose anyway. Limits, times and
 * output are the supervisor's, and a reply that makes no sense ends the session.
 *
 * Any one thread at a time may use a session, but the thread that started it must outlive it.
 */
#pragma once

#include "target/job.h"

struct session;

/* What a job gives besides its exec result. A zeroed struct is no value. */
struct session_value {
	bool given;
	struct buf text;
};

/* Whether a later job may have another value for this limit than the one that started the session. */
bool session_takes_limit(enum limit limit);

/*
 * Starts an interpreter for the job's language, with its limits, grants and variables, and runs nothing. The language
 * needs a driver. Returns NULL, with the reason in `result`, if that fails.
 */
struct session *session_start(const struct job *job, int cancel_fd, struct exec_result *result);

/* Runs a job of that language. It fails, and nothing has run, only if the job cannot be put into the sandbox. */
int session_run(struct session *session, const struct job *job, const struct exec_io *io, struct exec_result *result,
		struct session_value *value, struct error *err);

/* Whether it can run another job. */
bool session_is_alive(const struct session *session);

/* As sandbox_work_fd. It stays good after the session has died. */
int session_work_fd(const struct session *session);

/* Kills it, waits until it is gone and frees it. */
void session_end(struct session **session);
