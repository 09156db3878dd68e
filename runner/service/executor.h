/*
 * Takes one job through the gate, a sandbox, the collection of its files and the audit log. `exec`, `task`, `batch`
 * and `mcp` all run code through here. An executor belongs to one thread, which must outlive it.
 */
#pragma once

#include "service/audit.h"
#include "service/grading.h"
#include "service/sessions.h"
#include "target/program.h"

/* An exec result with more statuses (such as `refused`), `compile`, `warm`, `forked`, `validation` and files. */
extern const struct field execution_fields[];

/* Their names, those of `enum exec_status` first; NULL-terminated. */
extern const char *const execution_statuses[];

#define EXIT_COMPILE_ERROR 123
#define EXIT_REFUSED 126

/* All of it is borrowed, for as long as any executor is open. */
struct executor_options {
	const char *source;	     /* the command, for the audit log */
	const struct target *target; /* each executor opens its own copy */
	bool validate;		     /* whether executor_run puts the gate before the job */
	bool judges_on_request;	     /* executor_judge may be called even if it does not */
	bool admits_unread;	     /* the gate lets pass the languages that the validator does not read */
	const json_t *policy;	     /* or NULL */
	struct audit_log *audit;     /* or NULL */
	struct sessions *sessions;   /* NULL if no job names one */
	struct collect_caps caps;
	const struct job *usual;      /* the limits and variables of a job that names none of its own */
	const struct strv *keep_warm; /* with CAN_KEEP_WARM: the languages to keep waiting; or NULL */
	const struct strv *preload;   /* with CAN_FORK: the modules that forked jobs find loaded; or NULL */
	int stop_fd;		      /* once readable, ends the wait for them to load; 0 for none */
};

/* A later job of a session is held to what it names, and takes the rest from the session. */
struct session_request {
	char *name; /* or NULL */
	bool names_limit[LIMIT_COUNT], names_network, names_hosts;
};

/* A job, and what is to be done about it. It owns all that it points to. */
struct submission {
	struct job job;
	struct strv collect;
	struct tests tests;
	struct session_request session;
	json_t *id; /* or NULL */
};

/* `collect` and the fields of a job. */
extern const struct field submission_fields[];

/* Starts an empty submission from the usual limits and variables. */
void submission_init(struct submission *submission, const struct job *usual);

/* Fills it from an object in normal form. */
int submission_from_json(struct submission *submission, const json_t *object, struct error *err);

void submission_free(struct submission *submission);

#define AUTO_SUBMISSION __attribute__((cleanup(submission_free)))

/* The result of a job that ran. The caller owns it. */
json_t *execution_describe(const struct exec_result *ran, bool warm) NEVER_NULL;

/* The result of a job that did not run. The caller owns it. */
json_t *execution_unrun(const char *status, const char *reason) NEVER_NULL;

/* The code that `exec` exits with for a result. */
int execution_exit_code(const json_t *result);

struct executor;

/* Starts no sandbox but the parent of forked jobs, for which see target_await_warm. */
int executor_open(const struct executor_options *options, struct executor **executor, struct error *err);

/* For one that goes to another thread: call it before any thread starts. */
int executor_prepare_for_threads(struct executor *executor, struct error *err);

void executor_close(struct executor **executor);

#define AUTO_EXECUTOR __attribute__((cleanup(executor_close)))

/* These return a result that the caller owns, and never fail: what went wrong is in it. */

/* The gate if it is on, then executor_perform or executor_refuse. The job's own input goes before that of `io`. */
json_t *executor_run(struct executor *executor, const struct submission *submission,
		     const struct exec_io *io) NEVER_NULL;

/* The validator's result for the program, or for the first source file of the job that it does not accept. */
json_t *executor_judge(struct executor *executor, const struct job *job) NEVER_NULL;

/* Runs the job, whatever `validation` (which may be NULL) says, and records `decision`. */
json_t *executor_perform(struct executor *executor, const struct submission *submission, json_t *validation,
			 const char *decision, const struct exec_io *io) NEVER_NULL;

/* Records that the job may not run: for what `validation` says or, if that accepts it, because it was not approved. */
json_t *executor_refuse(struct executor *executor, const struct submission *submission, json_t *validation) NEVER_NULL;

/* Whether code was refused for its syntax, and not for a danger. */
bool executor_only_malformed(const json_t *validation);

/* Its own copy, for its thread to tidy between jobs. */
struct target *executor_target(const struct executor *executor) NEVER_NULL;
