/* A file that gains one JSON line for each execution or refusal. Any thread, and other processes, may append. */
#pragma once

#include "target/job.h"

struct audit_log;

struct audit_entry {
	const char *source; /* the command */
	const json_t *id;   /* the caller's name for the job, or NULL */
	const char *target;
	const struct job *job;
	const char *decision; /* allowed, approved or cached if it was served; blocked, invalid or declined if not */
	const json_t *result; /* with `validation`, if the code was judged */
};

/* A NULL path gives a NULL log, which every function here accepts. */
int audit_open(const char *path, struct audit_log **log, struct error *err);

/* Never writes code, input, variables or output. A failure is kept for audit_check. */
void audit_record(struct audit_log *log, const struct audit_entry *entry);

/* Fails once a line has been lost. Nothing more may run then. */
int audit_check(const struct audit_log *log, struct error *err);

void audit_close(struct audit_log **log);
