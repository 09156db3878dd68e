/* A job that names a session: what it may ask for, and its result. The executor puts its gate before this. */
#pragma once

#include "service/executor.h"

/* `session` of a job; and `value`, `session_new` and `session_ended` of its result. */
extern const struct field session_job_fields[], session_result_fields[];

/* Reads `session` from a job in normal form, once the rest of the submission has been read. */
int session_job_from_json(struct submission *submission, const json_t *object, struct error *err);

/* Fails if the target holds no sessions, or the job asks for a sandbox other than the one that its session has. */
int session_job_check(const struct named_session *named, const struct target *target,
		      const struct submission *submission, struct error *err);

/* Starts the session's sandbox if it has none, and runs the job. The caller owns the result. */
json_t *session_job_run(struct named_session *named, const struct executor_options *options,
			const struct submission *submission, const struct exec_io *io) NEVER_NULL;

/* Completes any result of such a job, even if it did not run. */
void session_job_describe(const struct named_session *named, bool was_new, json_t *result);
